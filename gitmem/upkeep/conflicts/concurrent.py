"""Changes that two people made to one memory without seeing each other's, and how to resolve them."""

from contextlib import suppress
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.current_text import as_conflict
from gitmem.core.lookup import find
from gitmem.core.memory import Conflict, Memory
from gitmem.core.scopes import GUEST
from gitmem.core.stamps import as_seen, stamp
from gitmem.core.views import View, qualifier, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.store import labels
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.store.fold import Revision
from gitmem.util.errors import AmbiguousIdError, InputError, UnknownMemoryError


class Concurrent(NamedTuple):
    memory: Memory
    sides: list[Conflict]  # the first is the one that this checkout shows


def in_conflict(ws: Workspace) -> list[View]:
    numbers = sorted(
        {*queries.having(ws.cache, "flag", ["forked"]), *queries.with_several_successors(ws.cache)}
    )
    found = views(ws, numbers) if numbers else []
    return [view for view in found if view.memory.conflicts and not view.scope.startswith(GUEST)]


def sides(view: View) -> list[Conflict]:
    shown = view.revision.event
    if view.memory.successor:
        shown = next(
            event
            for event in reversed(view.record.retirements)
            if view.memory.successor.endswith(event.data.get("successor", "-"))
        )
    return [as_conflict(shown), *view.memory.conflicts]


def keep_side(ws: Workspace, keep: str, *, both: bool, reason: str | None) -> list[Memory]:
    """Keep the side with the id `keep`; a memory's own id names the side that it shows."""
    view, kept = _side(ws, keep)
    with as_seen(ws, {view.memory.id: stamp(ws, view.memory)}), writing(ws, view.scope) as writer:
        if both:
            kept = _side_that_keeps_the_id(view, kept)
        others = [side for side in sides(view) if side.id != kept.id]
        reason = reason or "resolves a conflict"
        if kept.text:
            _keep_text(writer, view, kept, others, reason)
        else:
            _keep_retirement(writer, view, kept, others, reason)
        rivals = _rival_successors(ws, view, kept, others)
        ids = [view.memory.id, *(rival.memory.id for rival in rivals)]
        if both:
            ids += [_split_off(writer, view, view.record.revisions[side.id]) for side in others if side.text]
        elif kept.action != "forget":
            for rival in rivals:
                changes.retire(writer, rival, successor=kept.successor or view.record.id, reason=reason)
    return [find(ws, id).memory for id in dict.fromkeys(ids)]


def _side_that_keeps_the_id(view: View, named: Conflict) -> Conflict:
    """When both are kept, the memory goes on under one of its texts, if a side has one."""
    if any(side.action == "forget" for side in sides(view)):
        raise InputError(
            "One side forgets the memory, so both cannot be kept.", hint="Name the side to keep."
        )
    return next((side for side in (named, *sides(view)) if side.text), named)


def _side(ws: Workspace, written: str) -> tuple[View, Conflict]:
    prefix = written.strip().strip("[]").lower()
    named = [
        (view, side)
        for view in in_conflict(ws)
        for place, side in enumerate(sides(view))
        if prefix and (side.id.startswith(prefix) or (place == 0 and view.memory.id.startswith(prefix)))
    ]
    if len(named) > 1:
        raise AmbiguousIdError(f"{written} could be any of several sides.", hint="Give more of the id.")
    if not named:
        raise InputError(
            f"{find(ws, written).memory.short_id} has no concurrent changes.",
            hint="For a contradiction, name two memories: the one to keep, then the other.",
        )
    return named[0]


def _keep_text(writer: Writer, view: View, kept: Conflict, others: list[Conflict], reason: str) -> None:
    record, revision = view.record, view.record.revisions[kept.id]
    undone = {side.id for side in others if not side.text}
    if undone:
        writer.add("restore", record, {"undoes": sorted(undone), "reason": reason})
    beaten = {side.id for side in others if side.text}
    beaten |= {head.id for head in record.heads if undone & {e.id for e in record.retired_by(head)}}
    if not beaten:
        return
    data: dict[str, Any] = {"text": revision.text, "details": revision.details or None, "reason": reason}
    data |= {"links": _first_links(revision), "supersedes": sorted({revision.id, *beaten})}
    _carry_later_links(writer, writer.add("edit", record, data), revision)


def _keep_retirement(writer: Writer, view: View, kept: Conflict, others: list[Conflict], reason: str) -> None:
    undone = [side.id for side in others if side.successor]
    if undone:
        writer.add("restore", view.record, {"undoes": undone, "reason": reason})
    changes.retire(writer, view, successor=kept.successor, reason=reason, everywhere=True)


def _split_off(writer: Writer, view: View, revision: Revision) -> str:
    record = view.record
    data = {
        "text": revision.text,
        "details": revision.details,
        "links": _first_links(revision),
        **record.labels,
    }
    # The key stays with the original: it names one memory.
    event = writer.create(labels.stated(data | {"key": None}), collection=record.collection)
    _carry_later_links(writer, event, revision)
    writer.add("annotate", event.memory, {"name": "compatible", "value": {"with": record.id}})
    return qualifier(view.scope, record.collection) + event.memory


def _first_links(revision: Revision) -> list[dict[str, Any]] | None:
    """As they were: choosing a side is no claim that it holds for the code in this checkout."""
    return [link.stored() for link in revision.versions[0].links] if revision.versions else None


def _carry_later_links(writer: Writer, to: Event, revision: Revision) -> None:
    for version in revision.versions[1:]:
        writer.add("confirm", to.memory, {"revision": to.id, "links": [k.stored() for k in version.links]})


def _rival_successors(ws: Workspace, view: View, kept: Conflict, others: list[Conflict]) -> list[View]:
    """The active memories that the other sides replaced this one with."""
    rivals = []
    for side in others:
        if side.successor not in (None, kept.successor):
            with suppress(UnknownMemoryError):
                rivals.append(find(ws, f"{qualifier(view.scope, view.record.collection)}{side.successor}"))
    return [rival for rival in rivals if rival.memory.state == "active"]
