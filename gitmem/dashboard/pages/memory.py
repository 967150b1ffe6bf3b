"""All that is known about one memory."""

from typing import NamedTuple

from starlette.responses import Response

from gitmem import Memory
from gitmem.dashboard.pages.archive import source_url
from gitmem.dashboard.panels import panels
from gitmem.dashboard.undoing import stamps
from gitmem.dashboard.visits import Visit, page
from gitmem.features.graph.edges import Edge, graph
from gitmem.features.graph.timeline import timeline
from gitmem.memories import current
from gitmem.render.story import did

_LINES = 1000


class Neighbour(NamedTuple):
    memory: Memory
    relation: str


def show(visit: Visit) -> Response:
    memories, head = visit.memories, visit.glance.head
    story = memories.explain(visit.request.path_params["id"])
    memory = story.memory
    seen = stamps(memories, [memory])
    with current(memories) as ws:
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
        evidence=panels(memories, memory.id, memory.text, (seen[memory.id], head), _LINES),
        chain=chain,
        inward=[Neighbour(known[edge.source], edge.relation) for edge in edges if edge.target == memory.id],
        outward=[Neighbour(known[edge.target], edge.relation) for edge in edges if edge.source == memory.id],
        source_url=source_url,
        did=did,
    )


ROUTES = [page("/{project}/memory/{id}", show)]
