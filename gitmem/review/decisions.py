"""What a person decides about one memory."""

from collections.abc import Sequence
from typing import Any

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.memory import Conflict, Memory
from gitmem.core.unreviewed import LEFT_OUT, labels_set_by, lineage
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.review.deriving import label_data
from gitmem.review.layouts import Layout
from gitmem.review.placing import Edit
from gitmem.review.planning import Plan
from gitmem.review.syncing import Synced, apply, reviewable
from gitmem.store.events import Event
from gitmem.store.fold import Record, Revision, fold
from gitmem.store.links import Link
from gitmem.util.errors import InputError

_TURNED_DOWN = "the proposed change was turned down"


def pin(ws: Workspace, ids: Sequence[str], pinned: bool = True) -> list[Memory]:
    """A pinned memory stands in AGENTS.md, where every agent reads it."""

    def label(writer: Writer, view: View) -> None:
        if pinned:
            changes.require_active(view)
        if view.memory.pinned != pinned:
            writer.add("label", view.record, {"pinned": pinned})

    return changes.change(ws, ids, label)


def put_up(ws: Workspace, ids: Sequence[str]) -> Synced:
    """List these memories on this branch as they are shown, without what others propose or other work."""
    found = [find(ws, reviewable(ws, id).memory.id) for id in ids]
    shown = [reviewable(ws, v.memory.id) if v.memory.reason == LEFT_OUT else v for v in found]
    for view in shown:
        changes.require_active(view)

    def planning(layout: Layout, first: bool) -> Plan:
        return Plan({view.record.id: _listing(layout, view, view.revision) for view in shown}, [])

    return apply(ws, planning)


def accept(ws: Workspace, id: str, proposal: str | None = None) -> Synced:
    """Put one proposed change in this branch's entries, where it is approved once merged.

    `proposal` is the id of one of `Memory.proposed`. It may be left out if there is only one.
    """
    view = find(ws, id)
    (chosen, *others) = _proposals(view, proposal)
    if others:
        listed = ", ".join(f"{each.id[:8]} ({each.action})" for each in view.memory.proposed)
        raise InputError(f"{view.memory.short_id} has several proposals: {listed}", hint="Name one of them.")
    done = apply(ws, lambda layout, first: Plan(_accepting(ws, layout, view, chosen), []))
    if chosen.action in ("edit", "forget", "replace") and not view.memory.approved:
        changes.change(ws, [id], lambda writer, now: _withdraw_own_edit(writer, now, chosen))
    return done


def reject(ws: Workspace, id: str, proposal: str | None = None) -> Memory:
    """Turn down what others propose to an approved memory, for everyone: that `proposal`, or else all."""

    def turn_down(writer: Writer, view: View) -> None:
        whole, undone, names = fold(view.record.events) or view.record, set[str](), set[str]()
        chosen = _proposals(view, proposal)
        for event in (event for event in whole.events if event.id in {each.id for each in chosen}):
            if event.type == "label":
                names |= labels_set_by(event)
            elif event.type == "edit":
                undone |= _edits_only_under(whole, event, view)
            else:
                undone.add(event.id)
        if undone:
            writer.add("restore", view.record, {"undoes": sorted(undone), "reason": _TURNED_DOWN})
        if names:
            data = label_data(whole, {name: view.record.labels[name] for name in names})
            writer.add("label", view.record, {**data, "reason": _TURNED_DOWN})

    return changes.change(ws, [id], turn_down)[0]


def _withdraw_own_edit(writer: Writer, view: View, accepted: Conflict) -> None:
    """If the accepted change did not build on it, the two would meet as a conflict after the merge."""
    whole = fold(view.record.events) or view.record
    event = next(event for event in whole.events if event.id == accepted.id)
    built_on = [
        whole.revisions[id] for id in event.data.get("revisions", [event.id]) if id in whole.revisions
    ]
    own = lineage(whole, [view.revision]) - lineage(whole, built_on) - {whole.first.id}
    if own:
        writer.add("restore", view.record, {"undoes": sorted(own), "reason": "another change was accepted"})


def _proposals(view: View, start: str | None) -> list[Conflict]:
    found = [each for each in view.memory.proposed if each.id.startswith((start or "").lower())]
    if not found:
        raise InputError(
            f"Nobody proposes {'that' if start else 'a'} change to {view.memory.short_id}",
            hint="`git mem status` names the memories that have proposals.",
        )
    return found


def _accepting(ws: Workspace, layout: Layout, view: View, proposal: Conflict) -> dict[str, Edit]:
    id, whole = view.record.id, fold(view.record.events) or view.record
    event = next(event for event in whole.events if event.id == proposal.id)
    if event.type == "retire":
        edits = {id: Edit("retired", view.revision.id, whole.events[-1].clock)}
        if proposal.successor:
            successor = reviewable(ws, proposal.successor)
            edits[successor.record.id] = _listing(layout, successor, successor.revision)
        return edits
    if event.type == "label":
        wanted = {name: whole.labels[name] for name in labels_set_by(event)}
        return {id: _listing(layout, view, None, labels=wanted)}
    if event.type == "confirm":
        return {id: _listing(layout, view, None, links=list(map(Link.from_stored, event.data["links"])))}
    return {id: _listing(layout, view, whole.revisions[event.id])}


def _listing(
    layout: Layout,
    view: View,
    revision: Revision | None,
    *,
    links: Sequence[Link] | None = None,
    labels: dict[str, Any] | None = None,
) -> Edit:
    """Without `revision`, the text stays. Whatever this branch has changed in the entry already stays too."""
    record = view.record
    entry = layout.entries([record.id]).get(record.id)
    source = revision or view.revision
    keeps_links = revision is None and links is None
    if links is None:
        links = source.versions[-1].links if source.versions else ()
    wanted = layout.make(
        record, source.text, links, record.labels | (entry.labels if entry else {}) | (labels or {})
    )
    if keeps_links or wanted.same_wording(entry):
        wanted = wanted.worded_as(entry)
    return Edit("listed" if revision else "labelled", source.id, record.events[-1].clock, wanted)


def _edits_only_under(whole: Record, edit: Event, view: View) -> set[str]:
    """The edit, with the proposed edits that it built on and that nothing else needs."""
    head = whole.revisions[edit.id]
    others = [r for r in (*whole.heads, whole.revisions.get(view.revision.id)) if r and r is not head]
    return lineage(whole, [head]) - lineage(whole, others) - {whole.first.id}
