"""Conflicts and duplicates as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.util.text import and_more, counted, one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Conflict, Memory
    from gitmem.upkeep.conflicts.disagreements import Conflicts
    from gitmem.upkeep.conflicts.duplicates import Group

_COMPARED_CHARACTERS = 300
_KEEP_A_SIDE = {
    COMMANDS: "Keep one side: git mem resolve SIDE. Keep both as two memories: add --both",
    TOOLS: "Call resolve(keep=SIDE), with both=true to keep both.",
}
KEEP_A_MEMORY = {
    COMMANDS: "Keep one: git mem resolve KEEP OTHER. Both are true: add --both",
    TOOLS: "Check the code, then call resolve(keep, other), with both=true if both hold.",
}
_MERGE = {
    COMMANDS: "Merge a group into its first: git mem consolidate ID ID... [--text TEXT]",
    TOOLS: "Merge a group into its first with merge(ids, text?).",
}


def conflicts(found: Conflicts, voice: Voice, limit: int | None = None) -> str:
    rows = []
    if found.concurrent:
        rows.append(f"{counted(len(found.concurrent))} with concurrent changes:")
        for memory, sides in found.concurrent[:limit]:
            rows += [line(memory), *map(side_row, sides)]
        rows += [*and_more(found.concurrent, limit), _KEEP_A_SIDE[voice], ""]
    if found.contradictions:
        rows.append(f"{counted(len(found.contradictions), 'likely contradiction')}, the older memory first:")
        for older, newer, reason, _ in found.contradictions[:limit]:
            rows += [_whole(older), _whole(newer), f"  {one_line(reason, 100)}", ""]
        rows += [*and_more(found.contradictions, limit), KEEP_A_MEMORY[voice]]
    return "\n".join([*(rows or ["No conflicts."]), found.notice or ""]).rstrip()


def resolved(memories: Sequence[Memory]) -> str:
    return "\n".join(f"{'Kept' if m.state == 'active' else 'Retired'} {line(m)}" for m in memories)


def groups(found: Sequence[Group], voice: Voice, limit: int | None = None) -> str:
    if not found:
        return "No near-duplicates."
    rows = [f"{counted(len(found), 'group')} of near-duplicates:"]
    for memories, similarity in found[:limit]:
        rows += [*map(_whole, memories), f"  similarity {similarity:.2f}", ""]
    return "\n".join([*rows, *and_more(found, limit), _MERGE[voice]])


def _whole(memory: Memory) -> str:
    """Where two texts are compared, a title is not enough."""
    source = memory.details.get("source")
    cited = f", from {one_line(source, 100)}" if isinstance(source, str) else ""
    return line(memory, one_line(memory.text, _COMPARED_CHARACTERS)) + cited


def side_row(side: Conflict) -> str:
    what = {"forget": "forgets it", "replace": f"replaces it with {(side.successor or '')[:8]}"}
    said = what.get(side.action) or one_line(side.text or "", _COMPARED_CHARACTERS)
    return f"  side {side.id[:8]}, {one_line(side.author.partition(' <')[0], 60)}, {side.time[:10]}: {said}"
