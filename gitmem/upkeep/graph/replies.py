"""A graph as a tree or as Mermaid, and a timeline as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.core.render.memory import line
from gitmem.util.text import one_line, title

if TYPE_CHECKING:
    from gitmem.core.memory import Memory
    from gitmem.upkeep.graph.edges import Edge, Graph
    from gitmem.upkeep.graph.timeline import Timeline

_BACKWARDS = {"depends-on": "needed by", "supports": "supported by", "derived-from": "source of"}
_DEEPEST_INDENT = 20
_Branches = dict[
    str, list[tuple[str, str]]
]  # the rows under a memory, each with the id that it opens, if any


def edge(found: Edge) -> str:
    return f"[{found.source[:-8]}] {found.relation.replace('-', ' ')} [{found.target[:-8]}]"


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


def timeline(found: Timeline) -> str:
    short = {memory.id: memory.short_id for memory in found.memories}
    rows = []
    for step in found.steps:
        text = one_line(step.text or "", 300)
        said = {
            "remember": text,
            "edit": f"edited: {text}",
            "replace": f"replaced by {(step.successor or '')[:8]}",
            "forget": "forgotten",
            "restore": "restored",
        }[step.action]
        notes = [one_line(note, 100) for note in (step.author.partition(" <")[0], step.reason) if note]
        rows.append(f"{step.time[:10]} [{short[step.id]}] {said} ({'; '.join(notes)})")
    held = [f"Now: {line(memory)}" for memory in found.memories if memory.state == "active"]
    return "\n".join(rows + (held or ["Now: none of these is held."]))


def _entities(text: str) -> str:
    """Mermaid reads quotes, tags, backticks and `%%` in a label."""
    return re.sub(r"[^\w .,]", lambda found: f"#{ord(found[0])};", text)
