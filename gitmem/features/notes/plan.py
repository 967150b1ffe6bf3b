"""What an import would save: one entry for each memory, and what is left out."""

from dataclasses import dataclass, field
from typing import Any

from gitmem.features.notes.items import Item, Skipped
from gitmem.store.events import Event


@dataclass(frozen=True)
class Entry:
    id: str  # the memory's id; the same at every planning
    item: Item
    source: str
    scope: str
    files: tuple[str, ...] = ()
    known: bool = False  # it is here already, so nothing is saved
    successor: str | None = None
    events: tuple[Event, ...] = ()  # from a gitmem export: the history that is missing here

    @property
    def text(self) -> str:
        return self.item.text

    @property
    def place(self) -> str:
        return f"{self.source}:{self.item.line}" if self.item.line else self.source

    @property
    def state(self) -> str:
        return "replaced" if self.successor else "forgotten" if self.item.retirement else "active"

    def as_json(self) -> dict[str, Any]:
        item = self.item
        labels = {"kind": item.kind, "tags": item.tags, "globs": item.globs, "files": self.files}
        where = {"source": self.source, "line": item.line}
        return {"id": self.id, "text": item.text, "scope": self.scope, "state": self.state, **labels, **where}


@dataclass
class ImportPlan:
    sources: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    allow_secret: bool = False

    @property
    def new(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.known]

    def as_json(self) -> dict[str, Any]:
        known = sum(entry.known for entry in self.entries)
        return {"sources": self.sources, "memories": self.new, "known": known, "skipped": self.skipped}
