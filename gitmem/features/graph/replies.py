"""A graph as a tree or as Mermaid, and a timeline as text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitmem.render.memory import line
from gitmem.text import one_line, title

if TYPE_CHECKING:
    from gitmem.features.graph.edges import Edge, Graph
    from gitmem.features.graph.timeline import Timeline

_BACKWARDS = {"depends-on": "needed by", "supports": "supported by", "derived-from": "source of"}
_DEEPEST_INDENT = 20


def edge(found: Edge) -> str:
    return f"[{found.source[:-8]}] {found.relation.replace('-', ' ')} [{found.target[:-8]}]"


def tree(graph: Graph) -> str:
    """Each edge once. A memory is spelled out where it is nearest to the root, and named by id elsewhere."""
    if not graph.memories:
        return "No edges yet. Add one: git mem graph link ID relates-to ID"
    memories = {memory.id: memory for memory in graph.memories}
    near: dict[str, list[tuple[Edge, str, str]]] = {id: [] for id in memories}
    for found in graph.edges:
        words = found.relation.replace("-", " ")
        near[found.source].append((found, words, found.target))
        near[found.target].append((found, _BACKWARDS.get(found.relation, words), found.source))
    rows: list[str] = []
    seen: set[str] = set()
    drawn: set[Edge] = set()
    for root in memories:
        if root in seen:
            continue
        seen.add(root)
        queue, below = [root], dict[str, list[tuple[str, str | None]]]()
        for id in queue:
            for found, words, other in near[id]:
                if found not in drawn:
                    drawn.add(found)
                    new = other not in seen
                    shown = line(memories[other]) if new else f"[{memories[other].short_id}]"
                    below.setdefault(id, []).append((f"{words} {shown}", other if new else None))
                    queue += [other] * new
                    seen.add(other)
        stack: list[tuple[int, str, str | None]] = [(0, line(memories[root]), root)]
        while stack:
            depth, row, opened = stack.pop()
            rows.append("  " * min(depth, _DEEPEST_INDENT) + row)
            stack += [(depth + 1, *child) for child in reversed(below.get(opened or "", []))]
    return "\n".join(rows)


def mermaid(graph: Graph) -> str:
    names = {memory.id: f"m{place}" for place, memory in enumerate(graph.memories)}
    rows = [f'{names[m.id]}["{_entities(f"{m.short_id} {title(m.text, 60)}")}"]' for m in graph.memories]
    rows += [f'{names[a]} -->|"{relation.replace("-", " ")}"| {names[b]}' for a, relation, b in graph.edges]
    return "\n  ".join(["flowchart LR", *rows])


def timeline(found: Timeline) -> str:
    short = {memory.id: memory.short_id for memory in found.memories}
    rows = []
    for step in found.steps:
        said = {
            "remember": one_line(step.text or "", 300),
            "edit": f"edited: {one_line(step.text or '', 300)}",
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
