"""Every memory at once, for whatever counts or sifts the whole store.

A long-lived process keeps the list, and looks again only at the memories that a write or an edit can have changed.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.lookup import Filter, select
from gitmem.core.memory import Memory
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.review.committed import folders
from gitmem.review.standing import trust
from gitmem.store.cache import queries
from gitmem.util.dates import today


class _Kept(NamedTuple):
    valid_for: object  # the cache, review, HEAD and the day; when one differs, any memory may
    change: int
    blobs: dict[str, str | None]  # of each file that a verdict rests on
    by_number: dict[int, Memory]
    memories: list[Memory]


_KEPT: WeakKeyDictionary[Workspace, _Kept] = WeakKeyDictionary()


def all_memories(ws: Workspace) -> list[Memory]:
    """The user's own memories, retired ones too, newest first. The same list until something changes."""
    valid_for = (ws.cache.generation, trust(ws), folders(ws), ws.repo.head(), today())
    kept = _KEPT.pop(ws, None)  # Should this call fail half way, the next starts afresh.
    kept = _updated(ws, kept) if kept and kept.valid_for == valid_for else _read_all(ws, valid_for)
    kept.blobs.update(ws.judge.checkout.blobs(ws.judge.sources.keys() - kept.blobs.keys()))
    _KEPT[ws] = kept
    return kept.memories


def _read_all(ws: Workspace, valid_for: object) -> _Kept:
    change = ws.cache.change
    blobs = ws.judge.checkout.blobs(queries.term_values(ws.cache, "path"))
    ws.judge.take_unsettled(set())
    by_number = {view.number: view.memory for view in views(ws, select(ws, Filter(), retired=True))}
    return _Kept(valid_for, change, blobs, by_number, list(by_number.values()))


def _updated(ws: Workspace, kept: _Kept) -> _Kept:
    change = ws.cache.change
    linked = queries.term_values(ws.cache, "path") if kept.change != change else []
    blobs = ws.judge.checkout.blobs({*linked, *kept.blobs} if linked else kept.blobs)
    edited = {path for path, _ in kept.blobs.items() - blobs.items()} if blobs != kept.blobs else set()
    doubtful = set(queries.changed_since(ws.cache, kept.change))
    doubtful.update(queries.having(ws.cache, "path", edited | ws.judge.take_unsettled(edited)))
    return _patched(ws, kept._replace(change=change, blobs=blobs), _with_dependants(ws, doubtful))


def _patched(ws: Workspace, kept: _Kept, seen: list[View]) -> _Kept:
    news = {view.number: view.memory for view in seen if kept.by_number.get(view.number) != view.memory}
    if not news:
        return kept
    order = kept.by_number if news.keys() <= kept.by_number.keys() else select(ws, Filter(), retired=True)
    known = kept.by_number | news
    by_number = {number: known[number] for number in order if number in known}
    return kept._replace(by_number=by_number, memories=list(by_number.values()))


def _with_dependants(ws: Workspace, numbers: set[int]) -> list[View]:
    found: dict[int, View] = {}
    while numbers:
        reached = views(ws, list(numbers))
        found |= {view.number: view for view in reached}
        numbers = (_dependants(ws, reached) | _derived_from(ws, reached)) - found.keys()
    return [v for v in found.values() if v.record.collection == "memories" and v.memory.scope != "guest"]


def _dependants(ws: Workspace, changed: list[View]) -> set[int]:
    """A memory bears on its successors, on what it replaces, and on short ids that start like its own."""
    ids = {view.record.id for view in changed}
    successors = {event.data.get("successor") for view in changed for event in view.record.events}
    named = {row[0] for id in ids | successors if id for row in queries.starting_with(ws.cache, id[:8])}
    return named.union(queries.having(ws.cache, "successor", ids))


def _derived_from(ws: Workspace, sources: list[View]) -> set[int]:
    edges = {("derived-from", view.record.id) for view in sources}
    pointing = queries.load(ws.cache, queries.having(ws.cache, "edge", [id for _, id in edges]))
    return {entry.number for entry in pointing if edges.intersection(entry.record.edges)}
