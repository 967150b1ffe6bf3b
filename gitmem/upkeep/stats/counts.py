"""The store in numbers."""

from collections import Counter
from typing import NamedTuple

from gitmem.core import usage
from gitmem.core.all_memories import all_memories
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.pruning.prune import WEAK
from gitmem.upkeep.stats.decisions import waiting


class Used(NamedTuple):
    memory: Memory
    times: int
    strength: float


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


def stats(ws: Workspace) -> Stats:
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
        most_used=most_used(ws),
        queries=len(asked),
        unanswered=sum(not query.shown for query in asked),
        events=queries.count_events(ws.cache),
        event_bytes=queries.count_event_bytes(ws.cache),
        cache_bytes=sum(path.stat().st_size for path in ws.cache.directory.rglob("*") if path.is_file()),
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
