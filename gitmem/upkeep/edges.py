"""Typed edges between memories. An edge is an event on its source, so it travels with that memory."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.render.memory import line
from gitmem.core.scopes import GUEST
from gitmem.core.views import View, views
from gitmem.core.vocabulary import one_of
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.store.cache import queries
from gitmem.util.errors import InputError
from gitmem.util.text import title

RELATIONS = ("relates-to", "depends-on", "supports", "contradicts", "derived-from")
_MUTUAL = ("relates-to", "contradicts")
_LINKED_ABOVE = 0.55
_BACKWARDS = {"depends-on": "needed by", "supports": "supported by", "derived-from": "source of"}
_DEEPEST_INDENT = 20
# The rows under a memory, each with the id that it opens, if any.
_Branches = dict[str, list[tuple[str, str]]]


class Edge(NamedTuple):
    source: str
    relation: str
    target: str

    def __str__(self) -> str:
        return f"[{self.source[:-8]}] {self.relation.replace('-', ' ')} [{self.target[:-8]}]"


class Graph(NamedTuple):
    memories: list[Memory]  # nearest first
    edges: list[Edge]


def may_name(holder: View, named: View) -> bool:
    """Whether an event on `holder` can name the other without its id reaching people who cannot see it."""
    if holder.scope.startswith(GUEST):
        return False
    return holder.scope in (named.scope, "private") or named.scope == "team" or named.scope.startswith(GUEST)


def narrowest_scope(sources: Iterable[View]) -> str:
    """Where something derived from these belongs: it reaches nobody whom one of them does not."""
    scopes = {view.scope for view in sources}
    return scopes.pop() if scopes in ({"team"}, {"user"}) else "private"


def graph(ws: Workspace, id: str | None = None, *, depth: int = 1) -> Graph:
    """What lies within `depth` edges of a memory; without one, every edge."""
    return _whole(ws) if id is None else _around(ws, find(ws, id), depth)


def link(ws: Workspace, source: str, relation: str, target: str, *, reason: str | None = None) -> Edge:
    return add(ws, [(find(ws, source), one_of(relation, RELATIONS, "relation"), find(ws, target))], reason)[0]


def unlink(ws: Workspace, a: str, b: str, relation: str | None = None) -> list[Edge]:
    removed = remove(ws, find(ws, a), find(ws, b), relation and one_of(relation, RELATIONS, "relation"))
    if not removed:
        raise InputError(f"There is no such edge between {a} and {b}", hint=f"See `git mem graph show {a}`.")
    return removed


def add(ws: Workspace, wanted: Sequence[tuple[View, str, View]], reason: str | None = None) -> list[Edge]:
    """An edge that exists is left alone."""
    placed = [_placed(*edge) for edge in wanted]
    ends = [(source, relation, target.record.id) for source, relation, target in placed]
    write(
        ws,
        "relate",
        [(view, name, id) for view, name, id in ends if (name, id) not in view.record.edges],
        reason,
    )
    return [Edge(source.memory.id, relation, target.memory.id) for source, relation, target in placed]


def remove(ws: Workspace, a: View, b: View, relation: str | None = None) -> list[Edge]:
    """Remove the edges between two memories, whichever way they point."""
    found = [
        (source, name, target)
        for source, target in ((a, b), (b, a))
        for name, id in source.record.edges
        if id == target.record.id and relation in (None, name)
    ]
    write(ws, "unrelate", [(source, name, target.record.id) for source, name, target in found])
    return [Edge(source.memory.id, name, target.memory.id) for source, name, target in found]


def write(ws: Workspace, type: str, edges: list[tuple[View, str, str]], reason: str | None = None) -> None:
    """An event for each source, relation and target's bare id, in one commit for each store."""
    for scope in {source.scope for source, _, _ in edges}:
        with writing(ws, scope) as writer:
            for source, relation, target in edges:
                if source.scope == scope:
                    writer.add(
                        type, source.record, {"relation": relation, "target": target, "reason": reason}
                    )


def link_related(ws: Workspace, ids: Iterable[str]) -> list[Edge]:
    """Tie each of these memories to those among them that are closest in meaning."""
    from gitmem.core.close_pairs import close_numbers, holding

    batch = by_id(ws, {id.rpartition("#")[2] for id in ids}).values()
    pairs = holding(ws, close_numbers(ws, [view.number for view in batch], _LINKED_ABOVE))
    return add(ws, [(pair.newer, "relates-to", pair.older) for pair in pairs])


def with_edges(ws: Workspace) -> list[View]:
    """Every memory that an edge starts from."""
    return views(ws, queries.having(ws.cache, "edge"))


def by_id(ws: Workspace, ids: Collection[str]) -> dict[str, View]:
    """By bare id. The user's own copy comes before a guest's."""
    rows = (row for id in ids for row in queries.starting_with(ws.cache, id))
    numbers = [
        row[0] for row in sorted(rows, key=lambda row: (not row[1].startswith(GUEST), row[1] == "team"))
    ]
    return {view.record.id: view for view in views(ws, numbers)}


def pointing_at(ws: Workspace, ids: Collection[str]) -> list[View]:
    return views(ws, queries.having(ws.cache, "edge", ids))


def _around(ws: Workspace, start: View, depth: int) -> Graph:
    """Edges are followed whichever way they point."""
    if depth < 0:
        raise InputError(f"The depth {depth} is negative.", hint="1 gives a memory's neighbours.")
    reached = frontier = {start.record.id: start}
    while frontier and depth:
        near = {view.record.id: view for view in pointing_at(ws, frontier)}
        near |= by_id(ws, {id for view in frontier.values() for _, id in view.record.edges} - reached.keys())
        frontier = {id: view for id, view in near.items() if id not in reached}
        reached, depth = reached | frontier, depth - 1
    return _graph(reached)


def _whole(ws: Workspace) -> Graph:
    sources = {view.record.id: view for view in with_edges(ws)}
    targets = {id for view in sources.values() for _, id in view.record.edges}
    return _graph(sources | by_id(ws, targets - sources.keys()))


def _graph(reached: dict[str, View]) -> Graph:
    edges = [
        Edge(view.memory.id, relation, reached[target].memory.id)
        for view in reached.values()
        for relation, target in view.record.edges
        if target in reached
    ]
    return Graph([view.memory for view in reached.values()], edges)


def _placed(source: View, relation: str, target: View) -> tuple[View, str, View]:
    if source.record.id == target.record.id:
        raise InputError("A memory cannot be linked to itself.", hint="Name two different memories.")
    if relation in _MUTUAL and (
        (relation, source.record.id) in target.record.edges or not may_name(source, target)
    ):
        source, target = target, source
    if not may_name(source, target):
        raise InputError(
            f"{source.memory.short_id} ({source.memory.scope}) cannot point at {target.memory.short_id} "
            f"({target.memory.scope}), which its other readers cannot see.",
            hint="Link them the other way round, or move both into one scope.",
        )
    return source, relation, target


def tree(graph: Graph) -> str:
    """Each edge once. A memory is spelled out where it is nearest to the root, and named by id elsewhere."""
    if not graph.memories:
        return "No edges yet. Add one: git mem graph link ID relates-to ID"
    near: dict[str, list[tuple[Edge, str, Memory]]] = {memory.id: [] for memory in graph.memories}
    memories = {memory.id: memory for memory in graph.memories}
    for found in graph.edges:
        words = found.relation.replace("-", " ")
        near[found.source].append((found, words, memories[found.target]))
        near[found.target].append((found, _BACKWARDS.get(found.relation, words), memories[found.source]))
    rows: list[str] = []
    below: _Branches = {}
    for root in graph.memories:
        if root.id not in below:
            below |= _branches(root.id, near)
            rows += _outline(root, below)
    return "\n".join(rows)


def _branches(root: str, near: dict[str, list[tuple[Edge, str, Memory]]]) -> _Branches:
    """Breadth first, so that each memory hangs as near to the root as it can."""
    below: _Branches = {root: []}
    queue, drawn = [root], set()
    for id in queue:
        for found, words, other in near[id]:
            if found in drawn:
                continue
            drawn.add(found)
            if other.id in below:
                below[id].append((f"{words} [{other.short_id}]", ""))
            else:
                below[id].append((f"{words} {line(other)}", other.id))
                below[other.id] = []
                queue.append(other.id)
    return below


def _outline(root: Memory, below: _Branches) -> Iterator[str]:
    stack = [(0, line(root), root.id)]
    while stack:
        depth, row, opened = stack.pop()
        yield "  " * min(depth, _DEEPEST_INDENT) + row
        stack += [(depth + 1, *child) for child in reversed(below.get(opened, []))]


def mermaid(graph: Graph) -> str:
    names = {memory.id: f"m{place}" for place, memory in enumerate(graph.memories)}
    rows = [f'{names[m.id]}["{_entities(f"{m.short_id} {title(m.text, 60)}")}"]' for m in graph.memories]
    rows += [f'{names[a]} -->|"{relation.replace("-", " ")}"| {names[b]}' for a, relation, b in graph.edges]
    return "\n  ".join(["flowchart LR", *rows])


def _entities(text: str) -> str:
    """Mermaid reads quotes, tags, backticks and `%%` in a label."""
    return re.sub(r"[^\w .,]", lambda found: f"#{ord(found[0])};", text)
