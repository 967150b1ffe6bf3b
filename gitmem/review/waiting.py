"""What awaits review, and where."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmem.core.all_memories import all_memories
from gitmem.core.memory import Conflict, Memory
from gitmem.core.workspace import Workspace
from gitmem.git.default_branch import LOCAL, branch_prefix
from gitmem.review import due, folder, marks
from gitmem.review.committed import branch_source, committed, folders
from gitmem.review.filed import after_changes
from gitmem.review.memory_file import MemoryFile, id_of, is_same
from gitmem.review.standing import records_of
from gitmem.store.cache import review_tables
from gitmem.store.events import Event
from gitmem.store.fold import Record
from gitmem.util.errors import GitError

MARKED = "marked"  # The next commit here adds its file.
ON_THIS_BRANCH = "on this branch"
ON_ANOTHER_BRANCH = "on another branch"
NOT_MERGED = "not merged"  # It was written in this clone, and no branch has it.
PROPOSED = "proposed"  # Someone else put it on the ref, and no branch has it.


class Waiting(NamedTuple):
    memory: Memory
    state: str
    changes: tuple[Conflict, ...] = ()  # to a memory that stands; empty if the memory itself is meant
    branch: str | None = None  # the other one


def waiting(ws: Workspace) -> list[Waiting]:
    """Newest first. A memory may wait on this branch, and have a proposed change besides."""
    if not folders(ws).has_review:
        return []
    team = [memory for memory in all_memories(ws) if memory.scope == "team"]
    here = _here(ws, team)
    others = [m for m in team if m.proposed or (m.state == "active" and not m.approved and m.id not in here)]
    elsewhere = _elsewhere(ws, [memory for memory in others if not _is_in_other_notes(memory)])
    found: list[Waiting] = []
    for memory in team:
        if memory.id in here:
            found.append(Waiting(memory, here[memory.id]))
        found += elsewhere.get(memory.id, ())
    return found


def _is_in_other_notes(memory: Memory) -> bool:
    """An imported memory is decided with its note, on the branch that has that."""
    return memory.freshness == "elsewhere" and any(link.is_note for link in memory.links)


def _here(ws: Workspace, team: Sequence[Memory]) -> dict[str, str]:
    """The states of the memories that this checkout adds, changes or retires."""
    changed = review_tables.file_ids(ws.cache, branch_source(ws))
    standing = [memory.id for memory in team if memory.pending and not _is_in_other_notes(memory)]
    marked = [id for id, each in due.marked_here(ws).items() if each.is_due]
    return dict.fromkeys([*changed, *standing], ON_THIS_BRANCH) | dict.fromkeys(marked, MARKED)


def _elsewhere(ws: Workspace, memories: Sequence[Memory]) -> dict[str, list[Waiting]]:
    records = records_of(ws, [memory.id for memory in memories])
    if not records:
        return {}
    branches, found = _Branches(ws, records), {}
    for memory in memories:
        record, groups = records[memory.id], dict[tuple[str, str | None], list[Conflict]]()
        events = {event.id: event for event in record.events}
        for change in memory.proposed:
            groups.setdefault(_state(ws, branches, record, events[change.id]), []).append(change)
        # What was only derived from a file has nobody who could propose it again.
        if not memory.proposed and not all(head.event.derived for head in record.heads):
            groups[_state(ws, branches, record, record.heads[-1].event)] = []
        found[memory.id] = [
            Waiting(memory, state, tuple(each), branch) for (state, branch), each in groups.items()
        ]
    return found


def _state(ws: Workspace, branches: "_Branches", record: Record, event: Event) -> tuple[str, str | None]:
    branch = branches.holding(record, event)
    if branch:
        return ON_ANOTHER_BRANCH, branch
    return NOT_MERGED if ws.local.written_here([event.id]) else PROPOSED, None


class _Branches:
    """What the unmerged commits of all other branches do to some memories, from one log."""

    def __init__(self, ws: Workspace, ids: Collection[str]) -> None:
        repo, prefix = ws.repo, branch_prefix(ws.repo)
        merged = [f"^{commit}" for commit in (folders(ws).default_commit, repo.head().commit) if commit]
        log = folder.log(repo, "--no-merges", "--date-order", f"--glob={prefix}*", "--branches", *merged)
        changes = [(c.ref, each) for c in log for each in c.differences if id_of(each.path) in ids]
        try:
            files = folder.readable(repo, (each.after for _, each in changes))
        except GitError:  # A partial clone may be offline.
            files = {}
        self._files: dict[str, list[tuple[str, MemoryFile | None]]] = {}  # newest first
        for ref, each in changes:
            name = ref.removeprefix("refs/remotes/").removeprefix(LOCAL)
            self._files.setdefault(id_of(each.path), []).append((name, files.get(each.after)))
        names = marks.branches_by_place(ws)
        others = marks.waiting_at(ws, list(names.keys() - marks.places_here(ws)), ids)
        self._marked = {mark.event: names[mark.place] for mark in others}

    def holding(self, record: Record, event: Event) -> str | None:
        for branch, file in self._files.get(record.id, ()):
            if (file or event.type == "retire") and is_same(file, after_changes(file, record, [event])):
                return branch
            if file is None:
                break  # A reviewer deleted what the earlier commits added.
        return self._marked.get(event.id)


def without_file(ws: Workspace) -> tuple[list[Event], list[Event]]:
    """The wordings of the memories that hold here and have no file: this clone's own, and the others.

    What is marked for a branch that is still to be merged stays with that branch.
    """
    active = [m.id for m in all_memories(ws) if (m.scope, m.state) == ("team", "active") and not m.approved]
    records = records_of(ws, set(active) - committed(ws, active).keys())
    unmerged = marks.branches_by_place(ws, "--no-merged=HEAD")
    taken = {mark.memory for mark in marks.on_memories(ws, records) if mark.place in unmerged}
    heads = [record.heads[-1] for id, record in records.items() if id not in taken]
    events = [
        head.event for head, verdict in zip(heads, ws.judge.verdicts(heads), strict=True) if verdict.holds
    ]
    own = ws.local.written_here([event.id for event in events])
    return [e for e in events if e.id in own], [e for e in events if e.id not in own]
