"""The first page: what needs a decision."""

from starlette.responses import Response

from gitmem.core.memory import RULE
from gitmem.core.stamps import stamp, successors
from gitmem.dashboard.panels import panels
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current

_PAGE = 20
_LINES = 90


def show(visit: Visit) -> Response:
    queues = visit.state.queues
    only = visit.text("show") if visit.text("show") in queues.cards else ""
    paging = visit.paging(_PAGE).within(queues.total(only))
    cards = queues.page(only, paging.part)
    shown = [memory for card in cards for memory in card.memories]
    outdated = [memory for memory in shown if memory.freshness in ("stale", "touched")]
    with current(visit.memories) as ws:
        seen = {memory.id: stamp(ws, memory) for memory in shown}
        evidence = {memory.id: panels(ws, memory, seen[memory.id], _LINES) for memory in outdated}
        lost = {memory.id for memory in outdated if memory.kind != RULE and ws.judge.is_gone(memory.links)}
        replacements = {id: other for memory in shown for id, other in successors(ws, memory).items()}
    return visit.render(
        "inbox.html",
        queues=queues,
        only=only,
        paging=paging,
        cards=cards,
        seen=seen,
        evidence=evidence,
        lost=lost,
        replacements=replacements,
    )


ROUTES = [page("/{project}/inbox", show)]
