"""Merges sections by id, so that lines which merely stand next to each other never conflict."""

import re
from collections.abc import Sequence

from gitmem.section.document import Document
from gitmem.section.entry import Entry
from gitmem.section.markers import find_markers, rows

Versions = tuple[Entry | None, Entry | None, Entry | None]  # base, ours, theirs
_MARKER = re.compile(r"([<|>])\1{6,}(?: |\s*$)|(=)={6,}\s*$")


def merge_lines(*sides: Sequence[Entry]) -> tuple[list[Entry], list[Versions]]:
    """Given base, ours and theirs: the lines that merge, and those that both sides changed."""
    by_id: dict[str, tuple[list[Entry], ...]] = {}
    for position, side in enumerate(sides):
        for line in side:
            by_id.setdefault(line.id, ([], [], []))[position].append(line)
    merged, disputed = list[Entry](), list[Versions]()
    for base, ours, theirs in by_id.values():
        if ours == base:
            merged += theirs
        elif _same(theirs, base) or _same(ours, theirs):
            merged += ours
        elif _same(ours, base):
            merged += theirs
        else:
            disputed.append((_first(base), _first(ours), _first(theirs)))
    return merged, disputed


def aligned(base: Document | None, ours: Document, theirs: Document) -> list[Document | None]:
    """The three, each with the merged lines: git's own merge then sees only what is really disputed."""
    sides = (base, ours, theirs)
    merged, disputed = merge_lines(*(side.lines if side else () for side in sides))
    found: list[Document | None] = []
    for position, side in enumerate(sides):
        own = list(filter(None, (versions[position] for versions in disputed)))
        lines = tuple(sorted(merged + own, key=lambda line: line.id))
        found.append(side and side._replace(lines=lines))
    return found


def conflict_sides(text: str) -> tuple[str, str] | None:
    """Our text and theirs, if the section holds conflicts. Those outside it stay in both."""
    split = rows(text)
    begins, ends = find_markers(split)
    inside = range(min(begins, default=0), max(ends, default=0))
    ours, theirs, side = list[str](), list[str](), ""
    for number, row in enumerate(split):
        sign = row[0] if _MARKER.match(row) else ""
        if sign and (side or (sign == "<" and number in inside)):
            side = sign.strip(">")
            continue
        if side in ("", "<"):
            ours.append(row)
        if side in ("", "="):
            theirs.append(row)
    return None if side or ours == split else ("".join(ours), "".join(theirs))


def _same(these: list[Entry], those: list[Entry]) -> bool:
    return len(these) == len(those) and all(map(Entry.same_as, these, those))


def _first(lines: list[Entry]) -> Entry | None:
    return lines[0] if lines else None
