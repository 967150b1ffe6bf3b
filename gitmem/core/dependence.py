"""What a verdict depends on besides the memory's own code: the memories that it replaces, and its sources.

The two rules come first. Whatever keeps verdicts asks `with_dependants` and `files_behind` when to judge again.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from gitmem.core.current_text import CurrentText
from gitmem.core.workspace import Workspace
from gitmem.freshness.verdicts import Verdict
from gitmem.store.cache import queries
from gitmem.store.cache.queries import StoredRecord
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.fold import Record

_Judging = Callable[[Sequence[StoredRecord]], list[CurrentText]]
# By a record's scope and id: the places in `records` of the memories that wait for what it replaces.
_Waiters = dict[tuple[str, str], set[int]]


def hold_back_successors(
    ws: Workspace,
    records: Sequence[StoredRecord],
    texts: list[CurrentText],
    approved: Collection[int],
    current_texts: _Judging,
) -> None:
    """Changes `texts`: a successor is `elsewhere` while a memory that it replaces, however far back, holds here.

    At the places in `approved`, a memory waits only for one that this clone wrote. Otherwise anyone
    could withhold an approved memory without a review.
    """
    waiters: _Waiters = {(stored.scope, stored.record.id): {place} for place, stored in enumerate(records)}
    frontier = {stored.record.id for stored in records}
    while frontier:
        older, frontier = _replaced_by(ws, frontier), set()
        if not older:
            return
        for stored, text in zip(older, current_texts(older), strict=True):
            waiting = _waiting_for(stored, records, waiters)
            if not waiting.isdisjoint(approved) and not _written_only_here(ws, stored):
                waiting.difference_update(approved)
            known = waiters.setdefault((stored.scope, stored.record.id), set())
            if text.retirement is None and text.verdict.holds:
                _hold_back(texts, waiting, stored)
            elif not waiting <= known:
                known |= waiting
                frontier.add(stored.record.id)


def _waiting_for(old: StoredRecord, records: Sequence[StoredRecord], waiters: _Waiters) -> set[int]:
    waiting: set[int] = set()
    for event in old.record.retirements:
        if event.data.get("conditional"):
            waiting |= waiters.get((old.scope, event.data.get("successor", "")), set())
    return {place for place in waiting if records[place].number != old.number}


def _hold_back(texts: list[CurrentText], places: set[int], old: StoredRecord) -> None:
    reason = f"it replaces {old.record.id[:8]}, which still holds in this checkout"
    for place in places:
        texts[place] = texts[place]._replace(verdict=Verdict("elsewhere", reason, texts[place].verdict.links))


def _written_only_here(ws: Workspace, stored: StoredRecord) -> bool:
    """Whether this clone wrote every event that decides where the memory holds."""
    deciding = [e.id for e in stored.record.events if EVENT_TYPES[e.type].reviewed and e.type != "label"]
    return len(ws.local.written_here(deciding)) == len(deciding)


def flag_derived(
    ws: Workspace, records: Sequence[StoredRecord], texts: list[CurrentText], current_texts: _Judging
) -> None:
    """Changes `texts`: a memory is `touched` if one of its sources, however far back, is stale or retired."""
    sources = {stored.record.id: _sources(stored.record) for stored in records}
    faults: dict[str, str] = {}
    asked: set[str] = set()
    while wanted := set[str]().union(*sources.values()) - asked:
        asked |= wanted
        found = _with_ids(ws, wanted)
        for stored, text in zip(found, current_texts(found), strict=True):
            sources[stored.record.id] = _sources(stored.record)
            if text.verdict.freshness == "stale":
                faults[stored.record.id] = "is stale"
            elif text.retirement:
                faults[stored.record.id] = "was retired"
    for place, stored in enumerate(records if faults else ()):
        verdict = texts[place].verdict
        source = next((id for id in _reached_from(stored.record.id, sources) if id in faults), None)
        if source and verdict.holds:
            reason = f"its source {source[:8]} {faults[source]}"
            texts[place] = texts[place]._replace(verdict=verdict._replace(freshness="touched", reason=reason))


def written_or_edited(ws: Workspace, change: int, edited: Collection[str] = ()) -> set[int]:
    """The records that were written since `Cache.change` had this value, or that link one of these files."""
    return {*queries.changed_since(ws.cache, change), *queries.having(ws.cache, "path", edited)}


def with_dependants(ws: Workspace, numbers: Collection[int]) -> list[StoredRecord]:
    """These records, and every other that may read differently once they do."""
    found: dict[int, StoredRecord] = {}
    reached = queries.load(ws.cache, list(numbers))
    while reached:
        found |= {stored.number: stored for stored in reached}
        ids = {stored.record.id for stored in reached}
        successors = {event.data.get("successor") for stored in reached for event in stored.record.events}
        # A short id grows when another id starts like it.
        near = set(queries.numbers_of(ws.cache, {id[:8] for id in ids | successors if id}))
        pointing = queries.load(ws.cache, queries.having(ws.cache, "edge", ids))
        derived = {stored.number for stored in pointing if ids.intersection(_sources(stored.record))}
        replaced = queries.having(ws.cache, "successor", ids)
        reached = queries.load(ws.cache, list(near.union(derived, replaced) - found.keys()))
    return list(found.values())


def files_behind(ws: Workspace, records: Sequence[Record]) -> dict[str, set[str]]:
    """By each record's id: the files that it links, and those of the memories that its verdict depends on."""
    files: dict[str, set[str]] = {}
    depends_on: dict[str, list[str]] = {}
    reached = records
    while reached:
        for record in reached:
            files[record.id] = linked_paths(record)
            depends_on.setdefault(record.id, []).extend(_sources(record))
        older = _replaced_by(ws, [record.id for record in reached])
        for _, _, record in older:
            for retirement in record.retirements:
                depends_on.setdefault(retirement.data.get("successor", ""), []).append(record.id)
        sources = _with_ids(ws, {id for record in reached for id in _sources(record)})
        reached = [stored.record for stored in (*older, *sources) if stored.record.id not in files]
    return {
        record.id: files[record.id].union(*(files.get(id, ()) for id in _reached_from(record.id, depends_on)))
        for record in records
    }


def linked_paths(record: Record) -> set[str]:
    return {link.path for revision in record.live for version in revision.versions for link in version.links}


def _sources(record: Record) -> list[str]:
    return [target for relation, target in record.edges if relation == "derived-from"]


def _replaced_by(ws: Workspace, ids: Collection[str]) -> list[StoredRecord]:
    """Only those that may still hold in some checkout."""
    return queries.load(ws.cache, queries.select(ws.cache, collection=None, terms=[("successor", ids)]))


def _with_ids(ws: Workspace, prefixes: Iterable[str]) -> list[StoredRecord]:
    return queries.load(ws.cache, queries.numbers_of(ws.cache, prefixes))


def _reached_from(start: str, edges: Mapping[str, Sequence[str]]) -> list[str]:
    """Nearest first, and without `start`."""
    queue, seen = [start], {start}
    for id in queue:
        new = [other for other in edges.get(id, ()) if other not in seen]
        seen.update(new)
        queue += new
    return queue[1:]
