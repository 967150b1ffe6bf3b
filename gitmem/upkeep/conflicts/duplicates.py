"""Groups memories that say the same thing, and merges a group on request."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core import changes
from gitmem.core.lookup import Filter, find, select
from gitmem.core.memory import Memory
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.store.fold import Record
from gitmem.upkeep import edges
from gitmem.upkeep.conflicts.clashes import alike
from gitmem.upkeep.conflicts.contradictions import declared_compatible
from gitmem.upkeep.conflicts.disagreements import in_full
from gitmem.util import limits
from gitmem.util.errors import InputError
from gitmem.util.text import and_more, counted

THRESHOLD = 0.85
_MERGE = {
    COMMANDS: "Merge a group into its first: git mem consolidate ID ID... [--text TEXT]",
    TOOLS: "Merge a group into its first with merge(ids, text?).",
}
_Twins = dict[int, list[tuple[View, float]]]  # by a record's number, closest first, with their similarity


class Group(NamedTuple):
    memories: list[Memory]  # the first is the one best kept
    similarity: float  # of the member furthest from the first


def groups(ws: Workspace, filter: Filter, threshold: float | None = None) -> list[Group]:
    """Every member is close to its group's first, so a chain of small steps never joins two facts."""
    members, twins = _twins(ws, filter, threshold)
    found: list[Group] = []
    taken: set[int] = set()
    for first in sorted(members, key=_worth, reverse=True):
        if first.number in taken:
            continue
        group, furthest = [first], 1.0
        for view, similarity in twins[first.number]:
            if view.number not in taken and all(alike(view.memory.text, v.memory.text) for v in group[1:]):
                group.append(view)
                furthest = similarity
        if len(group) > 1:
            taken.update(view.number for view in group)
            found.append(Group([view.memory for view in group], furthest))
    return sorted(found, key=lambda group: -group.similarity)


def _twins(ws: Workspace, filter: Filter, threshold: float | None) -> tuple[list[View], _Twins]:
    """The memories that have near-duplicates, and each one's."""
    from gitmem.core.close_pairs import close_numbers, holding

    least = THRESHOLD if threshold is None else threshold
    if not 0 < least <= 1:
        raise InputError(f"The threshold {least} is not a similarity.", hint="Use one above 0, up to 1.")
    members: dict[int, View] = {}
    twins: _Twins = {}
    for a, b, similarity in holding(ws, close_numbers(ws, select(ws, filter), min(least, 0.999))):
        if a.scope == b.scope and not declared_compatible(a, b) and alike(a.memory.text, b.memory.text):
            for view, other in ((a, b), (b, a)):
                members[view.number] = view
                twins.setdefault(view.number, []).append((other, similarity))
    return list(members.values()), twins


def merge(ws: Workspace, ids: Sequence[str], text: str | None = None) -> list[Memory]:
    """The first replaces the others, and takes on their tags and edges; their links too, if it has none."""
    if len({find(ws, id).number for id in ids}) < 2:
        raise InputError("A merge needs two memories or more.", hint="Name the one to keep, then the others.")
    with writing(ws, find(ws, ids[0]).scope) as writer:
        kept, *others = {view.number: view for view in (find(ws, id) for id in ids)}.values()
        for view in (kept, *others):
            changes.require_active(view)
            changes.require_same_place(view, kept.scope, kept.record.collection)
        _take_links_and_text(ws, writer, kept, others, text)
        records = [view.record for view in others]
        _take_labels(writer, kept.record, records)
        _take_edges(writer, kept.record, records)
        for view in others:
            changes.retire(writer, view, successor=kept.record.id, reason="a duplicate")
    _repoint(ws, {view.record.id for view in others}, kept.record.id)
    return [find(ws, view.memory.id).memory for view in (kept, *others)]


def _take_links_and_text(
    ws: Workspace, writer: Writer, kept: View, others: list[View], text: str | None
) -> None:
    links = next((view.memory.links for view in others if view.memory.links and not view.memory.withheld), ())
    if links and not kept.memory.links:
        kept = kept._replace(memory=kept.memory._replace(links=links))
        if text in (None, kept.memory.text):
            changes.confirm(writer, kept)
    if text is not None:
        changes.edit(writer, kept, text)


def _take_labels(writer: Writer, kept: Record, others: list[Record]) -> None:
    """Their tags, and whatever label it lacks."""
    wanted: dict[str, object] = {}
    for other in reversed(others):
        wanted |= {name: value for name, value in other.labels.items() if value and not kept.labels[name]}
    tags = dict.fromkeys(tag for record in (kept, *others) for tag in record.tags)
    changes.label(writer, kept, wanted | {"tags": list(tags)[: limits.TAGS]})


def _take_edges(writer: Writer, kept: Record, others: list[Record]) -> None:
    group = {record.id for record in (kept, *others)}
    for relation, target in sorted({edge for other in others for edge in other.edges} - set(kept.edges)):
        if target not in group:
            writer.add("relate", kept, {"relation": relation, "target": target})


def _repoint(ws: Workspace, merged: set[str], kept: str) -> None:
    for view in edges.pointing_at(ws, merged):
        if view.record.id not in merged and view.memory.scope != "guest":
            with writing(ws, view.scope) as writer:
                for relation, target in view.record.edges:
                    if target in merged:
                        writer.add("unrelate", view.record, {"relation": relation, "target": target})
                        if view.record.id != kept:
                            writer.add("relate", view.record, {"relation": relation, "target": kept})


def _worth(view: View) -> tuple[bool, bool, bool, int, str]:
    memory = view.memory
    return memory.pinned, memory.approved, bool(memory.links), len(memory.text), memory.created


def as_text(found: Sequence[Group], voice: Voice, limit: int | None = None) -> str:
    if not found:
        return "No near-duplicates."
    rows = [f"{counted(len(found), 'group')} of near-duplicates:"]
    for memories, similarity in found[:limit]:
        rows += [*map(in_full, memories), f"  similarity {similarity:.2f}", ""]
    return "\n".join([*rows, *and_more(found, limit), _MERGE[voice]])
