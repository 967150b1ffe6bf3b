"""Proposes what the store would be better without. All of it can be undone."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gitmem.core import changes, usage
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.memory import Memory
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit
from gitmem.store.cache import queries
from gitmem.store.cache.tables import is_retired_everywhere
from gitmem.upkeep import edges
from gitmem.upkeep.edges import Edge
from gitmem.util import dates
from gitmem.util.text import MOST_LISTED, and_more, counted

WEAK = 0.1
STALE_DAYS = 30
_APPLY = {
    COMMANDS: "Nothing was changed. To do it: git mem prune --apply",
    TOOLS: "Nothing was changed. If the user agrees, call prune(apply=true).",
}


class Pruning(NamedTuple):
    stale: list[Memory]  # for `STALE_DAYS` or more
    weak: list[Memory]  # private ones, which nobody else can be using
    weak_but_shared: list[Memory]  # never retired by `apply`: use in other clones is unknown here
    dead_edges: list[Edge]
    applied: bool


def reinforce(ws: Workspace, ids: Sequence[str]) -> list[Memory]:
    """Renew these memories' strength in this clone, and halve the rate at which it fades."""
    found = [find(ws, id).memory for id in ids]
    usage.record_use(ws, [memory.id for memory in found], reinforce=True)
    return found


def prune(ws: Workspace, *, apply: bool = False) -> Pruning:
    found = [view for view in listed(ws, Filter()) if not view.memory.pinned]
    stale, faded, dead = _long_stale(ws, found), _faded(ws, found), _dead_edges(ws)
    weak = [memory for memory in faded if memory.scope == "private"]
    shared = [memory for memory in faded if memory.scope != "private"]
    if apply:
        _retire(ws, stale, weak)
        edges.write(ws, "unrelate", dead)
    return Pruning(stale, weak, shared, [Edge(v.memory.id, name, id) for v, name, id in dead], apply)


def _retire(ws: Workspace, stale: list[Memory], weak: list[Memory]) -> None:
    reasons = {m.id: "pruned: long stale" for m in stale} | {m.id: "pruned: unused" for m in weak}
    changes.change(ws, list(reasons), lambda w, view: changes.retire(w, view, reason=reasons[view.memory.id]))


def _faded(ws: Workspace, found: list[View]) -> list[Memory]:
    """The weak ones that hold, and that no other memory builds on."""
    needed = {
        id for view in found for name, id in view.record.edges if name in ("depends-on", "derived-from")
    }
    spare = [view.memory for view in found if not view.memory.withheld and view.memory.id not in needed]
    return [
        memory for memory, strength in zip(spare, usage.strengths(ws, spare), strict=True) if strength < WEAK
    ]


def _long_stale(ws: Workspace, found: list[View]) -> list[Memory]:
    """Freshness is never stored, so ask the commit of that day."""
    then = datetime.now(UTC) - timedelta(days=STALE_DAYS)
    stale = {
        view.number: view.memory
        for view in found
        if view.memory.freshness == "stale" and view.memory.updated < dates.timestamp(then)
    }
    before = f"--before={then:%Y-%m-%dT%H:%M:%SZ}"
    commit = stale and ws.repo.git.maybe("rev-list", "-1", "--first-parent", before, "HEAD", "--")
    if not commit:
        return []
    judge = ws.judge.against(Commit(ws.repo, commit))
    return [stale[v.number] for v in views(ws, list(stale), judge=judge) if v.memory.freshness == "stale"]


def _dead_edges(ws: Workspace) -> list[tuple[View, str, str]]:
    """Those to a purged or retired memory. An unknown target may only be unfetched, or another project's."""
    sources = [v for v in edges.with_edges(ws) if v.memory.state == "active" and v.memory.scope != "guest"]
    targets = edges.by_id(ws, {id for view in sources for _, id in view.record.edges})
    purged = queries.purged_ids(ws.cache) - targets.keys()
    retired = {id for id, view in targets.items() if is_retired_everywhere(view.record)}
    return [
        (view, relation, id)
        for view in sources
        for relation, id in view.record.edges
        # A derivation from a retired memory stays: it is what flags the derived one.
        if id in purged or (id in retired and relation != "derived-from")
    ]


def as_text(found: Pruning, voice: Voice, limit: int | None = None) -> str:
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
