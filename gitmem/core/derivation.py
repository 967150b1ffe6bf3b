"""Flags a memory whose source, however far back, no longer holds in this checkout."""

from collections.abc import Callable, Sequence

from gitmem.cache import queries
from gitmem.cache.queries import Entry
from gitmem.core.current_text import Standing
from gitmem.core.workspace import Workspace


def flag_derived(
    ws: Workspace,
    entries: Sequence[Entry],
    standings: list[Standing],
    stand: Callable[[Sequence[Entry]], list[Standing]],
) -> list[Standing]:
    """Such a memory reads `touched`: it is still returned, and says why it deserves a second look."""
    sources = {entry.record.id: _sources(entry) for entry in entries}
    faults: dict[str, str] = {}
    loaded: set[str] = set()
    while wanted := {id for ids in sources.values() for id in ids} - loaded:
        loaded |= wanted
        found = queries.load(
            ws.cache, [row[0] for id in wanted for row in queries.starting_with(ws.cache, id)]
        )
        for entry, standing in zip(found, stand(found), strict=True):
            sources[entry.record.id] = _sources(entry)
            if standing.verdict.freshness == "stale":
                faults[entry.record.id] = "is stale"
            elif standing.retirement:
                faults[entry.record.id] = "was retired"
    for place, entry in enumerate(entries if faults else ()):
        verdict = standings[place].verdict
        if verdict.holds and (id := _first_fault(entry.record.id, sources, faults)):
            flagged = verdict._replace(freshness="touched", reason=f"its source {id[:8]} {faults[id]}")
            standings[place] = standings[place]._replace(verdict=flagged)
    return standings


def _sources(entry: Entry) -> list[str]:
    return [target for relation, target in entry.record.edges if relation == "derived-from"]


def _first_fault(start: str, sources: dict[str, list[str]], faults: dict[str, str]) -> str | None:
    queue, seen = [start], {start}
    for id in queue:
        for source in sources.get(id, ()):
            if source not in seen:
                if source in faults:
                    return source
                seen.add(source)
                queue.append(source)
    return None
