"""Where review's files are, and the markers in AGENTS.md. A hook asks this before it imports anything else."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.util import limits

FILE = "AGENTS.md"
FOLDER = ".gitmem"
README = f"{FOLDER}/README.txt"  # Its presence selects the folder layout.
CONFLICT = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: |\r?$)", re.MULTILINE)
_OUR_LINE = re.compile(r"- \[[0-9a-f]{16}\] ")
_FENCE_SIGNS = ("```", "~~~")


class Markers(NamedTuple):
    begin: re.Pattern[str]
    end: re.Pattern[str]


def _marker(words: str) -> re.Pattern[str]:
    return re.compile(rf"\ufeff?[ \t]*<!--[ \t]*{words}", re.IGNORECASE)


LIST = Markers(_marker(r"gitmem:begin\b"), _marker(r"gitmem:end[ \t]*-->"))
# Not the list's markers: to an earlier release, a list without its lines retires the memories.
POINTER = Markers(_marker(r"gitmem:folder\b"), _marker(r"/gitmem:folder\b"))


def has_folder(root: str | os.PathLike[str]) -> bool:
    return os.path.isfile(os.path.join(root, README))


def has_section(root: str | os.PathLike[str]) -> bool:
    """Whether the checkout at `root` may have a list."""
    path = os.path.join(root, FILE)
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return opens_section(file.read(limits.SECTION_FILE_BYTES).decode(errors="replace"))


def opens_section(text: str) -> bool:
    return "gitmem:begin" in text.lower() and bool(find_markers(text.split("\n"))[0])


def find_markers(found: Sequence[str], markers: Markers = LIST) -> tuple[list[int], list[int]]:
    """Which rows are opening markers, and which closing ones. One in a code fence is only an example."""
    comments = {number: row for number, row in enumerate(found) if "<!--" in row}
    begins, ends = ({number for number, row in comments.items() if marker.match(row)} for marker in markers)
    for fence in closed_fences(found) if begins | ends else ():
        # A stray fence between the markers must not hide the closing one.
        if _last_before(begins, fence.start) <= _last_before(ends, fence.start):
            begins.difference_update(fence)
            ends.difference_update(fence)
    return sorted(begins), sorted(ends)


def _last_before(numbers: set[int], limit: int) -> int:
    return max((number for number in numbers if number < limit), default=-1)


def closed_fences(found: Sequence[str]) -> list[range]:
    """The rows of each code fence. One that is never closed hides nothing."""
    # The memories' own lines cannot open a fence, and would make parsing slow.
    rows = ["" if _OUR_LINE.match(row) else row.replace("\r", "").removesuffix("\n") for row in found]
    text = "\n".join(rows).replace("\ufeff", "")
    if not any(sign in text for sign in _FENCE_SIGNS):
        return []
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text)
    fences = ((range(*token.map), token.markup) for token in tokens if token.type == "fence" and token.map)
    return [span for span, sign in fences if len(span) > 1 and rows[span[-1]].lstrip("> \t").startswith(sign)]


def rows(text: str) -> list[str]:
    """Lines with their ends. `splitlines` would also break at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def without_section(text: str) -> str:
    """The text with gitmem's own lines left empty, so that the others keep their numbers.

    A section that is never closed ends with its last memory.
    """
    kept = text.split("\n")
    for markers in (LIST, POINTER):
        begins, ends = find_markers(kept, markers)
        for begin in begins:
            ours = (number for number in range(begin, len(kept)) if _OUR_LINE.match(kept[number]))
            closing = [end for end in ends if end > begin]
            last = closing[0] if closing else max(ours, default=begin)
            kept[begin : last + 1] = ["" for _ in range(begin, last + 1)]
    return "\n".join(kept)


def with_gap(text: str, newline: str) -> str:
    """`text`, ready for a new paragraph."""
    if not text.lstrip("\ufeff") or text.endswith(newline * 2):
        return text
    return text + newline if text.endswith("\n") else text + newline * 2


def newline_of(text: str, default: str = "\n") -> str:
    if "\r\n" in text:
        return "\r\n"
    return "\n" if "\n" in text else default
