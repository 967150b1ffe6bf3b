"""Changes made from a page: refused if the page is out of date, and open to undoing."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from gitmem import dates
from gitmem.cache import queries
from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.errors import GitmemError, LinkError
from gitmem.memories import Memories, current

_CANCELLABLE = {"remember", "repeat", "edit", "confirm", "retire"}


class ChangedError(GitmemError):
    code = "changed"

    def __init__(self, memory: Memory, stamp: str) -> None:
        state = memory.freshness if memory.state == "active" else memory.state
        super().__init__(
            f"Nothing was done: {memory.short_id} or its code changed after the page was loaded.",
            hint=f"It is {state} now, and reads: {memory.title}",
        )
        self.memory = memory
        self.stamp = stamp


class Step(NamedTuple):
    """What one change added to one memory."""

    id: str
    events: list[str]
    created: bool
    length: int  # of its history afterwards


def stamps(memories: Memories, shown: Sequence[Memory]) -> dict[str, str]:
    """By id. A stamp covers the linked files too: confirming vouches for the code that the page showed."""
    with current(memories) as ws:
        return _stamps(ws, shown)


@contextmanager
def as_seen(memories: Memories, seen: Mapping[str, str]) -> Iterator[list[Step]]:
    """Hold off other writers, if these stamps still stand. Afterwards the list has the steps to undo, if any."""
    with current(memories) as ws, _locked(ws, list(seen)) as found:
        for view in found:
            stamp = _stamps(ws, [view.memory])[view.memory.id]
            if seen.get(view.memory.id) != stamp:
                raise ChangedError(view.memory, stamp)
        steps: list[Step] = []
        change, started = ws.cache.change, dates.now()
        yield steps
        touched = queries.changed_since(ws.cache, change)
        types = set()
        for view in views(ws, touched):
            history = view.record.events
            recent = [
                event
                for event in history
                if event.recorded > started and event.origin.tool == ws.tool and not event.derived
            ]
            if created := view.record.first in recent:
                steps.append(Step(view.memory.id, [], created, len(history)))
            elif cancelled := [event.id for event in recent if event.type != "repeat"]:
                steps.append(Step(view.memory.id, cancelled, created, len(history)))
                types |= {event.type for event in recent}
        if not types <= _CANCELLABLE:
            steps.clear()


def undo(memories: Memories, steps: Sequence[Step]) -> list[Memory]:
    by_id = {step.id: step for step in steps}

    def take_back(writer: Writer, view: View) -> None:
        step = by_id[view.memory.id]
        if step.created:
            changes.retire(writer, view, reason="undone", everywhere=True)
        else:
            writer.add("restore", view.record, {"undoes": step.events})

    with current(memories) as ws, _locked(ws, list(by_id)) as found:
        for view in found:
            if len(view.record.events) != by_id[view.memory.id].length:
                raise ChangedError(view.memory, _stamps(ws, [view.memory])[view.memory.id])
        return changes.change(ws, list(by_id), take_back)


def confirm_all(memories: Memories, ids: Sequence[str]) -> list[Memory]:
    """In one commit for each store. If one has lost its code, none is confirmed."""
    with current(memories) as ws:
        for view in (find(ws, id) for id in ids):
            try:
                changes.links_for(ws, view, view.memory.text, ())
            except LinkError as error:
                raise LinkError(
                    f"{view.memory.short_id} cannot be confirmed: {error.message}",
                    hint="Edit it to link the code that it rests on now, or discard it.",
                ) from error
        return changes.change(ws, ids, lambda writer, view: changes.confirm(ws, writer, view))


@contextmanager
def _locked(ws: Workspace, ids: Sequence[str]) -> Iterator[list[View]]:
    with ExitStack() as locks:
        for scope in sorted({find(ws, id).scope for id in ids}.intersection(SCOPES)):
            locks.enter_context(ws.scopes.writable(scope).locked())
        ws.cache.catch_up()
        yield [find(ws, id) for id in ids]


def _stamps(ws: Workspace, shown: Sequence[Memory]) -> dict[str, str]:
    blobs = ws.judge.checkout.blobs({path for memory in shown for path in memory.paths_now})
    return {
        memory.id: hashlib.sha256(
            repr((memory.etag, [blobs[path] for path in memory.paths_now])).encode()
        ).hexdigest()[:16]
        for memory in shown
    }
