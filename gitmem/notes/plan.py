"""The items that readers find in sources, and the plan that says what becomes of each."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gitmem.core.views import View
from gitmem.markdown.facts import Fact
from gitmem.markdown.note import LeftOut, Note
from gitmem.store.events import Event
from gitmem.store.links import Link


@dataclass(frozen=True)
class Retirement:
    reason: str = ""
    time: str | None = None
    successor: str | None = None  # the `key` of another item from the same source


@dataclass(frozen=True)
class SourceItem:
    """One memory to be."""

    text: str
    line: int | None = None
    kind: str = "note"
    tags: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    labels: dict[str, Any] = field(default_factory=dict)  # the others, which only our own export has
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


class Tie(NamedTuple):
    """The paragraph of a tracked note that a memory is to rest on."""

    path: str
    blob: str | None
    lines: tuple[int, int] | None
    quote: dict[str, Any]


@dataclass(frozen=True)
class PlannedMemory:
    id: str  # the memory's id; the same at every planning
    item: SourceItem
    source: str
    scope: str
    files: tuple[str, ...] = ()
    known: bool = False  # its text is here already
    successor: str | None = None
    events: tuple[Event, ...] = ()  # from a gitmem export: the history that is missing here
    ties: tuple[Tie, ...] = ()
    kept_ties: tuple[Link, ...] = ()  # those of `revises` to notes that were not read
    revises: View | None = None  # an earlier import, which takes this text, these ties and these globs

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
        texts = {"text": item.text, "revises": self.revises and self.revises.memory.text}
        return {"id": self.id, **texts, "scope": self.scope, "state": self.state, **labels, **where}


class Needless(NamedTuple):
    """An earlier import to forget."""

    view: View
    reason: str
    moves_to: str | None = None  # for a private copy: the id of the entry that gives it to the team


@dataclass
class ImportPlan:
    sources: list[str] = field(default_factory=list)
    entries: list[PlannedMemory] = field(default_factory=list)
    skipped: list[LeftOut] = field(default_factory=list)
    needless: list[Needless] = field(default_factory=list)
    gone: list[View] = field(default_factory=list)  # earlier imports that their note no longer has
    notes: dict[str, Note] = field(default_factory=dict)  # the tracked ones, by path

    @property
    def new(self) -> list[PlannedMemory]:
        """The texts to save, as new memories or as revisions."""
        return [entry for entry in self.entries if not entry.known]

    @property
    def retied(self) -> list[PlannedMemory]:
        """Known texts whose ties or globs change."""
        return [entry for entry in self.entries if entry.known and entry.revises]

    def as_json(self) -> dict[str, Any]:
        return {
            "sources": self.sources,
            "memories": self.new,
            "known": sum(entry.known for entry in self.entries),
            "retied": [entry.id for entry in self.retied],
            "forgotten": [each.view.memory.id for each in self.needless],
            "gone": [view.memory.id for view in self.gone],
            "skipped": self.skipped,
        }


def unused_id(id: str, taken: Collection[str]) -> str:
    """The same in every clone."""
    while id in taken:
        id = hashlib.sha256(id.encode()).hexdigest()[:16]
    return id
