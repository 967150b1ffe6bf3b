"""How a belief changed: every wording along a chain of replacements, oldest first."""

from typing import NamedTuple

from gitmem.core.current_text import action_of
from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.render.memory import line
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.edges import by_id
from gitmem.util.text import one_line


class TimelineStep(NamedTuple):
    id: str  # of the memory
    action: str  # remember, edit, replace, forget or restore
    time: str
    author: str
    text: str | None
    successor: str | None
    reason: str | None


class Timeline(NamedTuple):
    memories: list[Memory]
    steps: list[TimelineStep]


def timeline(ws: Workspace, id: str) -> Timeline:
    chain = _chain(ws, find(ws, id))
    steps = [
        TimelineStep(
            view.memory.id,
            action_of(event),
            event.since,
            event.origin.author,
            event.data.get("text"),
            event.data.get("successor"),
            event.data.get("reason"),
        )
        for view in chain
        for event in view.record.events
        if event.type in ("edit", "retire", "restore") or event is view.record.first
    ]
    return Timeline(
        sorted((view.memory for view in chain), key=lambda memory: memory.created),
        sorted(steps, key=lambda step: (step.time, step.action != "remember")),
    )


def _chain(ws: Workspace, start: View) -> list[View]:
    """All that it replaced or was replaced by, at any remove."""
    chain = frontier = {start.record.id: start}
    while frontier:
        terms = [("successor", list(frontier))]
        older = queries.select(ws.cache, collection=None, scopes=[start.scope], retired=True, terms=terms)
        newer = {e.data.get("successor", "") for view in frontier.values() for e in view.record.retirements}
        near = {view.record.id: view for view in views(ws, older)} | by_id(ws, newer - {""})
        frontier = {id: view for id, view in near.items() if id not in chain}
        chain = chain | frontier
    return list(chain.values())


def as_text(found: Timeline) -> str:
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
        remarks = [one_line(each, 100) for each in (step.author.partition(" <")[0], step.reason) if each]
        rows.append(f"{step.time[:10]} [{short[step.id]}] {said} ({'; '.join(remarks)})")
    held = [f"Now: {line(memory)}" for memory in found.memories if memory.state == "active"]
    return "\n".join(rows + (held or ["Now: none of these is held."]))
