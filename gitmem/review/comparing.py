"""Finds the files that disagree with the store, asks history about those alone, and stores what follows.

What follows from the default branch goes on the ref. What follows from this branch, or in a clone that lacks
the ref, is provisional: only the cache has it.
"""

from collections.abc import Mapping, Sequence

from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.git.default_branch import default_branch
from gitmem.review import folder
from gitmem.review.committed import branch_source, committed, folders
from gitmem.review.filed import is_said
from gitmem.review.memory_file import MemoryFile, differing_labels, id_of
from gitmem.review.standing import records_of
from gitmem.store.cache import queries, review_tables
from gitmem.store.cache.review_tables import DEFAULT
from gitmem.store.events import Event
from gitmem.store.fold import Record, fold
from gitmem.util.errors import GitmemError
from gitmem.util.progress import track

_Events = dict[str, list[Event]]  # by memory


def follow_files(ws: Workspace, ids: set[str], *, afresh: bool, has_ref: bool, since: str | None) -> set[str]:
    """`ids` are the memories that changed. Returns them, with those that came and went after the commit `since`."""
    state = folders(ws)
    if state.default_tree and not afresh and since not in (None, state.default_commit):
        ids = ids | _passed_through(ws, since, state.default_commit)
    ids = ids - queries.purged_ids(ws.cache)
    if not ids:
        return ids
    files, branch = committed(ws, ids), branch_source(ws)
    provisional = review_tables.provisional_events(ws.cache, ids)
    cached = {event.id for by_memory in provisional.values() for own in by_memory.values() for event in own}
    stored = {
        id: [e for e in record.events if e.id not in cached] for id, record in records_of(ws, ids).items()
    }

    # An adoption stays until its original arrives, or more history does.
    adopted = (
        {} if afresh else {id: e for id, e in provisional.get(DEFAULT, {}).items() if not stored.get(id)}
    )
    known = {id: stored.get(id, []) + adopted.get(id, []) for id in ids}
    on_default = {id: files[id].on_default if id in files else None for id in ids}
    derived, guessed = _from_default_branch(ws, known, on_default)
    lasting = {id for id in derived.keys() - guessed if stored.get(id) or (has_ref and id not in adopted)}
    kept = {id: adopted.get(id, []) + derived.get(id, []) for id in ids - lasting}
    review_tables.set_provisional(ws.cache, DEFAULT, ids, kept)

    known = {id: known[id] + derived.get(id, []) for id in ids}
    on_branch = {id: each.on_branch for id, each in files.items() if each.on_branch}
    review_tables.set_provisional(ws.cache, branch, ids, _from_this_branch(ws, known, on_branch))
    _store(ws, {id: derived[id] for id in lasting})
    return ids


def _passed_through(ws: Workspace, since: str | None, tip: str | None) -> set[str]:
    if not (since and tip and ws.repo.has_object(since)):
        return set()
    log = folder.log(ws.repo, "--first-parent", tip, f"^{since}")
    return {id_of(each.path) for commit in log for each in commit.differences}


def _from_default_branch(
    ws: Workspace, known: _Events, files: Mapping[str, list[MemoryFile] | None]
) -> tuple[_Events, set[str]]:
    state, records = folders(ws), {id: fold(events) for id, events in known.items()}
    ids = [id for id in known if _disagrees(files[id], records[id])]
    if not (ids and state.default_commit):
        return {}, set()
    revisions = [state.default_commit, *_all_seen(ws, [records[id] for id in ids], state.default_commit)]
    wanted = {id: next(iter(files[id] or ()), None) for id in ids}
    return _replayed(ws, default_branch(ws.repo).name, revisions, known, wanted)


def _from_this_branch(ws: Workspace, known: _Events, files: Mapping[str, list[MemoryFile]]) -> _Events:
    records = {id: fold(known[id]) for id in files}
    wanted = {id: files[id][0] for id in files if not any(is_said(file, records[id]) for file in files[id])}
    (branch, head), default = ws.repo.head(), folders(ws).default_commit
    if not (wanted and head):
        return {}
    return _replayed(ws, branch, [head, *([f"^{default}"] if default else [])], known, wanted)[0]


def _disagrees(files: list[MemoryFile] | None, record: Record | None) -> bool:
    if files is None:  # It may have had one.
        return record is not None and not all(map(record.retired_by, record.heads))
    if record is None or len(files) != 1:  # Its file cannot be read, or its id is repeated.
        return record is None and bool(files)
    is_current = all(map(files[0].says, record.heads)) and not record.retirements
    return not is_current or bool(differing_labels(files[0].labels, record.labels))


def _all_seen(ws: Workspace, records: Sequence[Record | None], tip: str) -> list[str]:
    """Leaves out the history that was over before any of these memories was saved."""
    seen = {record and record.first.origin.seen for record in records}
    if None in seen:
        return []
    base = tip if seen == {tip} else ws.repo.git.maybe("merge-base", "--octopus", tip, *map(str, seen))
    return [f"^{base}"] if base else []


def _replayed(
    ws: Workspace,
    branch: str | None,
    revisions: list[str],
    known: _Events,
    files: Mapping[str, MemoryFile | None],
) -> tuple[_Events, set[str]]:
    """The new events, and the memories for which history did not explain the file."""
    if f"^{revisions[0]}" in revisions and not any(files.values()):
        return {}, set()
    from gitmem.review.deriving import FolderHistory, Replay

    history, derived, guessed = FolderHistory(ws, branch, revisions, files), {}, set()
    for id in track(sorted(files), "Taking in reviewed memories", len(files), ws.progress):
        replay = Replay(history, id, known[id])
        if not replay.follow(files[id]):
            guessed.add(id)
        derived[id] = replay.derived
    return derived, guessed


def _store(ws: Workspace, derived: _Events) -> None:
    """If the ref cannot be written, as in a sandbox, the events still serve this clone."""
    events = [event for own in derived.values() for event in own]
    if not events:
        return
    try:
        with writing(ws, "team", identity=_identity(ws)) as writer:
            writer.foreign += events
            writer.subject = "Take in the review"
    except (GitmemError, OSError):
        review_tables.set_provisional(ws.cache, DEFAULT, (), derived)
        raise


def _identity(ws: Workspace) -> str:
    try:
        return ws.repo.identity()
    except GitmemError:
        return "gitmem <gitmem@invalid>"  # A build machine has none.
