"""Proposes what the store would be better without. All of it can be undone."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from gitmem.core import changes, usage
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.memory import Memory
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.freshness.checkouts import Commit
from gitmem.store.cache import queries
from gitmem.store.cache.tables import is_retired_everywhere
from gitmem.upkeep.graph import edges
from gitmem.upkeep.graph.edges import Edge
from gitmem.util import dates

WEAK = 0.1
STALE_DAYS = 30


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
        _remove_edges(ws, dead)
    return Pruning(stale, weak, shared, [Edge(v.memory.id, name, id) for v, name, id in dead], apply)


def _retire(ws: Workspace, stale: list[Memory], weak: list[Memory]) -> None:
    reasons = {m.id: "pruned: long stale" for m in stale} | {m.id: "pruned: unused" for m in weak}
    changes.change(ws, list(reasons), lambda w, view: changes.retire(w, view, reason=reasons[view.memory.id]))


def _remove_edges(ws: Workspace, dead: list[tuple[View, str, str]]) -> None:
    for scope in {view.scope for view, _, _ in dead}:
        with writing(ws, scope) as writer:
            for view, relation, target in dead:
                if view.scope == scope:
                    writer.add("unrelate", view.record, {"relation": relation, "target": target})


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
