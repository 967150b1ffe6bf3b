"""How a memory's file and its events bear on each other. Pure."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from gitmem.core.current_text import as_conflict
from gitmem.core.memory import Conflict
from gitmem.review.memory_file import TRAILERS, MemoryFile, differing_labels, file_for, said_by, target
from gitmem.store import labels
from gitmem.store.events import Event
from gitmem.store.fold import Record, Revision, fold
from gitmem.store.links import Link


def after_changes(file: MemoryFile | None, record: Record, events: Iterable[Event]) -> MemoryFile | None:
    """The file that a memory has once these events are written into `file`. One that was undone does nothing."""
    last = file
    for event in not_undone(record, events):
        if event.id in record.revisions:
            file = _reworded(file, last, record, record.revisions[event.id])
        elif event.type == "retire":
            file = None
        elif file and event.type == "confirm":
            file = _relinked(file, record, event)
        elif file and event.type == "label":
            changed = {name: value for name, value in event.data.items() if name in (*TRAILERS, "untag")}
            file = file._replace(labels=labels.apply(file.labels, changed))
        elif file and event.type == "restore":
            file = _unlabelled(file, record, event)
        last = file or last
    return file


def as_filed(record: Record, said: Revision, file: MemoryFile, earlier: Sequence[MemoryFile]) -> Record:
    """The record with only what its file says. A wording of an `earlier` file stays where it still holds."""
    kept = lineage(record, [said])
    before = [revision for revision in (said_by(one, record) for one in earlier) if revision]
    shown = fold(event for event in record.events if _supports(event, kept, [file, *earlier])) or record
    shown.heads = [shown.revisions[said.id]]
    shown.fallbacks = [r for r in shown.fallbacks if r.id in {old.id for old in before} - {said.id}]
    shown.labels = record.labels | file.labels
    shown.events = record.events  # History and clocks take in everything.
    return shown


def as_deleted(record: Record, said: Revision, file: MemoryFile, own: Sequence[Event]) -> Record | None:
    """For a memory that lost this file; None unless it was retired. That may apply only where its code changed."""
    retirements = record.retired_by(said)
    if not retirements:
        return None
    shown = as_filed(record, said, file, ())
    shown.retirements = [event for event in retirements if event in own] or retirements
    return shown


def with_every_revision(record: Record) -> Record:
    """Anyone can undo on the ref the very wording that a file has."""
    whole = fold(event for event in record.events if event.type != "restore") or record
    whole.events, whole.retirements = record.events, record.retirements
    return whole


def is_said(file: MemoryFile, record: Record | None) -> bool:
    return record is not None and bool(said_by(file, record) or said_by(file, with_every_revision(record)))


def not_undone(record: Record, events: Iterable[Event]) -> list[Event]:
    undone = {id for event in record.events if event.type == "restore" for id in event.data["undoes"]}
    return [event for event in events if event.id not in undone]


def proposals(record: Record, files: Sequence[MemoryFile], applied: Collection[str]) -> tuple[Conflict, ...]:
    """The changes that none of these files has. What was derived from a file is past, and no proposal."""
    said = [revision for revision in record.revisions.values() if any(file.says(revision) for file in files)]
    known = lineage(record, said)
    edits = [head.event for head in record.heads if head.id not in known]
    versions = [head.versions[-1] for head in record.heads if head.id in known and head.versions]
    relinks = [v.event for v in versions if v.event.type == "confirm" and not _is_linked(v.event, files)]
    changes = [event for event in (*edits, *relinks, *record.retirements) if event.id not in applied]
    found = [_as_proposal(event) for event in changes if not event.derived]
    return (*_label_proposals(record, files), *found)


def lineage(record: Record, revisions: Collection[Revision]) -> set[str]:
    """The ids of these revisions, of all that they supersede, and of the events that repeat them."""
    found, frontier = set[str](), list(revisions)
    while frontier:
        revision = frontier.pop()
        if revision.id not in found:
            found.add(revision.id)
            frontier += [record.revisions[id] for id in record.superseded_by(revision)]
    return {id for id, revision in record.revisions.items() if revision.id in found}


def labels_set_by(event: Event) -> set[str]:
    return {"tags" if name == "untag" else name for name in event.data} & labels.LABELS.keys()


def label_data(record: Record, wanted: dict[str, Any]) -> dict[str, Any]:
    """The data of the `label` event that gives a memory just these values."""
    given = {name: "" if value is None else value for name, value in wanted.items()}
    if "tags" in wanted:
        given["untag"] = [tag for tag in record.tags if tag not in wanted["tags"]]
    return labels.changes(record.labels, given)


def spell_labels(values: dict[str, Any]) -> str:
    return "; ".join(f"{name}: {_spelt(value)}" for name, value in values.items())


def _reworded(file: MemoryFile | None, last: MemoryFile | None, record: Record, new: Revision) -> MemoryFile:
    """`last` is the file as it was before a retirement took it away."""
    said = said_by(file, record)
    if file and said and new.id in lineage(record, [said]):
        return file
    wanted = file_for(record, new)
    return wanted._replace(path=last.path, labels=last.labels) if last else wanted


def _relinked(file: MemoryFile, record: Record, confirmation: Event) -> MemoryFile:
    revision = record.revisions.get(confirmation.data["revision"])
    if revision is None or not file.has_text(revision.text) or _is_linked(confirmation, [file]):
        return file
    return file.linking(map(Link.from_stored, confirmation.data["links"]))


def _unlabelled(file: MemoryFile, record: Record, restore: Event) -> MemoryFile:
    """The labels that it undoes are as they were before."""
    undone = [
        event for event in record.events if event.type == "label" and event.id in restore.data["undoes"]
    ]
    then = fold(event for event in record.events if event.clock <= restore.clock) or record
    names = TRAILERS.keys() & set().union(*map(labels_set_by, undone))
    return file._replace(labels=file.labels | {name: then.labels[name] for name in names})


def _supports(event: Event, kept: Collection[str], files: Sequence[MemoryFile]) -> bool:
    """Other links would keep a text fresh while its own code changes, so they need a file too."""
    if event.type in ("remember", "edit"):
        return event.id in kept
    if event.type == "confirm":
        return event.data["revision"] in kept and _is_linked(event, files)
    if event.type == "restore":
        return not any(id in kept for id in event.data["undoes"])
    return event.type != "retire"


def _is_linked(event: Event, files: Sequence[MemoryFile]) -> bool:
    return any(file.has_links(map(Link.from_stored, event.data["links"])) for file in files)


def _label_proposals(record: Record, files: Sequence[MemoryFile]) -> list[Conflict]:
    """Each label that differs from the files is proposed by the last event that set it."""
    names = set(TRAILERS).intersection(*(differing_labels(file.labels, record.labels) for file in files))
    found: list[Conflict] = []
    for event in (event for event in not_undone(record, record.events[::-1]) if event.type == "label"):
        values = {name: record.labels[name] for name in TRAILERS if name in names & labels_set_by(event)}
        names -= values.keys()
        if values and not event.derived:
            found.insert(0, as_conflict(event)._replace(text=spell_labels(values)))
    return found


def _as_proposal(event: Event) -> Conflict:
    if event.type != "confirm":
        return as_conflict(event)
    links = ", ".join(target(Link.from_stored(link)) for link in event.data["links"])
    return as_conflict(event)._replace(action="relink", text=f"links: {links}")


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (", ".join(value) if isinstance(value, tuple) else str(value or "")) or "none"
