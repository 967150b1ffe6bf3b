"""Read a Jupyter notebook as its cells' source. Outputs, counters and metadata are no evidence.

Line numbers stay those of the file, so that they agree with an editor's, with grep's and with cited lines.
"""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

from gitmem.evidence.outline import Lines
from gitmem.util import limits

# Inside a JSON string every quote has a backslash, so this matches only keys.
_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*:(?=(\s*\[[ \t]*\r?\n)?)')
# IPython's `%time` and `!pip` are not Python, and would hide the definitions after them from the parser.
_MAGIC = re.compile(r"^([ \t]*(?:\w+ *= *)?)([%!]+[A-Za-z./].*)", re.MULTILINE)
_SUFFIXES = {
    "python": "py",
    "javascript": "js",
    "typescript": "ts",
    "rust": "rs",
    "kotlin": "kt",
    "ruby": "rb",
}


class Cell(NamedTuple):
    code: bool  # Otherwise it is Markdown or raw text, which counts as a comment.
    rows: list[str]
    lines: list[int]  # The line of the file that holds each row.


class Notebook(NamedTuple):
    suffix: str  # Of a file in its language.
    cells: list[Cell]


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


@lru_cache(maxsize=2)
def read_notebook(content: bytes) -> Notebook | None:
    """None if it is too large, or is not a notebook of format 4, as during a merge conflict."""
    if len(content) > limits.NOTEBOOK_BYTES:
        return None
    try:
        document = json.loads(_with_line_numbers(content.decode("utf-8-sig")))
        cells = [_cell(cell) for cell in document["cells"]]
        suffix = _suffix(document.get("metadata", {}))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    if sum(len(row) + 1 for cell in cells for row in cell.rows) > limits.LINKED_FILE_BYTES:
        return None
    return Notebook(suffix, cells)


def source_on(notebook: Notebook, lines: Lines | None) -> tuple[Lines, str]:
    """The source on these lines of the file. All of it if they hold none."""
    numbered = [pair for cell in notebook.cells for pair in zip(cell.lines, cell.rows, strict=True)]
    shown = [(line, row) for line, row in numbered if lines and lines[0] <= line <= lines[1]] or numbered
    return (shown[0][0], shown[-1][0]), "\n".join(row for _, row in shown)


def as_python(source: str) -> str:
    return _MAGIC.sub(lambda magic: f"{magic[1]}_({magic[2]!r})", source)


def _with_line_numbers(text: str) -> str:
    """JSON's parser forgets positions, so write each source's first line, and the step to its next, beside it."""
    line, position = 1, 0

    def numbered(key: re.Match[str]) -> str:
        nonlocal line, position
        line += text.count("\n", position, key.start())
        position = key.start()
        step = 1 if key[1] else 0  # Jupyter gives each row a line. Other tools write all rows on one.
        return f'"source lines": [{line + step}, {step}], {key[0]}'

    return _SOURCE_KEY.sub(numbered, text)


def _cell(cell: dict[str, Any]) -> Cell:
    first, step = cell["source lines"]
    # JSON can hold half of a surrogate pair, which no parser accepts.
    source = "".join(cell["source"]).encode("utf-8", "replace").decode()
    rows = re.split(r"\r\n?|\n", source.rstrip("\r\n"))
    return Cell(cell["cell_type"] == "code", rows, [first + step * row for row in range(len(rows))])


def _suffix(metadata: dict[str, Any]) -> str:
    info, kernel = metadata.get("language_info", {}), metadata.get("kernelspec", {})
    language = (info.get("name") or kernel.get("language") or "python").lower()
    suffix: str = info.get("file_extension") or _SUFFIXES.get(language, language)
    return suffix.lstrip(".").lower()
