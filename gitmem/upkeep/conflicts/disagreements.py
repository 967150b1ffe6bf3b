"""What disagrees: concurrent changes to one memory, and contradictions between two."""

from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.upkeep.conflicts import concurrent, contradictions
from gitmem.upkeep.conflicts.concurrent import Concurrent
from gitmem.upkeep.conflicts.contradictions import Contradiction


class Conflicts(NamedTuple):
    concurrent: list[Concurrent]
    contradictions: list[Contradiction]  # declared ones first, then the closest
    notice: str | None


def conflicts(ws: Workspace, id: str | None = None, *, likely: bool = True) -> Conflicts:
    """All of them, or one memory's. Without `likely`, no texts are compared and no model is loaded."""
    about = None if id is None else find(ws, id)
    forked = [
        Concurrent(view.memory, concurrent.sides(view))
        for view in concurrent.in_conflict(ws)
        if about is None or view.number == about.number
    ]
    declared = contradictions.declared(ws, about)
    if not likely:
        return Conflicts(forked, declared, None)
    from gitmem.core.close_pairs import NoVectorsError

    try:
        guessed = contradictions.likely(ws, about)
    except NoVectorsError as error:
        return Conflicts(forked, declared, f"{error.message} {error.hint}")
    known = {pair.ids for pair in declared}
    return Conflicts(forked, declared + [pair for pair in guessed if pair.ids not in known], None)


def resolve(
    ws: Workspace, keep: str, other: str | None = None, *, both: bool = False, reason: str | None = None
) -> list[Memory]:
    """Keep one side of concurrent changes, or the memory `keep` in place of `other`; or keep both."""
    if other is None:
        return concurrent.keep_side(ws, keep, both=both, reason=reason)
    pair = find(ws, keep), find(ws, other)
    if both:
        contradictions.keep_both(ws, *pair, reason)
    else:
        contradictions.keep_one(ws, *pair, reason)
    return [find(ws, view.memory.id).memory for view in pair]
