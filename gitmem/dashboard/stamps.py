"""A page stamps each memory that it shows. An action names those stamps, and is refused if one is out of date."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.util.errors import GitmemError, UnknownMemoryError


class ChangedError(GitmemError):
    code = "changed"

    def __init__(self, ws: Workspace, memory: Memory) -> None:
        state = memory.freshness if memory.state == "active" else memory.state
        super().__init__(
            f"Nothing was done: {memory.short_id} or its code has changed meanwhile.",
            hint=f"It is {state} now, and reads: {memory.title}",
        )
        self.memory = memory
        self.stamp = stamps(ws, [memory])[memory.id]


def stamps(ws: Workspace, shown: Sequence[Memory]) -> dict[str, str]:
    """By id. A stamp covers all that a card shows: the memory, its code, and what would replace it."""
    blobs = ws.judge.checkout.blobs({path for memory in shown for path in memory.paths_now})
    found = {}
    for memory in shown:
        code = [(path, blobs[path]) for path in memory.paths_now]
        replacements = [each.etag for each in successors(ws, memory).values()]
        covered = (memory.etag, memory.state, memory.approved, code, replacements)
        found[memory.id] = hashlib.sha256(repr(covered).encode()).hexdigest()[:16]
    return found


def successors(ws: Workspace, memory: Memory) -> dict[str, Memory]:
    """By id, the memories that replace this one, or would. This clone may lack one."""
    ids = [memory.successor, *(change.successor for change in (*memory.proposed, *memory.conflicts))]
    found = {}
    for id in filter(None, ids):
        with suppress(UnknownMemoryError):
            found[id] = find(ws, id).memory
    return found


@contextmanager
def as_seen(ws: Workspace, seen: Mapping[str, str]) -> Iterator[list[View]]:
    """These memories, if their stamps still stand. Other writers wait meanwhile."""
    with ExitStack() as locks:
        for scope in sorted({find(ws, id).scope for id in seen}.intersection(SCOPES)):
            locks.enter_context(ws.scopes.writable(scope).locked())
        ws.cache.catch_up()
        found = [find(ws, id) for id in seen]
        now = stamps(ws, [view.memory for view in found])
        for view in found:
            if seen.get(view.memory.id) != now[view.memory.id]:
                raise ChangedError(ws, view.memory)
        yield found
