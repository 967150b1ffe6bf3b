"""What disagrees: concurrent changes to one memory, and contradictions between two."""

from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.features.conflicts import concurrent, contradictions
from gitmem.features.conflicts.concurrent import Concurrent as Concurrent
from gitmem.features.conflicts.contradictions import Contradiction as Contradiction
from gitmem.memories import Memories, current


class Conflicts(NamedTuple):
    concurrent: list[Concurrent]
    contradictions: list[Contradiction]  # declared ones first, then the closest
    notice: str | None


def conflicts(memories: Memories, id: str | None = None, *, likely: bool = True) -> Conflicts:
    """All of them, or one memory's. Without `likely`, no texts are compared and no model is loaded."""
    with current(memories) as ws:
        about = None if id is None else find(ws, id)
        forked = [
            Concurrent(view.memory, concurrent.sides(view))
            for view in concurrent.in_conflict(ws)
            if about is None or view.number == about.number
        ]
        pairs, notice = contradictions.declared(ws, about), None
        if likely:
            from gitmem.core.close_pairs import NoVectorsError

            known = {frozenset((pair.older.id, pair.newer.id)) for pair in pairs}
            try:
                pairs += [
                    p for p in contradictions.likely(ws, about) if {p.older.id, p.newer.id} not in known
                ]
            except NoVectorsError as error:
                notice = f"{error.message} {error.hint}"
        return Conflicts(forked, pairs, notice)


def resolve(
    memories: Memories, keep: str, other: str | None = None, *, both: bool = False, reason: str | None = None
) -> list[Memory]:
    """Keep one side of concurrent changes, or the memory `keep` in place of `other`; or keep both."""
    with current(memories) as ws:
        if other is None:
            return concurrent.settle(ws, keep, both=both, reason=reason)
        pair = find(ws, keep), find(ws, other)
        (contradictions.keep_both if both else contradictions.keep_one)(ws, *pair, reason)
        return [find(ws, view.memory.id).memory for view in pair]
