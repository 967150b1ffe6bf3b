"""Every type of event: what it holds, what it does to a record, and whether review governs it.

An earlier release skips a type that it does not know, and ignores a key that it does not know.
So prefer a new optional key to a new type.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.store import labels
from gitmem.store.links import LINK_SHAPE
from gitmem.store.shapes import EVENT_ID, MEMORY_ID, WORD, mismatch
from gitmem.util import limits

if TYPE_CHECKING:
    from gitmem.store.events import Event
    from gitmem.store.fold import Record


class EventType(NamedTuple):
    shape: dict[str, Any]  # of `data`, which may also give a `reason`
    fold: Callable[[Record, Event], None] | None  # None if it is only read from the record's events
    reviewed: bool  # from another clone, it is only a proposal to an approved memory
    undoable: bool = False  # by a `restore`


def _remember(record: Record, event: Event) -> None:
    record.add_revision(event)
    if event is record.first:
        _label(record, event)


def _edit(record: Record, event: Event) -> None:
    record.add_revision(event)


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


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and len(value) <= limits.TEXT_CHARACTERS


def _are_links(value: object) -> bool:
    return isinstance(value, list) and len(value) <= limits.LINKS and not mismatch(value, [LINK_SHAPE])


_REVISION = {"text": _is_text, "links?": _are_links, "details?": dict}
_LABELS = {f"{name}?": label.shape for name, label in labels.LABELS.items()} | {"untag?": [str]}
_ANSWER = {"answer?": str, "model?": str}  # from `settle`: the verdict, and the model that gave it
_CONDITION = {"conditional?": bool, "waits?": bool}
_EDGE = {"relation": WORD, "target": MEMORY_ID}

EVENT_TYPES = {
    "remember": EventType({**_REVISION, **_LABELS, "source?": str}, _remember, reviewed=True),
    "edit": EventType(
        {**_REVISION, "supersedes": [EVENT_ID], **_CONDITION, **_ANSWER}, _edit, reviewed=True, undoable=True
    ),
    "confirm": EventType(
        {"revision": EVENT_ID, "links": _are_links, **_ANSWER}, _confirm, reviewed=True, undoable=True
    ),
    "retire": EventType(
        {"revisions": [EVENT_ID], "successor?": MEMORY_ID, "undone?": bool, **_CONDITION, **_ANSWER},
        _retire,
        reviewed=True,
        undoable=True,
    ),
    "restore": EventType({"undoes": [EVENT_ID]}, None, reviewed=True),
    "label": EventType(_LABELS | _ANSWER, _label, reviewed=True, undoable=True),
    "repeat": EventType(_ANSWER, None, reviewed=False),
    "relate": EventType(_EDGE, _relate, reviewed=False),
    "unrelate": EventType(_EDGE, _unrelate, reviewed=False),
    "annotate": EventType(
        {"name": WORD, "value": dict, "supersedes?": [EVENT_ID], **_ANSWER}, None, reviewed=False
    ),
}
