"""Choose how to outline a file. Parsers are imported only when one is needed."""

import re
from functools import lru_cache

from gitmem import limits
from gitmem.evidence.grammars import GRAMMARS, SUFFIX_OF
from gitmem.evidence.outline import Outline

_PROSE = frozenset({"md", "markdown", "mdx", "mdc", "rst", "adoc"})
_SHEBANG = re.compile(r"#!\S*/(?:env\s+)?([a-z]+)")


def decode(content: bytes) -> str:
    return re.sub(r"\r\n?", "\n", content.decode("utf-8-sig", "backslashreplace"))


def is_text(content: bytes) -> bool:
    return len(content) <= limits.LINKED_FILE_BYTES and b"\0" not in content


def _is_minified(source: str) -> bool:
    """The parser counts each node's column from the start of its line, which takes minutes on such a file."""
    return any(len(row) > 10_000 and row.count(",") + row.count(";") > 1000 for row in source.split("\n"))


def _suffix(filename: str, source: str) -> str:
    suffix = SUFFIX_OF.get(filename.lower()) or filename.rpartition(".")[2].lower()
    shebang = _SHEBANG.match(source)
    return SUFFIX_OF.get(shebang[1], suffix) if shebang and "." not in filename else suffix


@lru_cache(maxsize=64)
def read_outline(path: str, content: bytes) -> Outline | None:
    """Outline a file; None if it is binary or too large, and so can only be compared whole."""
    if not is_text(content):
        return None
    source = decode(content)
    filename = path.rpartition("/")[2]
    suffix = _suffix(filename, source)
    if suffix in _PROSE:
        from gitmem.evidence.prose import outline_prose

        return outline_prose(source)
    if suffix in GRAMMARS and not _is_minified(source):
        from gitmem.evidence.syntax_trees import outline_tree

        try:
            return outline_tree(source, GRAMMARS[suffix])
        except RecursionError:
            pass  # Generated code can nest deeper than Python's stack; its lines still can be compared.
    from gitmem.evidence.plain_lines import outline_lines

    return outline_lines(source, filename, suffix)
