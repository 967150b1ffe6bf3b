"""A marked change leaves the clone when a pushed commit holds its file."""

from collections.abc import Collection, Sequence
from itertools import groupby

from gitmem.core.workspace import Workspace
from gitmem.review import due, folder, marks
from gitmem.review.committed import folders
from gitmem.review.due import Marked
from gitmem.review.filed import lineage
from gitmem.review.marks import Mark
from gitmem.review.memory_file import MemoryFile, file_for, id_of, said_by
from gitmem.review.standing import chosen, records_of
from gitmem.review.tracked_notes import is_left_to_its_note, rests_on_note, vouched_files
from gitmem.store.events import Event

A_COMMIT = "a commit with its file"


def awaited_files(
    ws: Workspace, events: Sequence[Event], commits: Collection[str], *, with_marked: bool
) -> dict[str, str | None]:
    """What each event with a mark or a note waits for; None if it may go with these commits.

    `with_marked` also lets go what is marked here and not yet committed.
    """
    state = folders(ws)
    if not state.has_review:
        return {}
    unsent = {event.id for event in events}
    awaited = {} if with_marked else _awaiting_notes(ws, events, [*commits, state.default_commit])
    found = [
        mark for mark in marks.on_memories(ws, {event.memory for event in events}) if mark.event in unsent
    ]
    if not found:
        return awaited
    known = [f"^{state.default_commit}"] if state.default_commit else []
    log = folder.log(ws.repo, *commits, *known) if commits else []
    memories = {mark.memory for mark in found}
    changes = [each for commit in log for each in commit.differences if id_of(each.path) in memories]
    files = folder.readable(ws.repo, (each.after for each in changes))
    pushed: dict[str, list[MemoryFile | None]] = {}
    for each in changes:
        if each.after is None or each.after in files:
            pushed.setdefault(id_of(each.path), []).append(files.get(each.after))

    here = marks.places_here(ws) if with_marked else []
    for id, marked in due.marked(ws, found).items():
        going = _going(marked, pushed.get(id, []), {commit.id for commit in log}, here)
        waiting = [mark for mark in marked.marks if mark.held_by or marked.is_due]
        awaited |= {mark.event: A_COMMIT for mark in waiting} | dict.fromkeys(mark.event for mark in going)
    return awaited


def _awaiting_notes(
    ws: Workspace, events: Sequence[Event], commits: Sequence[str | None]
) -> dict[str, str | None]:
    """An imported memory's note is its file, so a wording waits until one of these commits has it there."""
    records = records_of(ws, {event.memory for event in events})
    noted = [record for record in records.values() if rests_on_note(record) and not record.retirements]
    vouched = [vouched_files(ws, commit, noted) for commit in commits]
    awaited: dict[str, str | None] = {}
    for record in noted:
        said = [said_by(file, record) for files in vouched for file in files.get(record.id, ())]
        held = lineage(record, list(filter(None, said)))
        newer = (revision for revision in record.revisions.values() if revision.id not in held)
        awaited |= {r.id: A_COMMIT for r in newer if is_left_to_its_note(file_for(record, r), record)}
    return awaited


def _going(
    marked: Marked, pushed: list[MemoryFile | None], commits: Collection[str], here: Collection[str]
) -> list[Mark]:
    """A rebase or a squash makes new commits, so the file's content counts too. Earlier changes go along."""
    going: list[Mark] = []
    earlier: dict[str, list[Mark]] = {}
    for (place, commit), group in groupby(marked.marks, lambda mark: (mark.place, mark.held_by)):
        one = marked._replace(marks=list(group))
        earlier.setdefault(place, []).extend(one.marks)
        files = [*pushed, chosen(marked.files.approved, marked.record)] if commit else pushed
        is_held = any(one.is_held_by(file) and (file or one.retires) for file in files)
        if is_held or commit in commits or (commit is None and place in here):
            going += earlier[place]
    return going
