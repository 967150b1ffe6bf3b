"""Choose how to read a linked file. Parsers are imported only when one is needed."""

import codecs
import re
from functools import lru_cache

from gitmem.evidence.grammars import DATA_LANGUAGES, GRAMMARS, SUFFIX_OF
from gitmem.evidence.notebooks import Cell, as_python, is_notebook, read_notebook, source_on
from gitmem.evidence.outline import Lines, Outline, comment_words
from gitmem.util import limits

_PROSE = frozenset({"md", "markdown", "mdx", "mdc", "rst", "adoc"})
_READ_WHOLE = DATA_LANGUAGES | {"php"}  # Without its opening tag, PHP is text.
_SHEBANG = re.compile(r"#!\S*/(?:env\s+)?([a-z]+)")
_OPERATOR = re.compile(r"[<>!/+&|(\[{]|\.[^\W\d]")
_MOST_ON_A_LINE = 1000  # Of separators, or of operators without a separator.
_MINIFIED_CHARACTERS = 10_000


def decode(content: bytes) -> str:
    return re.sub(r"\r\n?", "\n", content.decode(_encoding(content), "backslashreplace"))


def _encoding(content: bytes) -> str:
    """Windows tools save scripts and resources as UTF-16, and mark them so."""
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def is_text(content: bytes) -> bool:
    if len(content) > limits.LINKED_FILE_BYTES:
        return False
    return b"\0" not in content or (_encoding(content) != "utf-8-sig" and "\0" not in decode(content))


def is_readable(path: str, content: bytes) -> bool:
    """Whether evidence can be found in the file, and shown from it."""
    return is_text(content) or (is_notebook(path) and read_notebook(content) is not None)


def read_excerpt(path: str, content: bytes, lines: Lines | None) -> tuple[Lines, str] | None:
    """The text on these lines, or on all, and the lines that it takes up. Of a notebook, only its cells' source."""
    notebook = read_notebook(content) if is_notebook(path) else None
    if notebook and notebook.cells:
        return source_on(notebook, lines)
    if not is_text(content):
        return None
    rows = decode(content).removesuffix("\n").split("\n")
    first, last = lines or (1, len(rows))
    return (first, min(last, len(rows))), "\n".join(rows[first - 1 : last])


@lru_cache(maxsize=64)
def read_outline(path: str, content: bytes) -> Outline | None:
    """Outline a file; None if it is binary or too large, and so can only be compared whole."""
    if not is_text(content):
        return None
    source = decode(content)
    filename = path.rpartition("/")[2]
    return _outline(source, filename, _suffix(filename, source))


def read_top_level(path: str, content: bytes) -> list[Lines]:
    """The lines of its top-level statements, if each of them reads alone as it does in the file."""
    grammar = GRAMMARS.get(path.rpartition(".")[2])
    if grammar is None or grammar.language in _READ_WHOLE or not is_text(content):
        return []
    from gitmem.evidence.syntax_trees import top_level_lines

    source = decode(content)
    return [] if _is_too_dense(source) else top_level_lines(source, grammar)


@lru_cache(maxsize=2)
def read_cells(content: bytes) -> Outline | None:
    """Outline a notebook. Each cell is parsed alone, so that a broken one does not spoil the others."""
    notebook = read_notebook(content)
    if notebook is None:
        return None
    outline = Outline("code" if notebook.suffix in GRAMMARS else "data")
    for cell in notebook.cells:
        outline.append(_outline_cell(cell, notebook.suffix), cell.lines)
    outline.parsed = outline.family == "code" and not outline.broken
    return outline


def _outline_cell(cell: Cell, suffix: str) -> Outline:
    source = "\n".join(cell.rows)
    if cell.code:
        return _outline(as_python(source) if suffix == "py" else source, f"cell.{suffix}", suffix)
    outline = Outline("prose")
    comment = outline.add(None, 1, len(cell.rows))
    comment.comment = True
    comment.tokens = comment_words(source)
    return outline


def _suffix(filename: str, source: str) -> str:
    suffix = SUFFIX_OF.get(filename.lower()) or filename.rpartition(".")[2].lower()
    shebang = _SHEBANG.match(source)
    return SUFFIX_OF.get(shebang[1], suffix) if shebang and "." not in filename else suffix


def _outline(source: str, filename: str, suffix: str) -> Outline:
    if suffix in _PROSE:
        from gitmem.evidence.prose import outline_prose

        return outline_prose(source)
    if suffix in GRAMMARS and not _is_too_dense(source):
        from gitmem.evidence.syntax_trees import outline_tree

        try:
            return outline_tree(source, GRAMMARS[suffix])
        except RecursionError:
            pass  # Generated code can nest deeper than Python's stack; its lines still can be compared.
    from gitmem.evidence.plain_lines import outline_lines

    return outline_lines(source, filename, suffix)


def _is_too_dense(source: str) -> bool:
    """Whether a line would take the parser time that grows with the square of its length."""
    long = (row for row in source.split("\n") if len(row) > _MOST_ON_A_LINE)
    return any(_is_minified(row) or any(map(_is_endless, re.split("[,;]", row))) for row in long)


def _is_minified(row: str) -> bool:
    """The parser counts each node's column from the start of its line."""
    return len(row) > _MINIFIED_CHARACTERS and row.count(",") + row.count(";") > _MOST_ON_A_LINE


def _is_endless(expression: str) -> bool:
    """Operator after operator is either too deep to walk, or no code. Strings of data have far fewer."""
    return len(_OPERATOR.findall(expression)) > max(_MOST_ON_A_LINE, len(expression) / 4)
