"""Groups memories that say the same thing, and merges a group on request."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem import limits
from gitmem.core import changes
from gitmem.core.lookup import Filter, find, select
from gitmem.core.memory import Memory
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.errors import InputError
from gitmem.features.conflicts.contradictions import declared_compatible
from gitmem.features.graph import edges

THRESHOLD = 0.85


class Group(NamedTuple):
    memories: list[Memory]  # the first is the one best kept
    similarity: float  # of the member furthest from the first


def groups(ws: Workspace, filter: Filter, threshold: float | None = None) -> list[Group]:
    """Every member is close to its group's first, so a chain of small steps never joins two facts."""
    from gitmem.core.close_pairs import close_numbers, holding
    from gitmem.features.conflicts.claims import alike

    if threshold is None:
        threshold = THRESHOLD
    if not 0 < threshold <= 1:
        raise InputError(f"The threshold {threshold} is not a similarity.", hint="Use one above 0, up to 1.")
    twins: dict[int, list[tuple[View, float]]] = {}
    members: dict[int, View] = {}
    for a, b, similarity in holding(ws, close_numbers(ws, select(ws, filter), min(threshold, 0.999))):
        if a.scope == b.scope and not declared_compatible(a, b) and alike(a.memory.text, b.memory.text):
            for view, other in ((a, b), (b, a)):
                members[view.number] = view
                twins.setdefault(view.number, []).append((other, similarity))
    found, taken = [], set()
    for first in sorted(members.values(), key=lambda view: _worth(view.memory), reverse=True):
        if first.number in taken:
            continue
        rest: list[tuple[View, float]] = []
        for view, similarity in twins[first.number]:
            if view.number not in taken and all(alike(view.memory.text, v.memory.text) for v, _ in rest):
                rest.append((view, similarity))
        if rest:
            taken |= {first.number, *(view.number for view, _ in rest)}
            found.append(Group([first.memory, *(view.memory for view, _ in rest)], rest[-1][1]))
    return sorted(found, key=lambda group: -group.similarity)


def merge(ws: Workspace, ids: Sequence[str], text: str | None = None) -> list[Memory]:
    """The first replaces the others, and takes on their tags and edges; their links too, if it has none."""
    if len({find(ws, id).number for id in ids}) < 2:
        raise InputError("A merge needs two memories or more.", hint="Name the one to keep, then the others.")
    with writing(ws, find(ws, ids[0]).scope) as writer:
        kept, *others = {view.number: view for view in (find(ws, id) for id in ids)}.values()
        for view in (kept, *others):
            changes.require_active(view)
            changes.require_same_place(view, kept.scope, kept.record.collection)
        donor = next((view for view in others if view.memory.links and not view.memory.withheld), None)
        if donor and not kept.memory.links:
            kept = kept._replace(memory=kept.memory._replace(links=donor.memory.links))
            if text in (None, kept.memory.text):
                changes.confirm(ws, writer, kept)
        if text is not None:
            changes.edit(ws, writer, kept, text)
        tags = list(dict.fromkeys(t for v in others for t in v.record.tags if t not in kept.record.tags))
        labels = {
            "tags": tags[: limits.TAGS] or None,
            "pinned": (not kept.record.pinned and any(view.record.pinned for view in others)) or None,
            "key": None if kept.record.key else next((v.record.key for v in others if v.record.key), None),
        }
        if any(labels.values()):
            writer.add("label", kept.record, labels)
        merged = {view.record.id for view in others}
        inherited = {edge for view in others for edge in view.record.edges} - set(kept.record.edges)
        for relation, target in sorted(inherited):
            if target not in {kept.record.id, *merged}:
                writer.add("relate", kept.record, {"relation": relation, "target": target})
        for view in others:
            changes.retire(writer, view, successor=kept.record.id, reason="a duplicate")
    _repoint(ws, merged, kept.record.id)
    return [find(ws, view.memory.id).memory for view in (kept, *others)]


def _repoint(ws: Workspace, merged: set[str], kept: str) -> None:
    for view in edges.pointing_at(ws, merged):
        if view.record.id not in merged and view.memory.scope != "guest":
            with writing(ws, view.scope) as writer:
                for relation, target in view.record.edges:
                    if target in merged:
                        writer.add("unrelate", view.record, {"relation": relation, "target": target})
                        if view.record.id != kept:
                            writer.add("relate", view.record, {"relation": relation, "target": kept})


def _worth(memory: Memory) -> tuple[bool, bool, bool, int, str]:
    return memory.pinned, memory.approved, bool(memory.links), len(memory.text), memory.created
