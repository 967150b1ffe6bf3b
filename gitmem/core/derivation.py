"""Flags a memory whose source, however far back, no longer holds in this checkout."""

from collections.abc import Callable, Sequence

from gitmem.core.current_text import CurrentText
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.store.cache.queries import StoredRecord


def flag_derived(
    ws: Workspace,
    entries: Sequence[StoredRecord],
    texts: list[CurrentText],
    current_texts: Callable[[Sequence[StoredRecord]], list[CurrentText]],
) -> None:
    """Changes `texts`. Such a memory reads `touched`: it is still returned, and says why it needs a look."""
    sources = {entry.record.id: _sources(entry) for entry in entries}
    faults = _trace(ws, sources, current_texts)
    for place, entry in enumerate(entries if faults else ()):
        verdict = texts[place].verdict
        source = _first_fault(entry.record.id, sources, faults)
        if source and verdict.holds:
            flagged = verdict._replace(
                freshness="touched", reason=f"its source {source[:8]} {faults[source]}"
            )
            texts[place] = texts[place]._replace(verdict=flagged)


def _trace(
    ws: Workspace,
    sources: dict[str, list[str]],
    current_texts: Callable[[Sequence[StoredRecord]], list[CurrentText]],
) -> dict[str, str]:
    """Adds the sources' own sources to `sources`. Returns what is wrong with each that does not hold."""
    faults: dict[str, str] = {}
    loaded: set[str] = set()
    while True:
        wanted = set[str]().union(*sources.values()) - loaded
        if not wanted:
            return faults
        loaded |= wanted
        found = queries.load(
            ws.cache, [row[0] for id in wanted for row in queries.starting_with(ws.cache, id)]
        )
        for entry, text in zip(found, current_texts(found), strict=True):
            sources[entry.record.id] = _sources(entry)
            if text.verdict.freshness == "stale":
                faults[entry.record.id] = "is stale"
            elif text.retirement:
                faults[entry.record.id] = "was retired"


def _sources(entry: StoredRecord) -> list[str]:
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
