"""With the folder, AGENTS.md holds only a pointer to it and the pinned memories. Both are generated."""

from collections.abc import Iterable

from gitmem.section.entry import Entry, SectionError
from gitmem.section.lines import BULLET, parse_line
from gitmem.section.markers import (
    CONFLICT,
    FOLDER,
    LIST,
    POINTER,
    Markers,
    find_markers,
    newline_of,
    rows,
    with_gap,
)

_BEGIN = f"""\
<!-- gitmem:folder -->

## Project memory

Facts about this project are in `{FOLDER}/`, one to a file.
Ask `git mem recall` for them: it withholds those whose code has changed.
Without gitmem, search that folder, and check each fact against the code.
"""
_PINNED = f"Pinned facts follow. They are generated: to change one, edit its file in `{FOLDER}/`."
_END = "<!-- /gitmem:folder -->\n"


def has_pointer(text: str) -> bool:
    return "gitmem:folder" in text and bool(find_markers(rows(text), POINTER)[0])


def is_intact(text: str) -> bool:
    """False if a merge left conflict markers in it, or a list beside it."""
    found = rows(text)
    return not (
        any(CONFLICT.match(found[number]) for number in _block(found, POINTER)) or _block(found, LIST)
    )


def pinned_lines(text: str) -> list[Entry]:
    found = rows(text)
    return [parse_line(item) for item in _items([found[number] for number in _block(found, POINTER)])]


def with_pointer(text: str, pinned: Iterable[Entry]) -> str:
    """The pointer takes the place of a list, or else goes to the end. All other text keeps its bytes."""
    lines = "".join(f"{line.source}\n" for line in sorted(pinned))
    parts = [_BEGIN, f"{_PINNED}\n", lines, _END] if lines else [_BEGIN, _END]
    newline = newline_of(text)
    block = "\n".join(parts).replace("\n", newline)
    found = rows(text)
    old, listed = _block(found, POINTER), _block(found, LIST)
    if not (old or listed):
        return with_gap(text, newline) + block
    place = (old or listed).start
    if found[place].startswith("\ufeff"):
        block = "\ufeff" + block
    kept = ["" if number in old or number in listed else row for number, row in enumerate(found)]
    kept[place] = block
    return "".join(kept)


def without_list(text: str) -> str:
    found = rows(text)
    listed = _block(found, LIST)
    return "".join(row for number, row in enumerate(found) if number not in listed)


def _block(found: list[str], markers: Markers) -> range:
    """The rows from the first opening marker to the closing one."""
    begins, ends = find_markers(found, markers)
    if not begins:
        return range(0)
    if not ends or ends[-1] < begins[0]:
        raise SectionError(
            f"gitmem's text in the agents' file has no closing marker (see line {begins[0] + 1}).",
            hint="Delete that text with its opening marker, and run `git mem sync --folder`.",
        )
    return range(begins[0], min(end for end in ends if end > begins[0]) + 1)


def _items(found: list[str]) -> list[str]:
    items, is_open = list[str](), False
    for row in (row.rstrip() for row in found):
        if BULLET.match(row):
            items.append(row)
            is_open = True
        elif is_open and row and row[0] not in "<=>|":
            items[-1] += f"\n{row}"
        else:
            is_open = False
    return items
