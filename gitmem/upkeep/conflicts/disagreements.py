"""What disagrees: concurrent changes to one memory, and contradictions between two."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Conflict, Memory
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.core.workspace import Workspace
from gitmem.upkeep.conflicts import concurrent, contradictions
from gitmem.upkeep.conflicts.concurrent import Concurrent
from gitmem.upkeep.conflicts.contradictions import Contradiction
from gitmem.util.text import and_more, counted, one_line

_COMPARED_CHARACTERS = 300
_KEEP_A_SIDE = {
    COMMANDS: "Keep one side: git mem resolve SIDE. Keep both as two memories: add --both",
    TOOLS: "Call resolve(keep=SIDE), with both=true to keep both.",
}
KEEP_A_MEMORY = {
    COMMANDS: "Keep one: git mem resolve KEEP OTHER. Both are true: add --both",
    TOOLS: "Check the code, then call resolve(keep, other), with both=true if both hold.",
}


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


def as_text(found: Conflicts, voice: Voice, limit: int | None = None) -> str:
    rows = []
    if found.concurrent:
        rows.append(f"{counted(len(found.concurrent))} with concurrent changes:")
        for memory, sides in found.concurrent[:limit]:
            rows += [line(memory), *map(side_row, sides)]
        rows += [*and_more(found.concurrent, limit), _KEEP_A_SIDE[voice], ""]
    if found.contradictions:
        rows.append(f"{counted(len(found.contradictions), 'likely contradiction')}, the older memory first:")
        for older, newer, reason, _ in found.contradictions[:limit]:
            rows += [in_full(older), in_full(newer), f"  {one_line(reason, 100)}", ""]
        rows += [*and_more(found.contradictions, limit), KEEP_A_MEMORY[voice]]
    return "\n".join([*(rows or ["No conflicts."]), found.notice or ""]).rstrip()


def resolved(memories: Sequence[Memory]) -> str:
    return "\n".join(f"{'Kept' if m.state == 'active' else 'Retired'} {line(m)}" for m in memories)


def in_full(memory: Memory) -> str:
    """Where two texts are compared, a title is not enough."""
    source = memory.details.get("source")
    cited = f", from {one_line(source, 100)}" if isinstance(source, str) else ""
    return line(memory, one_line(memory.text, _COMPARED_CHARACTERS)) + cited


def side_row(side: Conflict) -> str:
    what = {"forget": "forgets it", "replace": f"replaces it with {(side.successor or '')[:8]}"}
    said = what.get(side.action) or one_line(side.text or "", _COMPARED_CHARACTERS)
    return f"  side {side.id[:8]}, {one_line(side.author.partition(' <')[0], 60)}, {side.time[:10]}: {said}"
