"""What a person decides about a memory in review."""

from collections.abc import Sequence

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.memory import Conflict, Memory
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.review import filed, marks
from gitmem.review.filed import labels_set_by, lineage
from gitmem.review.memory_file import differing_labels, said_by
from gitmem.review.standing import NOT_MERGED, chosen, files_of, records_of
from gitmem.store.events import Event
from gitmem.store.fold import Record, fold
from gitmem.util.errors import InputError

_TURNED_DOWN = "it was turned down in review"


def pin(ws: Workspace, ids: Sequence[str], pinned: bool = True) -> list[Memory]:
    """A pinned memory stands in AGENTS.md, where every agent reads it."""

    def label(writer: Writer, view: View) -> None:
        if pinned:
            changes.require_active(view)
        if view.memory.pinned != pinned:
            writer.add("label", view.record, {"pinned": pinned})

    return changes.change(ws, ids, label)


def accept(ws: Workspace, id: str, proposal: str | None = None) -> list[Event]:
    """Mark a memory that has no file, or the changes proposed to one that has. Returns what was marked.

    `proposal` is the id of one of `Memory.proposed`; without it, all are taken.
    """
    events = changes_to(ws, id, proposal)
    if any(event.type in ("edit", "retire") for event in events):
        _withdraw_own_edits(ws, events)
    marks.mark(ws, events)
    return events


def changes_to(ws: Workspace, id: str, proposal: str | None = None) -> list[Event]:
    """The events that `accept` would mark."""
    view = _reviewable(ws, id)
    record = records_of(ws, [view.record.id])[view.record.id]
    files = files_of(ws, [record])[record.id]
    merged = chosen(files.merged, record)
    file = filed.after_changes(merged, record, files.own)
    if file is None:
        changes.require_active(view)
        return [record.revisions[view.revision.id].event]
    proposed = filed.proposals(record, [file, *filter(None, [merged])], [event.id for event in files.own])
    wanted = {each.id for each in (_named(view, proposed, proposal) if proposal else proposed)}
    events = [event for event in record.events if event.id in wanted]
    successors = records_of(ws, [event.data["successor"] for event in events if "successor" in event.data])
    said = said_by(file, record)
    return [*([said.event] if said else []), *events, *(each.heads[-1].event for each in successors.values())]


def reject(ws: Workspace, id: str, proposal: str | None = None) -> Memory:
    """Withdraw for everyone a memory that has no file; or else that proposed change to it, or all of them."""

    def turn_down(writer: Writer, view: View) -> None:
        if view.memory.reason == NOT_MERGED:
            changes.retire(writer, view, reason=_TURNED_DOWN, everywhere=True)
            return
        whole, undone = fold(view.record.events) or view.record, set[str]()
        turned_down = {each.id for each in _named(view, view.memory.proposed, proposal)}
        for event in (event for event in whole.events if event.id in turned_down):
            if event.type == "label":
                undone |= _labellings_since_its_file(whole, event, view)
            elif event.type == "edit":
                undone |= _edits_only_under(whole, event, view)
            else:
                undone.add(event.id)
        writer.add("restore", view.record, {"undoes": sorted(undone), "reason": _TURNED_DOWN})

    return changes.change(ws, [_reviewable(ws, id).memory.id], turn_down)[0]


def _reviewable(ws: Workspace, id: str) -> View:
    view = find(ws, id)
    if view.memory.scope != "team" or "#" in view.memory.id:
        raise InputError(
            f"{view.memory.short_id} is not one of the team's memories.",
            hint="Review covers only those. Save the fact with `git mem remember --scope team`.",
        )
    return view


def _withdraw_own_edits(ws: Workspace, accepted: Sequence[Event]) -> None:
    """An uncommitted edit that the accepted change did not build on would otherwise linger as a proposal."""
    record = records_of(ws, [accepted[0].memory])[accepted[0].memory]
    rivals = [event for event in accepted[1:] if event.memory == record.id]
    named = [
        id for event in rivals for id in event.data.get("revisions", [event.id]) if id in record.revisions
    ]
    kept = lineage(record, [record.revisions[id] for id in named])
    marked = {mark.event for mark in marks.waiting_at(ws, marks.places_here(ws), [record.id])}
    own = ws.local.written_here([e.id for e in record.events if e.type == "edit" and e.id in marked - kept])
    if own and rivals:
        with writing(ws, "team") as writer:
            writer.add("restore", record, {"undoes": sorted(own), "reason": "another change was accepted"})


def _named(view: View, proposed: Sequence[Conflict], start: str | None) -> list[Conflict]:
    found = [each for each in proposed if each.id.startswith((start or "").lower())]
    if not found:
        raise InputError(
            f"Nobody proposes {'that' if start else 'a'} change to {view.memory.short_id}",
            hint="`git mem inbox` lists the proposals.",
        )
    return found


def _edits_only_under(whole: Record, edit: Event, view: View) -> set[str]:
    """The edit, with the proposed edits that it built on and that nothing else needs."""
    head = whole.revisions[edit.id]
    others = [r for r in (*whole.heads, whole.revisions.get(view.revision.id)) if r and r is not head]
    return lineage(whole, [head]) - lineage(whole, others) - {whole.first.id}


def _labellings_since_its_file(whole: Record, last: Event, view: View) -> set[str]:
    """Undoing only the last would bring an earlier proposal for the same labels back."""
    names, undone = labels_set_by(last), {last.id}
    standing = {name: view.record.labels[name] for name in names}
    for event in reversed(whole.events):
        rest = fold(other for other in whole.events if other.id not in undone) or whole
        if event.type == "label" and names & labels_set_by(event) and differing_labels(standing, rest.labels):
            undone.add(event.id)
    return undone
