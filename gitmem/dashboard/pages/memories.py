"""The inbox, the search through every memory, and all that is known about one."""

from typing import NamedTuple

from starlette.responses import Response

from gitmem.core.indexing import fill_in_background
from gitmem.core.memory import Memory
from gitmem.core.render.story import details, did
from gitmem.core.stamps import stamp, successors
from gitmem.dashboard.memory_index import FACETS, browse
from gitmem.dashboard.pages.collections import source_url
from gitmem.dashboard.panels import offers_confirm, panels
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current
from gitmem.upkeep.edges import Edge, graph
from gitmem.upkeep.inbox.queue import proposed_links
from gitmem.upkeep.inbox.replies import whereabouts
from gitmem.upkeep.timeline import timeline

_CARDS_ON_A_PAGE = 20
_LINES_ON_A_CARD = 90
_RESULTS_ON_A_PAGE = 30
_LINES_OF_ONE_MEMORY = 1000


def show_inbox(visit: Visit) -> Response:
    inbox = visit.state.inbox
    only = visit.text("show") if visit.text("show") in inbox.queues else ""
    paging = visit.paging(_CARDS_ON_A_PAGE).within(inbox.total(only))
    cards = inbox.page(only, paging.part)
    shown = [memory for card in cards for memory in card.memories]
    outdated = [memory for memory in shown if memory.freshness in ("stale", "touched")]
    with current(visit.memories) as ws:
        seen = {memory.id: stamp(ws, memory) for memory in shown}
        evidence = {memory.id: panels(ws, memory, seen[memory.id], _LINES_ON_A_CARD) for memory in outdated}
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


def show_browse(visit: Visit) -> Response:
    filters = {field: visit.text(field) for field in (*FACETS, "file") if visit.text(field)}
    query, asked = visit.text("q"), visit.paging(_RESULTS_ON_A_PAGE)
    found = browse(visit.memories, visit.state.memory_index, query, filters, asked.part)
    paging = asked.within(found.total)
    if paging != asked:
        found = browse(visit.memories, visit.state.memory_index, query, filters, paging.part)
    if query:
        with current(visit.memories) as ws:
            fill_in_background(ws)
    return visit.render("browse.html", found=found, filters=filters, query=query, paging=paging)


class Neighbour(NamedTuple):
    memory: Memory
    relation: str


def show_memory(visit: Visit) -> Response:
    story = visit.memories.explain(visit.request.path_params["id"])
    memory = story.memory
    with current(visit.memories) as ws:
        seen = {memory.id: stamp(ws, memory)}
        evidence = panels(ws, memory, seen[memory.id], _LINES_OF_ONE_MEMORY)
        confirmable = offers_confirm(ws, memory, evidence)
        chain, around = timeline(ws, memory.id).memories, graph(ws, memory.id)
    known = {other.id: other for other in (*chain, *around.memories)}
    edges = [
        *around.edges,
        *(Edge(other.successor, "replaces", other.id) for other in chain if other.successor in known),
    ]
    return visit.render(
        "memory.html",
        memory=memory,
        history=story.history,
        seen=seen,
        evidence=evidence,
        confirmable=confirmable,
        queue=_queue_holding(visit, memory),
        chain=chain,
        inward=[Neighbour(known[edge.source], edge.relation) for edge in edges if edge.target == memory.id],
        outward=[Neighbour(known[edge.target], edge.relation) for edge in edges if edge.source == memory.id],
        source_url=source_url,
        did=did,
        details=details,
        deliveries=story.deliveries,
    )


def _queue_holding(visit: Visit, memory: Memory) -> str | None:
    cards = (card for queue in visit.state.inbox.queues.values() for card in queue)
    return next(
        (card.queue for card in cards if card.kind == "unmerged" and card.memories[0].id == memory.id), None
    )


ROUTES = [
    page("/{project}/inbox", show_inbox),
    page("/{project}/browse", show_browse),
    page("/{project}/memory/{id}", show_memory),
]
