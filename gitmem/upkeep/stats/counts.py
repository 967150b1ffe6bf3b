"""The store in numbers."""

from collections import Counter
from typing import NamedTuple

from gitmem.core import arrivals, usage
from gitmem.core.all_memories import all_memories
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.pruning import WEAK
from gitmem.upkeep.stats.decisions import waiting


class Used(NamedTuple):
    memory: Memory
    times: int
    strength: float


class Delivered(NamedTuple):
    memory: Memory
    times: int
    tokens: int
    last: str  # a time


class Deliveries(NamedTuple):
    """What reached this clone's agents unasked."""

    sessions: int  # that were told anything
    tokens: int
    tokens_by_trigger: dict[str, int]
    arrived: int  # active memories
    never_arrived: int
    most_delivered: list[Delivered]
    never_delivered: list[Memory]  # the oldest, which have had the most chances


class Stats(NamedTuple):
    active: int
    retired: int
    pinned: int
    kinds: dict[str, int]
    scopes: dict[str, int]
    freshness: dict[str, int]
    agents: dict[str, int]
    edges: int
    conflicts: int
    proposals: int
    used: int  # active memories that this clone has used
    weak: int
    most_used: list[Used]
    queries: int  # of the last thousand
    unanswered: int
    events: int
    event_bytes: int
    cache_bytes: int
    deliveries: Deliveries


def stats(ws: Workspace, limit: int = 5) -> Stats:
    memories = all_memories(ws)
    active = [memory for memory in memories if memory.state == "active"]
    uses, strengths = usage.uses(ws, [memory.id for memory in active]), usage.strengths(ws, active)
    asked, open_ = usage.logged_queries(ws), waiting(ws)
    return Stats(
        active=len(active),
        retired=len(memories) - len(active),
        pinned=sum(memory.pinned for memory in active),
        kinds=_tally(active, "kind"),
        scopes=_tally(active, "scope"),
        freshness=_tally(active, "freshness"),
        agents=_tally(active, "tool"),
        edges=queries.count_terms(ws.cache, "edge"),
        conflicts=open_.conflicts,
        proposals=open_.proposals,
        used=len(uses),
        weak=sum(strength < WEAK for strength in strengths),
        most_used=most_used(ws, limit),
        queries=len(asked),
        unanswered=sum(not query.shown for query in asked),
        events=queries.count_events(ws.cache),
        event_bytes=queries.count_event_bytes(ws.cache),
        cache_bytes=sum(path.stat().st_size for path in ws.cache.directory.rglob("*") if path.is_file()),
        deliveries=deliveries(ws, limit),
    )


def deliveries(ws: Workspace, limit: int = 5) -> Deliveries:
    active = {memory.id: memory for memory in all_memories(ws) if memory.state == "active"}
    totals, costs = arrivals.totals(ws.local, active), arrivals.tokens_by_trigger(ws.local)
    most = sorted(totals, key=totals.__getitem__, reverse=True)[:limit]
    never = sorted((active[id] for id in active.keys() - totals), key=lambda memory: memory.created)
    return Deliveries(
        sessions=arrivals.count_sessions(ws.local),
        tokens=sum(costs.values()),
        tokens_by_trigger=costs,
        arrived=len(totals),
        never_arrived=len(never),
        most_delivered=[Delivered(active[id], *totals[id]) for id in most],
        never_delivered=never[:limit],
    )


def most_used(ws: Workspace, limit: int = 5) -> list[Used]:
    """In this clone."""
    active = {memory.id: memory for memory in all_memories(ws) if memory.state == "active"}
    uses = usage.uses(ws, active)
    top = [active[id] for id in sorted(uses, key=lambda id: (-uses[id].times, -uses[id].last))[:limit]]
    return [
        Used(memory, uses[memory.id].times, round(strength, 2))
        for memory, strength in zip(top, usage.strengths(ws, top), strict=True)
    ]


def _tally(memories: list[Memory], field: str) -> dict[str, int]:
    return dict(Counter(getattr(memory, field) for memory in memories).most_common())
