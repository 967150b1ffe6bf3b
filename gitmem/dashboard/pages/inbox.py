"""The first page: what needs a decision."""

from starlette.responses import Response

from gitmem.core.stamps import stamp, successors
from gitmem.dashboard.panels import offers_confirm, panels
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current
from gitmem.upkeep.inbox.queue import proposed_links
from gitmem.upkeep.inbox.replies import whereabouts

_PAGE = 20
_LINES = 90


def show(visit: Visit) -> Response:
    inbox = visit.state.inbox
    only = visit.text("show") if visit.text("show") in inbox.queues else ""
    paging = visit.paging(_PAGE).within(inbox.total(only))
    cards = inbox.page(only, paging.part)
    shown = [memory for card in cards for memory in card.memories]
    outdated = [memory for memory in shown if memory.freshness in ("stale", "touched")]
    with current(visit.memories) as ws:
        seen = {memory.id: stamp(ws, memory) for memory in shown}
        evidence = {memory.id: panels(ws, memory, seen[memory.id], _LINES) for memory in outdated}
        confirmable = {memory.id for memory in outdated if offers_confirm(ws, memory, evidence[memory.id])}
        new_links = {id: links for card in cards for id, links in proposed_links(ws, card).items()}
        replacements = {id: other for memory in shown for id, other in successors(ws, memory).items()}
    return visit.render(
        "inbox.html",
        inbox=inbox,
        only=only,
        paging=paging,
        cards=cards,
        seen=seen,
        evidence=evidence,
        confirmable=confirmable,
        new_links=new_links,
        whereabouts=whereabouts,
        replacements=replacements,
    )


ROUTES = [page("/{project}/inbox", show)]
