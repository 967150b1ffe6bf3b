"""Folds one memory's events into a record. Pure: no git, disk or wall time."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from gitmem.store import labels
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import Event
from gitmem.store.links import Link


class Version(NamedTuple):
    """The links of a text as someone once saw them."""

    links: tuple[Link, ...]
    event: Event


class Revision(NamedTuple):
    """One wording of a memory. It holds wherever any of its versions does."""

    id: str
    text: str
    details: dict[str, Any]
    versions: list[Version]  # oldest first; empty when it has no links
    event: Event

    def add_version(self, event: Event) -> None:
        if event.data.get("links"):
            self.versions.append(Version(tuple(map(Link.from_stored, event.data["links"])), event))

    def is_repeated_by(self, event: Event) -> bool:
        """An adopted line is its original, and the same edit made twice is one revision."""
        if event.data["text"] != self.text:
            return False
        if event.type == "remember":
            return True
        same_details = event.data.get("details", {}) == self.details
        return bool(same_details and event.data.get("supersedes") == self.event.data.get("supersedes"))


class Record:
    """All that a memory's events say, before any checkout is considered."""

    def __init__(self, events: list[Event], first: Event) -> None:
        self.id = first.memory
        self.collection = first.collection
        self.first = first
        self.events = events
        self.revisions: dict[str, Revision] = {}  # by event id; a repeated one stands under each
        self.heads: list[Revision] = []  # not superseded; several are a conflict
        self.fallbacks: list[Revision] = []  # superseded only where the code has changed
        self.retirements: list[Event] = []  # not undone
        self.labels: dict[str, Any] = dict(labels.UNSET)
        self.edges: list[tuple[str, str]] = []  # relation, target

    @property
    def kind(self) -> str:
        return str(self.labels["kind"])

    @property
    def tags(self) -> list[str]:
        return list(self.labels["tags"])

    @property
    def globs(self) -> list[str]:
        return list(self.labels["globs"])

    @property
    def key(self) -> str | None:
        return self.labels["key"] or None

    @property
    def pinned(self) -> bool:
        return bool(self.labels["pinned"])

    @property
    def when(self) -> str | None:
        return self.labels["when"] or None

    @property
    def live(self) -> list[Revision]:
        """The revisions that some checkout may show."""
        return self.fallbacks + self.heads

    def retired_by(self, revision: Revision) -> list[Event]:
        """A retirement covers only the revisions that its writer saw."""
        return [
            event
            for event in self.retirements
            if any(self.revisions.get(id) is revision for id in event.data["revisions"])
        ]

    def superseded_by(self, revision: Revision) -> set[str]:
        """The ids of the revisions that this one was written over."""
        # A line adopted with other words than its original was edited on the way.
        named = revision.event.data.get("supersedes", [] if revision.event is self.first else [self.first.id])
        return {self.revisions[id].id for id in named if id in self.revisions}

    def annotations(self, name: str) -> list[Event]:
        """The annotations of this name that no other supersedes, oldest first."""
        named = [event for event in self.events if event.type == "annotate" and event.data["name"] == name]
        superseded = {id for event in named for id in event.data.get("supersedes", ())}
        return [event for event in named if event.id not in superseded]

    def add_revision(self, event: Event) -> None:
        revision = next((known for known in self.revisions.values() if known.is_repeated_by(event)), None)
        if revision is None:
            revision = Revision(event.id, event.data["text"], event.data.get("details", {}), [], event)
        self.revisions[event.id] = revision
        revision.add_version(event)


def fold(events: Iterable[Event]) -> Record | None:
    """The same record whatever order the events arrived in; None until the first `remember` has."""
    ordered = list({event.id: event for event in events}.values())
    if len(ordered) == 1 and ordered[0].type == "remember":
        return _as_saved(ordered[0])
    # Machines disagree about the time, so order by logical clock.
    ordered.sort(key=lambda event: (event.clock, event.id))
    births = [event for event in ordered if event.type == "remember"]
    if not births:
        return None
    # An original comes before a copy that was adopted from a review file.
    record = Record(ordered, min(births, key=lambda event: event.derived is not None))
    for event in sorted(_not_undone(ordered), key=lambda event: _turn(record, event)):
        if event.type in _EFFECTS:
            _EFFECTS[event.type](record, event)
    _find_heads(record)
    return record


def _as_saved(event: Event) -> Record:
    """Most memories never change, and a new clone folds each of them several times."""
    record = Record([event], event)
    _remember(record, event)
    record.heads = [record.revisions[event.id]]
    return record


def applies_everywhere(change: Event) -> bool:
    """Whether an edit or a retirement applies whatever a checkout's code says."""
    return not (change.data.get("conditional") or change.data.get("waits"))


def _not_undone(events: list[Event]) -> list[Event]:
    undone = {id for event in events if event.type == "restore" for id in event.data["undoes"]}
    return [event for event in events if event.id not in undone or not EVENT_TYPES[event.type].undoable]


def _turn(record: Record, event: Event) -> int:
    """Revisions fold first, since other events name them. An adopted copy may repeat an edit, so it follows."""
    if event is record.first:
        return 0
    if event.type == "edit":
        return 1
    if event.type == "remember":
        return 2 if event.derived is None else 3
    return 4


def _find_heads(record: Record) -> None:
    distinct = [revision for id, revision in record.revisions.items() if id == revision.id]
    superseded, superseded_everywhere = set[str](), set[str]()
    for revision in distinct:
        older = record.superseded_by(revision)
        superseded |= older
        if applies_everywhere(revision.event):
            superseded_everywhere |= older
    record.heads = [revision for revision in distinct if revision.id not in superseded] or distinct[-1:]
    still_shown = superseded - superseded_everywhere - {record.heads[0].id}
    record.fallbacks = [revision for revision in distinct if revision.id in still_shown]


def _remember(record: Record, event: Event) -> None:
    record.add_revision(event)
    if event is record.first:
        _label(record, event)


def _confirm(record: Record, event: Event) -> None:
    if event.data["revision"] in record.revisions:
        record.revisions[event.data["revision"]].add_version(event)


def _retire(record: Record, event: Event) -> None:
    record.retirements.append(event)


def _label(record: Record, event: Event) -> None:
    record.labels = labels.apply(record.labels, event.data)


def _relate(record: Record, event: Event) -> None:
    _unrelate(record, event)
    record.edges.append((event.data["relation"], event.data["target"]))


def _unrelate(record: Record, event: Event) -> None:
    record.edges = [edge for edge in record.edges if edge != (event.data["relation"], event.data["target"])]


# The other types are only read from a record's events.
_EFFECTS: dict[str, Callable[[Record, Event], None]] = {
    "remember": _remember,
    "edit": Record.add_revision,
    "confirm": _confirm,
    "retire": _retire,
    "label": _label,
    "relate": _relate,
    "unrelate": _unrelate,
}
