"""The items that readers find in sources, and the plan that says what becomes of each."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitmem.markdown.facts import Fact
from gitmem.store.events import Event


@dataclass(frozen=True)
class Retirement:
    reason: str = ""
    time: str | None = None
    successor: str | None = None  # the `key` of another item from the same source


@dataclass(frozen=True)
class Item:
    """One memory to be."""

    text: str
    line: int | None = None
    kind: str = "note"
    tags: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    when: str = ""
    time: str | None = None
    fact: Fact | None = field(default=None, compare=False)  # where it stands in a note
    # The rest is only known to tools that keep memories.
    id: str | None = None  # what it was called in the gitmem that exported it
    key: str | None = None
    scope: str | None = None
    project: str | None = None
    session: str | None = None
    blobs: dict[str, str] = field(default_factory=dict)  # by path: the versions that it was true of
    retirement: Retirement | None = None


class Skipped(NamedTuple):
    """Something that is left out. It never quotes a secret."""

    source: str
    line: int | None
    reason: str
    text: str = ""
    hint: str | None = None  # only when the whole source could not be read

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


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

    @property
    def new(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.known]

    def as_json(self) -> dict[str, Any]:
        known = sum(entry.known for entry in self.entries)
        return {"sources": self.sources, "memories": self.new, "known": known, "skipped": self.skipped}
