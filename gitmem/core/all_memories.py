"""Every memory at once, for whatever counts or sifts the whole store.

A long-lived process keeps the list, and looks again only at the memories that a write or an edit can have changed.
"""

from collections.abc import Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.dependence import with_dependants, written_or_edited
from gitmem.core.lookup import Filter, select
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.review.committed import folders
from gitmem.review.standing import trust
from gitmem.store.cache import queries
from gitmem.util.dates import today


class _KeptList(NamedTuple):
    valid_for: object  # the cache, review, HEAD and the day; when one differs, any memory may
    change: int
    blobs: dict[str, str | None]  # of each file that a verdict rests on
    by_number: dict[int, View]
    memories: list[Memory]


_KEPT: WeakKeyDictionary[Workspace, _KeptList] = WeakKeyDictionary()


def all_memories(ws: Workspace) -> list[Memory]:
    """The user's own memories, retired ones too, newest first. The same list until something changes."""
    return _current(ws).memories


def all_views(ws: Workspace) -> Collection[View]:
    return _current(ws).by_number.values()


def _current(ws: Workspace) -> _KeptList:
    valid_for = (ws.cache.generation, trust(ws), folders(ws), ws.repo.head(), today())
    kept = _KEPT.pop(ws, None)  # Should this call fail half way, the next starts afresh.
    kept = _updated(ws, kept) if kept and kept.valid_for == valid_for else _read_all(ws, valid_for)
    kept.blobs.update(ws.judge.checkout.blobs(ws.judge.sources.keys() - kept.blobs.keys()))
    _KEPT[ws] = kept
    return kept


def _read_all(ws: Workspace, valid_for: object) -> _KeptList:
    change = ws.cache.change
    blobs = ws.judge.checkout.blobs(queries.term_values(ws.cache, "path"))
    ws.judge.take_unsettled(set())
    by_number = {view.number: view for view in views(ws, select(ws, Filter(), retired=True))}
    return _KeptList(valid_for, change, blobs, by_number, [view.memory for view in by_number.values()])


def _updated(ws: Workspace, kept: _KeptList) -> _KeptList:
    change = ws.cache.change
    linked = queries.term_values(ws.cache, "path") if kept.change != change else []
    blobs = ws.judge.checkout.blobs({*linked, *kept.blobs} if linked else kept.blobs)
    edited = {path for path, _ in kept.blobs.items() - blobs.items()} if blobs != kept.blobs else set()
    doubtful = with_dependants(
        ws, written_or_edited(ws, kept.change, edited | ws.judge.take_unsettled(edited))
    )
    own = [each.number for each in doubtful if each.record.collection == "memories" and each.scope in SCOPES]
    return _patched(ws, kept._replace(change=change, blobs=blobs), views(ws, own) if own else [])


def _patched(ws: Workspace, kept: _KeptList, seen: list[View]) -> _KeptList:
    def is_new(view: View) -> bool:
        before = kept.by_number.get(view.number)
        return before is None or before.memory != view.memory

    news = {view.number: view for view in seen if is_new(view)}
    if not news:
        return kept
    order = kept.by_number if news.keys() <= kept.by_number.keys() else select(ws, Filter(), retired=True)
    known = kept.by_number | news
    by_number = {number: known[number] for number in order if number in known}
    return kept._replace(by_number=by_number, memories=[view.memory for view in by_number.values()])
