"""A memory's whole story."""

from typing import Any, NamedTuple

from gitmem.core import arrivals
from gitmem.core.current_text import action_of
from gitmem.core.memory import Memory
from gitmem.core.views import View, qualifier
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.store.fold import applies_everywhere
from gitmem.store.links import Link

_TOLD_APART = (
    "text",
    "links",
    "reason",
    "conditional",
    "waits",
    "supersedes",
    "revision",
    "revisions",
    "undoes",
)


class PastChange(NamedTuple):
    id: str
    action: str
    time: str  # since when it holds
    recorded: str
    author: str
    tool: str
    session: str | None
    branch: str | None
    head: str | None
    text: str | None
    links: tuple[Link, ...]
    reason: str | None
    conditional: bool  # it applies only where the code has changed
    details: dict[str, Any]


class Prospect(NamedTuple):
    """Whether a memory would reach an agent with some prompt, file or error."""

    arrives: bool
    reason: str


class Story(NamedTuple):
    memory: Memory
    replaces: list[str]
    history: list[PastChange]
    deliveries: list[arrivals.Arrival]  # the last ones in this clone, newest first
    delivery: Prospect | None = None  # if the caller asked


def story(ws: Workspace, view: View) -> Story:
    terms = [("successor", [view.record.id])]
    numbers = queries.select(ws.cache, collection=None, scopes=[view.scope], retired=True, terms=terms)
    before = qualifier(view.scope, view.record.collection)
    replaces = [before + stored.record.id for stored in queries.load(ws.cache, numbers)]
    retirements = {event.id for event in view.record.events if event.type == "retire"}
    history = [_change(event, retirements) for event in view.record.events]
    return Story(view.memory, replaces, history, arrivals.of_memory(ws.local, view.memory.id))


def _change(event: Event, retirements: set[str]) -> PastChange:
    data, origin = event.data, event.origin
    return PastChange(
        event.id,
        "undo" if event.type == "restore" and retirements.isdisjoint(data["undoes"]) else action_of(event),
        event.since,
        event.recorded,
        origin.author,
        origin.tool,
        origin.session,
        origin.branch,
        origin.head,
        data.get("text"),
        tuple(map(Link.from_stored, data.get("links", ()))),
        data.get("reason"),
        not applies_everywhere(event),
        {name: value for name, value in data.items() if name not in _TOLD_APART},
    )
