"""Carries out a plan on the section's two files, within the size budget."""

from collections.abc import Mapping

from gitmem.features.review.planning import Edit
from gitmem.section.document import with_new_section
from gitmem.section.files import Reader, Section, decode
from gitmem.section.lines import Line


def place(section: Section, edits: Mapping[str, Edit], read: Reader, *, refill: bool = False) -> Section:
    """A line changes files only when it is pinned or unpinned, or with `refill`."""
    main, more = (list(document.lines) if document else [] for document in (section.main, section.overflow))
    in_main, in_more = ({line.id for line in lines} for lines in (main, more))
    main, more = ([line for line in lines if line.id not in edits] for lines in (main, more))
    waiting = []
    for id, edit in edits.items():
        if edit.line is None:
            continue
        if edit.pinned or (edit.pinned is None and id in in_main and not refill):
            main.append(edit.line)
        elif id in in_more and id not in in_main and not refill:
            more.append(edit.line)
        else:
            waiting.append((id not in in_main, edit.rank, edit.line))
    room = section.main.budget - sum(map(_size, main))
    for _, _, line in sorted(waiting):
        if _size(line) <= room:
            main.append(line)
            room -= _size(line)
        else:
            more.append(line)

    first, overflow = section.main.holding(main), section.overflow
    if more and overflow is None:
        text = decode(section.overflow_path, read(section.main.overflow)[1])
        first = first.pointing_to_overflow()
        overflow = with_new_section(text, overflow=True, newline=first.newline)
    return section._replace(main=first, overflow=overflow and overflow.holding(more))


def differences(before: Section | None, after: Section) -> list[str]:
    """The ids of the lines that came, went, changed or moved."""
    old, new = (
        {
            (at, line)
            for at, part in enumerate((s.main, s.overflow) if s else ())
            if part
            for line in part.lines
        }
        for s in (before, after)
    )
    return sorted({line.id for _, line in old ^ new})


def _size(line: Line) -> int:
    return len(line.source.encode()) + 1
