"""Keeps what has not passed review out of a memory. Pure."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from gitmem.core.current_text import as_conflict
from gitmem.core.memory import Conflict
from gitmem.section.entry import Entry, differing_labels, target
from gitmem.store import labels
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import Event, event_id
from gitmem.store.fold import Record, Revision, fold
from gitmem.store.links import Link

LEFT_OUT = "its entry was left out in review"


class Outcome(NamedTuple):
    """What became of a change that `sync` listed, and that never landed."""

    left_out_of: str | None = None  # the series that landed without the memory
    left_out: Sequence[str] = ()  # the edits and retirements that a series landed without
    abandoned: bool = False


def lineage(record: Record, revisions: Collection[Revision]) -> set[str]:
    """The ids of these revisions, of all that they supersede, and of the events that repeat them."""
    found, frontier = set[str](), list(revisions)
    while frontier:
        revision = frontier.pop()
        if revision.id not in found:
            found.add(revision.id)
            older = revision.event.data.get("supersedes", [record.first.id])
            frontier += [record.revisions[id] for id in older if id in record.revisions]
    return {id for id, revision in record.revisions.items() if revision.id in found}


def without_left_out(record: Record, outcome: Outcome) -> Record:
    """A memory that was left out reads as forgotten. The retirement is never stored, but `restore` can name it."""
    if not (outcome.left_out_of or outcome.left_out):
        return record
    events = [event for event in record.events if event.id not in outcome.left_out]
    if outcome.left_out_of:
        id = event_id(f"{outcome.left_out_of} {record.id} left out".encode())
        data = {"revisions": [revision.id for revision in record.live], "reason": LEFT_OUT}
        events.append(record.events[-1]._replace(id=id, type="retire", data=data))
    return fold(events) or record


def as_approved(
    record: Record, entries: Sequence[Entry], ours: Collection[str], guarded: bool
) -> tuple[Record, frozenset[str], tuple[Conflict, ...]]:
    """The record to show, its approved revisions, and other people's changes that await review.

    `ours` are the events written in this clone, which apply at once. Unless `guarded`, all do.
    """
    is_unchanged = len(record.events) == 1
    for entry in entries:
        if guarded and not is_unchanged:
            review = _Review(record, entry, ours)
            if review.approved:
                return review.shown(), frozenset(review.approved), review.proposals()
            continue
        approved = frozenset(revision.id for revision in entry.revisions_in(record))
        if approved:
            record.labels |= entry.labels if is_unchanged else {}
            return record, approved, ()
    return record, frozenset(), ()


def labels_set_by(event: Event) -> set[str]:
    return {"tags" if name == "untag" else name for name in event.data} & labels.LABELS.keys()


def _with_every_revision(record: Record) -> Record:
    """Another clone may have undone the very one that was approved."""
    kept = [event for event in record.events if event.type != "restore"]
    return record if len(kept) == len(record.events) else fold(kept) or record


class _Review:
    def __init__(self, record: Record, entry: Entry, ours: Collection[str]) -> None:
        self._record, self._entry, self._ours = record, entry, ours
        self._whole = _with_every_revision(record)
        said = entry.revisions_in(self._whole)
        standing = [revision for revision in said if revision.id in record.revisions] or said
        self.approved = {revision.id for revision in standing}
        self._reviewed = lineage(self._whole, standing)
        own = [revision for id, revision in record.revisions.items() if id in ours]
        self._accepted = self._reviewed | lineage(record, own)

    def shown(self) -> Record:
        kept = list(filter(self._applies, self._record.events))
        shown = fold(kept) or self._record
        # A clone that lacked the ref may have derived an edit that its author had made already.
        twins = [head for head in shown.heads if head.id in self.approved]
        shown.heads = [head for head in shown.heads if head not in twins[1:]]
        shown.labels = self._record.labels | self._entry.labels
        for event in self._record.events:
            if event.type == "label" and event.id in self._ours:
                shown.labels = labels.apply(shown.labels, self._still_in_force(event))
        return shown

    def proposals(self) -> tuple[Conflict, ...]:
        record = self._record
        edits = [head.event for head in record.heads if head.id not in self._accepted]
        relinks = [r.versions[-1].event for r in record.heads if r.id in self.approved and r.versions]
        waiting = [*edits, *filter(self._changes_links, relinks), *record.retirements]
        found = [_as_proposal(event) for event in waiting if event.id not in self._ours]
        return (*self._label_proposals(), *found)

    def _applies(self, event: Event) -> bool:
        if event.id in self._ours or not EVENT_TYPES[event.type].reviewed:
            return True
        if event.type == "restore":
            undone = (other for other in self._record.events if other.id in event.data["undoes"])
            return not any(map(self._supports_approved, undone))
        if event.type in ("remember", "edit", "confirm"):
            revision = self._whole.revisions.get(event.data.get("revision", event.id))
            return bool(revision and revision.id in self._accepted and not self._changes_links(event))
        return False  # A retirement waits, and labels come from the entry.

    def _supports_approved(self, event: Event) -> bool:
        if event.type == "confirm":
            return event.data["revision"] in self._reviewed and not self._changes_links(event)
        return event.id in self._reviewed

    def _changes_links(self, event: Event) -> bool:
        """Other links would keep an approved text fresh while its own code changes."""
        revision = self._whole.revisions.get(event.data.get("revision", event.id))
        if revision is None or revision.id not in self.approved or event is revision.event:
            return False
        links = event.data.get("links")
        return bool(links) and not self._entry.has_links(map(Link.from_stored, links or ()))

    def _still_in_force(self, event: Event) -> dict[str, Any]:
        """The part of a `label` event that no later one has overruled."""
        now = self._record.labels
        given = labels.apply(now, event.data)
        data = {name: event.data[name] for name in now if name in event.data and given[name] == now[name]}
        data["tags"] = [tag for tag in event.data.get("tags", ()) if tag in now["tags"]]
        data["untag"] = [tag for tag in event.data.get("untag", ()) if tag not in now["tags"]]
        return data

    def _label_proposals(self) -> list[Conflict]:
        """Each label that differs from the entry is proposed by the last event that set it."""
        events = [
            event for event in self._record.events if event.type == "label" and event.id not in self._ours
        ]
        if not events:
            return []
        now, found = self._record.labels, list[Conflict]()
        names = differing_labels(self.shown().labels, now)
        for event in reversed(events):
            values = {name: now[name] for name in names if name in labels_set_by(event)}
            if values:
                found.insert(0, as_conflict(event)._replace(text=spell_labels(values)))
                names = [name for name in names if name not in values]
        return found


def spell_labels(values: dict[str, Any]) -> str:
    return "; ".join(f"{name}: {_spelt(value)}" for name, value in values.items())


def _as_proposal(event: Event) -> Conflict:
    if event.type != "confirm":
        return as_conflict(event)
    links = ", ".join(target(Link.from_stored(link)) for link in event.data["links"])
    return as_conflict(event)._replace(action="relink", text=f"links: {links}")


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (", ".join(value) if isinstance(value, tuple) else str(value or "")) or "none"
