"""A file with a managed section. Whatever is not a memory's line comes back byte for byte."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from gitmem.section.entry import Entry, SectionError
from gitmem.section.lines import BULLET, parse_line
from gitmem.section.markers import CONFLICT, FILE, LIST, find_markers, newline_of, rows, with_gap
from gitmem.store.links import is_repository_path

BUDGET = 12_000
OVERFLOW = "AGENTS.more.md"
_NEW_BLOCK = re.compile(r" {0,3}(?:#{1,6}\s|```|~~~|---|===)")
_END = "<!-- gitmem:end -->"
_OPENING = f"""\
<!-- gitmem:begin budget={BUDGET} overflow={OVERFLOW} -->

## Project memory

Facts about this project, kept by `git mem sync`. To correct, drop or add one, change this list.
"""
_OVERFLOW_OPENING = f"""\
<!-- gitmem:begin -->

# More project memory

The facts that do not fit in {FILE}. To correct, drop or add one, change this list.
"""


class Document(NamedTuple):
    before: str  # up to the first line, with the opening marker
    lines: tuple[Entry, ...]
    asides: str  # prose that someone put between the lines
    after: str  # from the last line on, with the closing marker
    newline: str
    budget: int  # bytes
    overflow: str

    def render(self) -> str:
        listed = "".join(line.source.replace("\n", self.newline) + self.newline for line in self.lines)
        return self.before + listed + self.asides + self.after

    def holding(self, lines: Iterable[Entry]) -> "Document":
        """With these lines in place of its own. An unchanged set keeps its order."""
        wanted = dict.fromkeys(lines)
        if len(wanted) == len(self.lines) and wanted.keys() == set(self.lines):
            return self
        return self._replace(lines=tuple(sorted(wanted, key=lambda line: line.id)))

    def pointing_to_overflow(self) -> "Document":
        if f"`{self.overflow}`" in self.before + self.after:
            return self
        sentence = f"More are in `{self.overflow}`: search it for the code that you work on."
        return self._replace(before=self.before.rstrip() + self.newline + sentence + self.newline * 2)


def parse(text: str, name: str = FILE) -> Document | None:
    """None if the text has no section; SectionError if it has one that cannot be trusted."""
    if "\n" not in text and any(map(LIST.end.match, text.split("\r")[1:])):
        raise SectionError(f"The lines of {name} end in CR alone.", hint="Save it with LF or CRLF line ends.")
    found = rows(text)
    begins, ends = find_markers(found)
    if not begins and not ends:
        return None
    begin, end = _one_pair(begins, ends, name)
    if any(map(CONFLICT.match, found[begin:end])):
        raise SectionError(
            f"The gitmem section of {name} holds conflict markers.", hint="Run `git mem sync` to repair it."
        )
    items = _items(found, begin + 1, end)
    first, last = _extent(found, items, end)
    newline = newline_of(found[begin])
    asides = _asides(found, items)
    return Document(
        "".join(found[:first]),
        tuple(parse_line("\n".join(found[n].rstrip("\r\n") for n in item)) for item in items),
        asides and newline + asides,
        "".join(found[last:]),
        newline,
        *_options(found[begin], name),
    )


def with_new_section(text: str, *, overflow: bool = False, newline: str = "\n") -> Document:
    """`text`, followed by an empty section."""
    newline = newline_of(text, newline)
    opening = _OVERFLOW_OPENING if overflow else _OPENING
    before = with_gap(text, newline) + f"{opening}\n".replace("\n", newline)
    return Document(before, (), "", newline + _END + newline, newline, BUDGET, OVERFLOW)


def _one_pair(begins: list[int], ends: list[int], name: str) -> tuple[int, int]:
    if len(begins) == len(ends) == 1 and begins < ends:
        return begins[0], ends[0]
    cause = "two markers"
    if not begins:
        cause = "no opening marker"
    elif ends < begins[:1]:
        cause = "no closing marker"
    raise SectionError(
        f"The gitmem section of {name} has {cause} (see line {max(begins + ends) + 1}).",
        hint=f"Keep one `<!-- gitmem:begin -->` line above the memories and one `{_END}` below them.",
    )


def _items(found: list[str], start: int, stop: int) -> list[range]:
    """The rows of each list item. As in Markdown, a row goes on with the one above, indented or not."""
    items: list[range] = []
    in_comment = False
    for number in range(start, stop):
        row = found[number]
        if in_comment or row.lstrip().startswith("<!--"):
            in_comment = "-->" not in row
        elif BULLET.match(row):
            items.append(range(number, number + 1))
        elif items and items[-1].stop == number and row.strip() and not _NEW_BLOCK.match(row):
            items[-1] = range(items[-1].start, number + 1)
    return items


def _extent(found: list[str], items: list[range], end: int) -> tuple[int, int]:
    """Where the lines start and stop. The first of all goes between the two empty rows of a new section."""
    if items:
        return items[0].start, items[-1].stop
    place = end if found[end - 1].strip() or found[end - 2].strip() else end - 1
    return place, place


def _asides(found: list[str], items: list[range]) -> str:
    between = (found[above.stop : below.start] for above, below in pairwise(items))
    return "".join(row for gap in between for row in gap if row.strip())


def _options(marker: str, name: str) -> tuple[int, str]:
    pairs = re.findall(r"""(\w+) *= *["']?([^\s"']*)""", marker.partition("-->")[0])
    options = {key.lower(): value for key, value in pairs}
    budget, overflow = options.get("budget", str(BUDGET)), options.get("overflow", OVERFLOW)
    hint = f"Write it as `<!-- gitmem:begin budget={BUDGET} overflow={OVERFLOW} -->`."
    budget, overflow = re.sub("[,_]", "", budget), overflow.removeprefix("./")
    if not re.fullmatch(r"[0-9]{1,9}", budget):
        raise SectionError(f"The budget in {name} is not a number of bytes.", hint=hint)
    # Anyone's branch can name this path, and `sync` writes to it.
    safe = re.fullmatch(r"[\w./-]+\.md", overflow, re.IGNORECASE)
    if not (safe and is_repository_path(overflow)) or overflow.lower() in (FILE.lower(), "claude.md"):
        raise SectionError(
            f"The overflow file named in {name} is not a Markdown file of its own in the repository.",
            hint=hint,
        )
    return int(budget), overflow
