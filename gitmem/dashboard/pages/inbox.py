"""The first page: what needs a decision."""

from typing import Any

from starlette.responses import PlainTextResponse, Response

from gitmem import Memory
from gitmem.dashboard.panels import panels
from gitmem.dashboard.undoing import stamps
from gitmem.dashboard.visits import Visit, page
from gitmem.features.conflicts.concurrent import Concurrent
from gitmem.features.conflicts.contradictions import Contradiction

_PAGE = 20
_LINES = 90


def show(visit: Visit) -> Response:
    only = visit.text("show") if visit.text("show") in visit.waiting.queues else ""
    total = visit.waiting.total(only)
    paging = visit.paging(_PAGE).within(total)
    items = [(_card(queue, item), item) for queue, item in visit.waiting.items(only, paging.part)]
    seen = stamps(visit.memories, [memory for _, item in items for memory in _about(visit, item)])
    evidence = {
        item.id: panels(visit.memories, item.id, item.text, (seen[item.id], visit.glance.head), _LINES)
        for card, item in items
        if card in ("stale", "touched")
    }
    return visit.render(
        "inbox.html", only=only, total=total, paging=paging, items=items, seen=seen, evidence=evidence
    )


def version(visit: Visit) -> Response:
    """An open page asks for this, to learn of changes made elsewhere."""
    return PlainTextResponse(visit.glance.page_version)


def _card(queue: str, item: object) -> str:
    if queue == "conflicts":
        return "concurrent" if isinstance(item, Concurrent) else "contradiction"
    if queue == "proposals":
        return "proposed" if isinstance(item, Memory) else "proposal"
    return queue


def _about(visit: Visit, item: Any) -> list[Memory]:
    if isinstance(item, Concurrent):
        return [item.memory]
    if isinstance(item, Contradiction):
        return [item.older, item.newer]
    return [item] if isinstance(item, Memory) else visit.memories.show(item.id)


ROUTES = [page("/{project}/inbox", show), page("/{project}/version", version)]
