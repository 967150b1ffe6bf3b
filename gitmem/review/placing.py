"""Carries out a plan on the list's two files, within the size budget."""

from collections.abc import Mapping
from typing import NamedTuple

from gitmem.section.document import with_new_section
from gitmem.section.entry import Entry
from gitmem.section.files import Reader, Section, decode


class Edit(NamedTuple):
    """What `sync` does to one entry."""

    action: str  # listed, labelled, stale, retired or purged; or deleted, if a person did that already
    revision: str
    clock: int  # of the memory's last event
    entry: Entry | None = None
    pinned: bool | None = None  # None leaves a line in the file that it is in
    rank: tuple[object, ...] = ()  # which line gets the room first


def place(section: Section, edits: Mapping[str, Edit], read: Reader, *, refill: bool = False) -> Section:
    """A line changes files only when it is pinned or unpinned, or with `refill`."""
    lines = {"more": section.overflow.lines if section.overflow else (), "main": section.main.lines}
    homes = {} if refill else {line.id: home for home in lines for line in lines[home]}
    placed = {home: [line for line in lines[home] if line.id not in edits] for home in lines}
    waiting = _place_known(placed, edits, homes)
    room = section.main.budget - sum(map(_size, placed["main"]))
    for line in waiting:
        if _size(line) <= room:
            placed["main"].append(line)
            room -= _size(line)
        else:
            placed["more"].append(line)
    return _holding(section, placed["main"], placed["more"], read)


def _place_known(
    placed: dict[str, list[Entry]], edits: Mapping[str, Edit], homes: dict[str, str]
) -> list[Entry]:
    """Returns the lines that the budget decides on, in the order in which they get the room."""
    waiting = []
    for id, edit in edits.items():
        home = _home(edit, homes.get(id))
        if edit.entry and home:
            placed[home].append(edit.entry)
        elif edit.entry:
            waiting.append((homes.get(id) != "main", edit.rank, edit.entry))
    return [line for _, _, line in sorted(waiting)]


def _home(edit: Edit, now: str | None) -> str | None:
    """None if the budget decides."""
    if edit.pinned:
        return "main"
    return None if now == "main" and edit.pinned is False else now


def _holding(section: Section, main: list[Entry], more: list[Entry], read: Reader) -> Section:
    first, overflow = section.main.holding(main), section.overflow
    if more and overflow is None:
        text = decode(section.overflow_path, read(section.main.overflow)[1])
        first = first.pointing_to_overflow()
        overflow = with_new_section(text, overflow=True, newline=first.newline)
    return section._replace(main=first, overflow=overflow and overflow.holding(more))


def _size(line: Entry) -> int:
    return len(line.source.encode()) + 1
