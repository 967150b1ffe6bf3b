"""Labels: what a memory has beside its text and links. They belong to the memory, not to one wording.

A row in `LABELS` is enough for a label to be stored, folded, cleaned, inherited, moved, shown and reviewed,
and for a batch, `label` and the exports to take it.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gitmem.store.shapes import WORD
from gitmem.util import limits


class Label(NamedTuple):
    shape: Any  # in an event
    unset: Any  # its value until an event gives one, and after an event gives an empty one
    heading: str | None = None  # of its row in `show`
    trailer: str | None = None  # in review's files. Without one, a change to it is not reviewed.
    characters: int = limits.LABEL_CHARACTERS


LABELS = {
    "kind": Label(WORD, "note", trailer="Kind"),
    "tags": Label([str], (), "Tags", "Tag"),
    "globs": Label([str], (), "Applies to", "Glob"),
    "key": Label(str, None),
    "pinned": Label(bool, False, trailer="Pinned"),
    "when": Label(str, None, "When", "When", limits.WHEN_CHARACTERS),
    "on_command": Label([str], (), "On command", "On-command"),
    "on_code": Label([str], (), "On code", "On-code"),
    "until": Label(str, None, "Until", "Until"),  # an ISO day
}
UNSET = {name: label.unset for name, label in LABELS.items()}


def apply(labels: Mapping[str, Any], data: Mapping[str, Any]) -> dict[str, Any]:
    """The labels after an event with this data. Tags add up; for the rest, the last one wins."""
    after = dict(labels)
    for name in LABELS.keys() & data.keys():
        value = tuple(data[name]) if isinstance(data[name], list) else data[name]
        after[name] = value or UNSET[name]
    if "tags" in data or "untag" in data:
        tags = dict.fromkeys([*labels["tags"], *data.get("tags", ())])
        after["tags"] = tuple(tag for tag in tags if tag not in data.get("untag", ()))
    return after


def changes(labels: Mapping[str, Any], wanted: Mapping[str, Any]) -> dict[str, Any]:
    """The data of the `label` event that gives a memory what is `wanted`. Empty if it has all that."""
    after = apply(labels, wanted)
    data = {name: wanted[name] for name in LABELS if name != "tags" and after[name] != labels[name]}
    added = [tag for tag in after["tags"] if tag not in labels["tags"]]
    removed = [tag for tag in labels["tags"] if tag not in after["tags"]]
    return data | stated({"tags": added, "untag": removed})


def stated(labels: Mapping[str, Any]) -> dict[str, Any]:
    """The data with which a successor or a copy starts out."""
    return {name: value for name, value in labels.items() if value}
