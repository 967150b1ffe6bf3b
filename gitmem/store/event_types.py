"""Every type of event: what it holds, and whether review governs it. `fold` says what it does to a record.

An earlier release skips a type that it does not know, and ignores a key that it does not know.
So prefer a new optional key to a new type.
"""

from typing import Any, NamedTuple

from gitmem.store import labels
from gitmem.store.links import LINK_SHAPE
from gitmem.store.shapes import EVENT_ID, MEMORY_ID, WORD, mismatch
from gitmem.util import limits


class EventType(NamedTuple):
    shape: dict[str, Any]  # of `data`, which may also give a `reason`
    reviewed: bool  # from another clone, it is only a proposal to an approved memory
    undoable: bool = False  # by a `restore`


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
    "remember": EventType({**_REVISION, **_LABELS, "source?": str}, reviewed=True),
    "edit": EventType(
        {**_REVISION, "supersedes": [EVENT_ID], **_CONDITION, **_ANSWER}, reviewed=True, undoable=True
    ),
    "confirm": EventType(
        {"revision": EVENT_ID, "links": _are_links, **_ANSWER}, reviewed=True, undoable=True
    ),
    "retire": EventType(
        {"revisions": [EVENT_ID], "successor?": MEMORY_ID, "undone?": bool, **_CONDITION, **_ANSWER},
        reviewed=True,
        undoable=True,
    ),
    "restore": EventType({"undoes": [EVENT_ID]}, reviewed=True),
    "label": EventType(_LABELS | _ANSWER, reviewed=True, undoable=True),
    "repeat": EventType(_ANSWER, reviewed=False),
    "relate": EventType(_EDGE, reviewed=False),
    "unrelate": EventType(_EDGE, reviewed=False),
    "annotate": EventType(
        {"name": WORD, "value": dict, "supersedes?": [EVENT_ID], **_ANSWER}, reviewed=False
    ),
}
