"""Whether a memory has changed since it was shown.

Whatever shows a memory for a decision stamps it. The decision names that stamp, and is refused if it is out of date.
"""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.util.errors import InputError, UnknownMemoryError
from gitmem.util.text import text_digest


class ChangedError(InputError):
    code = "changed"
    memory: Memory | None = None  # as it is now


def changed(memory: Memory) -> ChangedError:
    state = memory.freshness if memory.state == "active" else memory.state
    error = ChangedError(
        f"Nothing was done: {memory.short_id} or its code has changed meanwhile.",
        hint=f"It is {state} now, and reads: {memory.title}",
    )
    error.memory = memory
    return error


def stamp(ws: Workspace, memory: Memory, paths: Sequence[str] | None = None) -> str:
    """Of the memory, what would replace it, and the files that were shown: by default those with its code."""
    code = sorted(ws.judge.checkout.blobs(memory.paths_now if paths is None else paths).items())
    replacements = [each.etag for each in successors(ws, memory).values()]
    shown = (memory.etag, memory.state, memory.approved, code, replacements)
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]


def text_stamp(memory: Memory) -> str:
    """For a reader who is shown the text alone."""
    return text_digest(memory.text)


def is_current(ws: Workspace, memory: Memory, given: str, paths: Sequence[str] | None = None) -> bool:
    if given == text_stamp(memory):
        return memory.state == "active"
    return given == stamp(ws, memory, paths)


@contextmanager
def as_seen(
    ws: Workspace, seen: Mapping[str, str], paths: Sequence[str] | None = None
) -> Iterator[list[View]]:
    """The memories with these ids, if their stamps are current. Other writers wait meanwhile."""
    with ExitStack() as locks:
        for scope in sorted({find(ws, id).scope for id in seen}.intersection(SCOPES)):
            locks.enter_context(ws.scopes.writable(scope).locked())
        ws.cache.catch_up()
        found = [find(ws, id) for id in seen]
        for view, given in zip(found, seen.values(), strict=True):
            if not is_current(ws, view.memory, given, paths):
                raise changed(view.memory)
        yield found


def successors(ws: Workspace, memory: Memory) -> dict[str, Memory]:
    """By id, the memories that replace this one, or would. This clone may lack one."""
    ids = [memory.successor, *(change.successor for change in (*memory.proposed, *memory.conflicts))]
    found = {}
    for id in filter(None, ids):
        with suppress(UnknownMemoryError):
            found[id] = find(ws, id).memory
    return found
