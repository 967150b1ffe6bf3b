"""How memories stand to each other: typed edges, and chains of replacements."""

from gitmem.core.lookup import find
from gitmem.errors import InputError
from gitmem.features.graph import edges
from gitmem.features.graph import timeline as chains
from gitmem.features.graph.edges import RELATIONS, Edge, Graph
from gitmem.features.graph.timeline import Timeline
from gitmem.memories import Memories, current

__all__ = ["RELATIONS", "Edge", "Graph", "Timeline", "graph", "link", "link_related", "timeline", "unlink"]


def graph(memories: Memories, id: str | None = None, *, depth: int = 1) -> Graph:
    """What lies within `depth` edges of a memory; without one, every edge."""
    with current(memories) as ws:
        return edges.whole(ws) if id is None else edges.around(ws, find(ws, id), depth)


def link(memories: Memories, source: str, relation: str, target: str, *, reason: str | None = None) -> Edge:
    with current(memories) as ws:
        wanted = find(ws, source), edges.clean_relation(relation), find(ws, target)
        return edges.link(ws, [wanted], reason)[0]


def unlink(memories: Memories, a: str, b: str, relation: str | None = None) -> list[Edge]:
    """Remove the edges between two memories, whichever way they point."""
    with current(memories) as ws:
        removed = edges.unlink(ws, find(ws, a), find(ws, b), relation and edges.clean_relation(relation))
    if not removed:
        raise InputError(f"There is no such edge between {a} and {b}", hint=f"See `git mem graph show {a}`.")
    return removed


def link_related(memories: Memories, *ids: str) -> list[Edge]:
    """Add a `relates-to` edge between those of these memories that are close in meaning."""
    with current(memories) as ws:
        return edges.link_related(ws, list(edges.by_id(ws, {id.rpartition("#")[2] for id in ids}).values()))


def timeline(memories: Memories, id: str) -> Timeline:
    with current(memories) as ws:
        return chains.timeline(ws, find(ws, id))
