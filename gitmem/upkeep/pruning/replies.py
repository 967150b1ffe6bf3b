"""What `prune` proposes or did, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.util.text import MOST_LISTED, and_more, counted

if TYPE_CHECKING:
    from gitmem.upkeep.pruning.prune import Pruning

_APPLY = {
    COMMANDS: "Nothing was changed. To do it: git mem prune --apply",
    TOOLS: "Nothing was changed. If the user agrees, call prune(apply=true).",
}


def pruning(found: Pruning, voice: Voice, limit: int | None = None) -> str:
    forget, remove = ("Forgot", "Removed") if found.applied else ("Would forget", "Would remove")
    stale, weak, shared = ([*map(line, part)] for part in (found.stale, found.weak, found.weak_but_shared))
    edges = [f"  {a[:-8]} {relation} {b[:-8]}" for a, relation, b in found.dead_edges]
    rows = _section(f"{forget} {counted(len(stale))}, stale for a month or more:", stale, limit)
    rows += _section(f"{forget} {counted(len(weak), 'private memory')}, long unused:", weak, limit)
    rows += _section(f"{remove} {counted(len(edges), 'edge')} to retired memories:", edges, limit)
    if not rows:
        rows.append("Nothing to prune.")
    elif found.applied:
        rows += _how_to_undo(found)
    else:
        rows.append(_APPLY[voice])
    staying = f"\nLong unused in this clone, but others may use them, so they stay ({len(shared):,}):"
    return "\n".join(rows + _section(staying, shared, limit or MOST_LISTED))


def _section(heading: str, rows: list[str], limit: int | None) -> list[str]:
    return [heading, *rows[:limit], *and_more(rows, limit)] if rows else []


def _how_to_undo(found: Pruning) -> list[str]:
    rows = []
    if found.stale or found.weak:
        rows.append("To undo: git mem restore " + " ".join(m.short_id for m in found.stale + found.weak))
    if found.dead_edges:
        rows.append("To put an edge back: git mem graph link, with its line above")
    return rows
