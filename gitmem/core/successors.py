"""A successor is `elsewhere` for as long as a memory that it replaces, however far back, still holds here."""

from collections.abc import Callable, Collection, Sequence

from gitmem.core.current_text import CurrentText
from gitmem.core.workspace import Workspace
from gitmem.freshness.verdicts import Verdict
from gitmem.store.cache import queries
from gitmem.store.cache.queries import StoredRecord
from gitmem.store.event_types import EVENT_TYPES

# By a record's scope and id: the places in `entries` of the memories that wait for what it replaces.
_Waiters = dict[tuple[str, str], set[int]]


def hold_back_successors(
    ws: Workspace,
    entries: Sequence[StoredRecord],
    texts: list[CurrentText],
    approved: Collection[int],
    current_texts: Callable[[Sequence[StoredRecord]], list[CurrentText]],
) -> None:
    """Changes `texts`. At the places in `approved`, a memory waits only for one that this clone wrote.

    Otherwise anyone could withhold an approved memory without a review.
    """
    waiters: _Waiters = {(entry.scope, entry.record.id): {place} for place, entry in enumerate(entries)}
    frontier = {entry.record.id for entry in entries}
    while frontier:
        numbers = queries.select(ws.cache, collection=None, terms=[("successor", frontier)])
        if not numbers:
            return
        older, frontier = queries.load(ws.cache, numbers), set()
        for entry, text in zip(older, current_texts(older), strict=True):
            waiting = _waiting_for(entry, entries, waiters)
            if not waiting.isdisjoint(approved) and not _written_only_here(ws, entry):
                waiting.difference_update(approved)
            known = waiters.setdefault((entry.scope, entry.record.id), set())
            if text.retirement is None and text.verdict.holds:
                _hold_back(texts, waiting, entry)
            elif not waiting <= known:
                known |= waiting
                frontier.add(entry.record.id)


def _waiting_for(old: StoredRecord, entries: Sequence[StoredRecord], waiters: _Waiters) -> set[int]:
    waiting: set[int] = set()
    for event in old.record.retirements:
        if event.data.get("conditional"):
            waiting |= waiters.get((old.scope, event.data.get("successor", "")), set())
    return {place for place in waiting if entries[place].number != old.number}


def _hold_back(texts: list[CurrentText], places: set[int], old: StoredRecord) -> None:
    reason = f"it replaces {old.record.id[:8]}, which still holds in this checkout"
    for place in places:
        texts[place] = texts[place]._replace(verdict=Verdict("elsewhere", reason, texts[place].verdict.links))


def _written_only_here(ws: Workspace, entry: StoredRecord) -> bool:
    """Whether this clone wrote every event that decides where the memory holds."""
    deciding = [e.id for e in entry.record.events if EVENT_TYPES[e.type].reviewed and e.type != "label"]
    return len(ws.local.written_here(deciding)) == len(deciding)
