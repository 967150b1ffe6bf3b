"""All that is known about one memory."""

from typing import NamedTuple

from starlette.responses import Response

from gitmem import Memory
from gitmem.core.render.story import details, did
from gitmem.core.stamps import stamp
from gitmem.dashboard.pages.archive import source_url
from gitmem.dashboard.panels import offers_confirm, panels
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current
from gitmem.upkeep.edges import Edge, graph
from gitmem.upkeep.timeline import timeline

_LINES = 1000


class Neighbour(NamedTuple):
    memory: Memory
    relation: str


def show(visit: Visit) -> Response:
    story = visit.memories.explain(visit.request.path_params["id"])
    memory = story.memory
    with current(visit.memories) as ws:
        seen = {memory.id: stamp(ws, memory)}
        evidence = panels(ws, memory, seen[memory.id], _LINES)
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


ROUTES = [page("/{project}/memory/{id}", show)]
