"""Merges two tips: every file of both, minus the events of purged memories. It cannot conflict."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gitmem.git import packs, remotes
from gitmem.git.objects import write_commit
from gitmem.git.remotes import BRANCH, TRACKING
from gitmem.git.repository import Repository
from gitmem.sharing import state, trees
from gitmem.store.events import Event
from gitmem.store.ref import PURGED, REF, Store
from gitmem.util.errors import GitmemError
from gitmem.util.text import counted

# Anyone who can push can purge, so more than this at once waits for consent.
PURGES_WITHOUT_CONSENT = 10


class Merged(NamedTuple):
    tip: str | None
    received: Sequence[str] = ()  # the memories that gained events
    purged: Sequence[str] = ()  # those that this store held, and now does not
    held: Sequence[str] = ()  # those whose purge awaits consent
    odd: Sequence[str] = ()  # paths that cannot be events, and were left out
    added: Sequence[str] = ()  # paths


class _Purges(NamedTuple):
    """The purges that the other tip brings."""

    ids: set[str]  # the memories to mark
    events: dict[str, str]  # our files about them: the memory, by path
    held: set[str]  # instead of both, if there are too many to take without consent
    erased: Sequence[str] = ()  # our files that a clone which we borrow from has erased already


def merge(store: Store, tip: str, *, accept: Collection[str] = ()) -> Merged:
    """Take in the commit `tip`. `accept` are purges that the user has agreed to."""
    with store.locked():
        while True:
            ours = store.tip()
            merged = _union(store, ours, tip, accept)
            if not merged.tip or merged.tip == ours:
                return merged
            if ours and merged.purged:
                record_erasure(store, ours)
            elif ours and not is_ancestor(store.repo, ours, merged.tip):
                packs.record_replaced(store.repo, ours)
            if store.advance(ours, merged.tip):
                if merged.purged:
                    erase(store)
                return merged


def purge(store: Store, ids: Collection[str]) -> None:
    """Start the history again without these memories, and mark them so that no merge brings them back.

    The old objects stay until `erase`.
    """
    with store.locked():
        while ours := store.tip():
            doomed = trees.events_of(store.repo, store.files(ours), ids)
            files: dict[str, bytes | None] = {**dict.fromkeys(doomed), **{PURGED + id: b"" for id in ids}}
            message = f"Purge {' '.join(id[:8] for id in ids) if len(ids) < 6 else counted(len(ids))}"
            record_erasure(store, ours)
            if store.advance(ours, commit(store.repo, files, ours, [], message)):
                return


def record_erasure(store: Store, old_tip: str) -> None:
    """Call this before a purge replaces that history. If we are killed before `erase`, the next operation runs it."""
    packs.record_replaced(store.repo, old_tip)
    state.erasure_due(store.repo).touch()


def erase(store: Store) -> None:
    """Drop the histories that a purge replaced from the reflogs, and then from the disk."""
    branches = BRANCH.replace("refs/heads/", "refs/remotes/*/")
    with store.locked():
        for ref in remotes.local_refs(store.repo, REF, TRACKING, branches):
            store.repo.git.call("reflog", "expire", "--expire=all", ref)
        tip = store.tip()
        if tip:
            packs.erase(store.repo, tip)
        state.erasure_due(store.repo).unlink(missing_ok=True)


def is_ancestor(repo: Repository, old: str, new: str) -> bool:
    return old == new or repo.git.maybe("merge-base", "--is-ancestor", old, new) is not None


def _union(store: Store, ours: str | None, theirs: str, accept: Collection[str]) -> Merged:
    repo = store.repo
    if theirs == ours:
        return Merged(ours)
    if repo.git.maybe("cat-file", "-t", theirs) != "commit":
        return Merged(ours, odd=["the ref, which is not a commit"])
    if ours and is_ancestor(repo, theirs, ours):
        return Merged(ours)
    difference = trees.compare(repo, ours, theirs)
    purges = _incoming_purges(store, ours, difference, accept)
    purged = trees.markers(repo, ours) | purges.ids

    # They may still offer the events of a memory that was purged here.
    revived = trees.events_of(repo, difference.theirs, purged)
    unwanted = revived.keys() | {PURGED + id for id in trees.marked(difference.theirs) - purges.ids}
    unwanted |= _losers(store, difference)
    added = {path: blob for path, blob in difference.theirs.items() if path not in unwanted}

    # A tip may be a parent only if its whole history has every marker. Any other still reaches purged text.
    parents = [ours] if ours and not purges.ids else []
    if not (purges.held or revived) and _always_had(repo, theirs, parents, purged):
        parents.append(theirs)
    changes = {**dict.fromkeys([*purges.events, *purges.erased]), **added}
    is_their_tree = difference.ours.keys() <= changes.keys() and not (unwanted or difference.odd)
    if is_their_tree and theirs in parents:
        tip: str | None = theirs
    elif added or theirs in parents:
        purging = f", purging {counted(len(purges.ids))}" if purges.ids else ""
        tip = commit(repo, changes, ours, parents, f"Merge memories{purging}")
    else:
        tip = ours
    received, gone = trees.told_of(repo, added), set(purges.events.values())
    return Merged(tip, sorted(received), sorted(gone), sorted(purges.held), difference.odd, [*added])


def _incoming_purges(
    store: Store, ours: str | None, difference: trees.TreeDifference, accept: Collection[str]
) -> _Purges:
    ids = trees.marked(difference.theirs.keys() - difference.ours.keys())
    events = trees.events_of(store.repo, store.files(ours), ids) if ours and ids else {}
    ours_among_them = set(events.values())
    if len(ours_among_them.difference(accept)) > PURGES_WITHOUT_CONSENT:
        return _Purges(set(), {}, held=ours_among_them)
    return _Purges(ids, events, set(), trees.missing(store.repo, difference.ours) if ids else ())


def _losers(store: Store, difference: trees.TreeDifference) -> set[str]:
    """Where two clones hold different bytes at one path, a valid event wins, and then the lower blob id."""
    contested = difference.ours.keys() & difference.theirs.keys()
    if not contested:
        return set()

    def ranks(side: Mapping[str, str]) -> dict[str, tuple[bool, str]]:
        files = {path: side[path] for path in contested}
        read = zip(files, store.read(files), strict=True)
        return {path: (not isinstance(event, Event), files[path]) for path, event in read}

    ours, theirs = ranks(difference.ours), ranks(difference.theirs)
    return {path for path in contested if theirs[path] > ours[path]}


def _always_had(repo: Repository, tip: str, trusted: Sequence[str], purged: set[str]) -> bool:
    if not purged:
        return True
    roots = repo.git.text("rev-list", "--max-parents=0", tip, "--not", *trusted).split()
    return all(purged <= trees.markers(repo, id) for id in {tip, *roots})


def commit(
    repo: Repository,
    files: Mapping[str, bytes | str | None],
    base: str | None,
    parents: list[str],
    message: str,
) -> str:
    try:
        identity = repo.identity()
    except GitmemError:  # A build machine has none, and must still be able to read.
        identity = "gitmem <gitmem@invalid>"
    return write_commit(repo, files, base=base, parents=parents, message=message, identity=identity)
