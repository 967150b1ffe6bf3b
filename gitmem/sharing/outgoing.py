"""Which of a store's events may go with a push. The local ref holds them all; when in doubt, an event waits."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git.default_branch import default_branch
from gitmem.git.remotes import Remote
from gitmem.review.sending import A_COMMIT as A_COMMIT
from gitmem.review.sending import awaited_files
from gitmem.sharing import state, trees, union
from gitmem.sharing.branches import HEADS, Branches, Push
from gitmem.store.events import Event
from gitmem.store.fold import fold
from gitmem.store.ref import PURGED, Store

WITHDRAWN = "a withdrawn memory"
_ID = re.compile(rb"\b(?:[0-9a-f]{16}){1,2}\b")  # of a memory or an event
_Waits = dict[str, str]  # what each event waits for, by its id


class Outgoing(NamedTuple):
    has_news: bool = False  # the remote's ref has to move
    paths: Sequence[str] = ()  # that go
    memories: Sequence[str] = ()  # that go, new, changed or purged
    kept_back: Mapping[str, str | None] = {}  # by path, what the remote is to have there instead
    waiting: Mapping[str, int] = {}  # how many memories, by what they wait for
    withdrawn: int = 0


def decide(ws: Workspace, store: Store, tip: str | None, seen: str | None, push: Push) -> Outgoing:
    """What goes of `tip` to a remote that is at `seen`."""
    if tip is None or tip == seen:
        return Outgoing()
    repo = store.repo
    difference = trees.compare(repo, tip, seen)
    unsent = _never_on_a_remote(store, difference.ours)
    events = [event for event in store.read(unsent) if isinstance(event, Event)]
    events = _without_undone_changes(events)
    # The user's store serves many projects, so no branch is its own.
    waits = _first_waits(ws, events, push) if store.scope == "team" else {}
    withdrawn = _add_consequences(events, waits)

    # A file that cannot be read cannot be judged either.
    kept = unsent.keys() - {event.path for event in events if event.id not in waits}
    going = {path: blob for path, blob in difference.ours.items() if path not in kept}
    needs_repair = bool(seen and (difference.odd or not union.is_ancestor(repo, seen, tip)))
    counted = waits.keys() - _taken_back(events, set(waits))
    awaited = {e.memory: waits[e.id] for e in events if e.id in counted and _counts(e, withdrawn)}
    return Outgoing(
        bool(going) or needs_repair,
        list(going),
        sorted(trees.told_of(repo, going, derived=False) | trees.marked(going)),
        {path: difference.theirs.get(path) for path in kept},
        Counter(awaited.values()),
        len(withdrawn),
    )


def next_push(ws: Workspace, remote: Remote, code: Push | None = None) -> Outgoing:
    """What would go of this repository's own store; by default, with the current branch."""
    store, seen = ws.scopes.here(), ws.repo.resolve(remote.tracking)
    return decide(ws, store, store.tip(), seen, code or Push.of_head(ws.repo))


def _never_on_a_remote(store: Store, files: dict[str, str]) -> dict[str, str]:
    """What a remote once had may always go back, which heals a deleted ref. So may the marker of a purge."""
    shared = state.shared_paths(store.repo)
    return {path: blob for path, blob in files.items() if path not in shared and not path.startswith(PURGED)}


def _without_undone_changes(unsent: list[Event]) -> list[Event]:
    """An edit or label that was undone before it was sent stays here with its undo, unless more rests on it."""
    changes = {event.id for event in unsent if event.type in ("edit", "label")}
    undone = dict.fromkeys(_taken_back(unsent, changes), WITHDRAWN)
    resting = _building_on(unsent, undone) if undone else {}
    needed = {event.memory for event in unsent if event.id in resting}
    return [event for event in unsent if event.id not in undone or event.memory in needed]


def _first_waits(ws: Workspace, events: list[Event], push: Push) -> _Waits:
    """A marked change waits for a commit with its file, and any other event for the branch that it was written on."""
    if push.everything or not events:
        return {}
    branches = Branches(ws.repo, push, _default_name(ws))
    filed = awaited_files(ws, events, push.commits, with_marked=push.marked)
    awaited = branches.awaited([event for event in events if event.id not in filed]) | filed
    imported = _written_in_another_repository(
        ws, [event for event in events if awaited[event.id] and event.id not in filed]
    )
    return {id: branch for id, branch in awaited.items() if branch and id not in imported}


def _default_name(ws: Workspace) -> str | None:
    """An empty remote, or a bare clone, has no branch to tell it by."""
    usual = (name for name in ("main", "master") if ws.repo.resolve(HEADS + name))
    return default_branch(ws.repo).name or next(usual, None)


def _written_in_another_repository(ws: Workspace, events: list[Event]) -> set[str]:
    """An imported export names branches that mean nothing here."""
    own = ws.local.written_here([event.id for event in events])
    heads = {event.origin.head for event in events if event.id not in own}
    unknown = {head for head in heads if head and not ws.repo.has_object(head)}
    return {event.id for event in events if event.id not in own and event.origin.head in unknown}


def _add_consequences(events: list[Event], waits: _Waits) -> set[str]:
    """Adds to `waits` until nothing more follows. Returns the memories that were withdrawn."""
    withdrawn = _withdrawn(events)
    waits.update({event.id: WITHDRAWN for event in events if event.memory in withdrawn})
    while waits:
        more = _building_on(events, waits) or _restored_elsewhere(events, waits)
        if not more:
            break
        waits.update(more)
    return withdrawn


def _withdrawn(unsent: Iterable[Event]) -> set[str]:
    """The memories that were saved and then forgotten, moved or undone, or replaced by one that was."""
    by_memory = defaultdict(list)
    for event in unsent:
        by_memory[event.memory].append(event)
    successors = {}
    for record in map(fold, by_memory.values()):
        if record and not record.first.derived and all(map(record.retired_by, record.heads)):
            successors[record.id] = {event.data.get("successor") for event in record.retirements}
    withdrawn: set[str] = set()
    while more := {id for id, ids in successors.items() if ids <= {None, *withdrawn}} - withdrawn:
        withdrawn |= more
    return withdrawn


def _building_on(events: list[Event], waits: _Waits) -> _Waits:
    """An event builds on each one that it names, and on the saving of each memory that it names, its own too."""
    savings = (event for event in events if event.type == "remember" and not event.derived)
    missing = waits | {event.memory: waits[event.id] for event in savings if event.id in waits}
    return {
        event.id: missing[id]
        for event in events
        if event.id not in waits
        for id in map(bytes.decode, _ID.findall(event.body))
        if id in missing
    }


def _restored_elsewhere(events: list[Event], waits: _Waits) -> _Waits:
    """A memory that would arrive withdrawn waits for whatever brings it back."""
    withdrawn = _withdrawn(event for event in events if event.id not in waits)
    awaited = {event.memory: waits[event.id] for event in events if event.id in waits}
    return {
        event.id: awaited.get(event.memory, WITHDRAWN)
        for event in events
        if event.memory in withdrawn and event.id not in waits
    }


def _taken_back(events: list[Event], changes: set[str]) -> set[str]:
    """Those of `changes` that were undone, with their undos. Nobody misses them."""
    undos = [e for e in events if e.type == "restore" and changes.issuperset(e.data["undoes"])]
    return {id for event in undos for id in (event.id, *event.data["undoes"])}


def _counts(event: Event, withdrawn: set[str]) -> bool:
    """Nobody waits for what every clone derives for itself, or for what `sync` noted."""
    return event.memory not in withdrawn and not event.derived and event.collection != "syncs"
