"""Rule 2: a checkout is served the folder that it would have once merged, with its own marked changes.

Anyone who can push can write to the ref, so nothing there decides what stands or what is approved.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmem.core.memory import Conflict, Memory
from gitmem.core.workspace import Workspace
from gitmem.review import filed, marks
from gitmem.review.committed import Committed, committed, folders
from gitmem.review.memory_file import MemoryFile, is_same, said_by
from gitmem.review.tracked_notes import rests_on_note, vouched_files
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.store.fold import Record, applies_everywhere

TRUST = ("labelled", "approved", "all")
NOT_MERGED = "it is not merged, and this branch has no file for it"
_NO_FILES = Committed([], None, None)


class Reviewed(NamedTuple):
    entry: queries.StoredRecord  # Its record has only the changes that stand.
    approved: frozenset[str] = frozenset()  # revisions
    proposed: tuple[Conflict, ...] = ()
    stands: bool | None = None  # None where review does not decide that
    in_history: bool = False  # This checkout has the commit that approved its file.


class Files(NamedTuple):
    """All that decides whether one memory stands."""

    approved: list[MemoryFile]  # on the default branch
    merged: list[MemoryFile]  # as this checkout would have them once merged
    at_base: list[MemoryFile]  # if the default branch has changed them since
    is_behind: bool  # It has, so a change to this branch's file would conflict.
    own: list[Event]  # this clone's changes that apply on top
    needs_file: bool  # False for what a tracked note says


def trust(ws: Workspace) -> str:
    return ws.settings.choice("trust", TRUST)


def is_hidden(ws: Workspace, memory: Memory) -> bool:
    """Whether `gitmem.trust=approved` keeps it out of recall. Guests and collections have no review to pass."""
    return not memory.trusted and "#" not in memory.id and trust(ws) == "approved"


def records_of(ws: Workspace, ids: Collection[str]) -> dict[str, Record]:
    """The team's memories with these ids, folded from every event, whether or not it stands."""
    stored = queries.load(ws.cache, queries.team_memories(ws.cache, ids))
    return {each.record.id: each.record for each in stored}


def reviewed(ws: Workspace, stored: Sequence[queries.StoredRecord]) -> list[Reviewed]:
    team = [each.record for each in stored if _is_reviewable(each)]
    files = files_of(ws, team) if team else {}
    has_review, trusts_all = bool(team) and folders(ws).has_review, trust(ws) == "all"

    def review(each: queries.StoredRecord) -> Reviewed:
        if not _is_reviewable(each):
            return Reviewed(each)
        its = files[each.record.id]
        found = _review(each, its, has_review)
        found = Reviewed(each, found.approved) if trusts_all else found
        return found._replace(in_history=bool(its.approved) and not its.is_behind)

    return list(map(review, stored))


def files_of(ws: Workspace, records: Sequence[Record]) -> dict[str, Files]:
    state, ids = folders(ws), [record.id for record in records]
    found = committed(ws, ids)
    demands_approval = trust(ws) == "approved"
    if demands_approval:
        found |= {r.id: _own_part(ws, found[r.id], r) for r in records if r.id in found}
    noted = [record for record in records if record.id not in found and rests_on_note(record)]
    approved = vouched_files(ws, state.default_commit, noted)
    head = ws.repo.head().commit
    here = vouched_files(ws, head, noted) if head != state.default_commit and not demands_approval else {}
    by_note = {record.id for record in noted}
    own_changes = _own_changes(ws, records, by_note if state.has_review else by_note | found.keys())

    def files(record: Record) -> Files:
        id, each = record.id, found.get(record.id, _NO_FILES)
        merged = each.merged or here.get(id) or approved.get(id, [])
        on_default = each.on_default or approved.get(id, [])
        at_base, is_behind = each.at_base or [], each.at_base is not None
        own = own_changes.get(id, [])
        own += withdrawals(record) if own and not merged else []
        return Files(on_default, merged, at_base, is_behind, own, id not in by_note)

    return {record.id: files(record) for record in records}


def withdrawals(record: Record) -> list[Event]:
    """Until a commit has its file, a teammate's rejection also takes a memory out of its author's next commit."""
    return [e for e in record.retired_by(record.heads[-1]) if applies_everywhere(e) and not e.derived]


def chosen(files: Sequence[MemoryFile], record: Record) -> MemoryFile | None:
    """Of several files with one id, the first that the memory has ever said."""
    if len(files) < 2:
        return next(iter(files), None)
    return next((file for file in files if said_by(file, record)), files[0])


def _is_reviewable(stored: queries.StoredRecord) -> bool:
    return stored.scope == "team" and stored.record.collection == "memories"


def _own_part(ws: Workspace, files: Committed, record: Record) -> Committed:
    """Of what this branch does to a memory's file, only the changes that this clone marked."""
    if files.on_branch is None:
        return files
    marked = {mark.event for mark in marks.on_memories(ws, [record.id])}
    file = chosen(files.on_branch, record)
    held = [
        event
        for event in record.events
        if event.id in marked and is_same(file, filed.after_changes(file, record, [event]))
    ]
    own = filed.after_changes(chosen(files.on_default, record), record, held)
    return files._replace(on_branch=[own] if own else [])


def _own_changes(ws: Workspace, records: Sequence[Record], without_file: set[str]) -> dict[str, list[Event]]:
    """Those that are marked here. A change that no file is written for applies in the whole clone at once."""
    events = {event.id: event for record in records for event in record.events}
    unmarked = [id for id, event in events.items() if event.memory in without_file]
    written = ws.local.written_here(unmarked) if unmarked else ()
    ids = [id for id in events if id in written]
    if folders(ws).has_review:
        ids += [mark.event for mark in marks.waiting_at(ws, marks.places_here(ws), [r.id for r in records])]
    found: dict[str, list[Event]] = {}
    for event in filter(None, map(events.get, ids)):
        found.setdefault(event.memory, []).append(event)
    return found


def _review(entry: queries.StoredRecord, files: Files, has_review: bool) -> Reviewed:
    record = entry.record
    if not (files.merged or has_review):
        return Reviewed(entry)
    merged = chosen(files.merged, record)
    if len(record.events) == 1 and files.approved == [merged] and merged and merged.says(record.heads[0]):
        record.labels |= merged.labels  # Most memories are approved, and have never changed.
        return Reviewed(entry, frozenset(record.revisions), (), has_review or None)
    file = filed.after_changes(merged, record, files.own)
    if not all(said_by(one, record) for one in (file, merged, *files.at_base) if one):
        record = filed.with_every_revision(record)
    reviewed_files = [*files.approved, *files.at_base]
    approved = frozenset(r.id for r in record.revisions.values() if any(f.says(r) for f in reviewed_files))
    earlier = [*filter(None, [merged]), *reviewed_files]
    said = said_by(file, record)
    if file and said:
        shown = filed.as_filed(record, said, file, earlier)
        applied = {event.id for event in files.own}
        proposed = filed.proposals(entry.record, [file, *earlier], applied) if len(record.events) > 1 else ()
        return Reviewed(entry._replace(record=shown), approved, proposed, has_review or None)
    said = said_by(earlier[0], record) if earlier and not file else None
    deleted = filed.as_deleted(record, said, earlier[0], files.own) if said else None
    if deleted:
        return Reviewed(entry._replace(record=deleted), approved, (), has_review or None)
    return Reviewed(entry, stands=False if has_review else None)
