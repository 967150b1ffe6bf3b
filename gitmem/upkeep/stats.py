"""The store in numbers."""

from collections import Counter
from typing import NamedTuple

from gitmem.core import arrivals, usage
from gitmem.core.all_memories import all_memories
from gitmem.core.arrivals import TRIGGERS
from gitmem.core.memory import Memory
from gitmem.core.render.memory import line
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.conflicts.concurrent import in_conflict
from gitmem.upkeep.pruning import WEAK
from gitmem.util.text import counted, one_line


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
    used = [
        Used(m, uses[m.id].times, round(s, 2)) for m, s in zip(active, strengths, strict=True) if m.id in uses
    ]
    asked = usage.logged_queries(ws)
    return Stats(
        active=len(active),
        retired=len(memories) - len(active),
        pinned=sum(memory.pinned for memory in active),
        kinds=_tally(active, "kind"),
        scopes=_tally(active, "scope"),
        freshness=_tally(active, "freshness"),
        agents=_tally(active, "tool"),
        edges=queries.count_terms(ws.cache, "edge"),
        conflicts=len(in_conflict(ws)),
        proposals=queries.count_proposals(ws.cache),
        used=len(uses),
        weak=sum(strength < WEAK for strength in strengths),
        most_used=sorted(used, key=lambda each: uses[each.memory.id], reverse=True)[:limit],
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


def _tally(memories: list[Memory], field: str) -> dict[str, int]:
    return dict(Counter(getattr(memory, field) for memory in memories).most_common())


def as_text(found: Stats) -> str:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {one_line(name, 40)}" for name, count in counts.items()) or "none"

    figures = {
        "Memories": f"{found.active:,} active, {found.retired:,} retired, {found.pinned:,} pinned",
        "Freshness": tally(found.freshness),
        "Kinds": tally(found.kinds),
        "Scopes": tally(found.scopes),
        "Saved by": tally(found.agents),
        "Edges": f"{found.edges:,}",
        "Waiting": f"{counted(found.conflicts, 'conflict')}, {counted(found.proposals, 'proposal')}",
        "Use here": f"{found.used:,} used, {found.weak:,} weak",
        "Queries": f"{found.queries:,} logged, {found.unanswered:,} found nothing",
        "Size": f"{counted(found.events, 'event')} in {found.event_bytes / 1000:,.0f} kB, "
        f"cache {found.cache_bytes / 1000:,.0f} kB",
    }
    rows = [f"{name + ':':<11}{figure}" for name, figure in figures.items()]
    if found.most_used:
        rows += ["Most used:", *(f"{times:>6,}× {line(memory)}" for memory, times, _ in found.most_used)]
    return "\n".join([*rows, "", *_delivery_rows(found.deliveries)])


def _delivery_rows(found: Deliveries) -> list[str]:
    if not found.sessions:
        return ["Nothing has been delivered to an agent in this clone. `git mem doctor` checks the hooks."]
    rows = [
        f"Delivered: {counted(found.arrived)} in {counted(found.sessions, 'session')}, "
        f"for {counted(found.tokens, 'token')} ({found.tokens // found.sessions:,} a session)"
    ]
    rows += [f"{tokens:>7,} {TRIGGERS[trigger]}" for trigger, tokens in found.tokens_by_trigger.items()]
    if found.most_delivered:
        rows += ["Most delivered:", *(f"{one.times:>6,}× {line(one.memory)}" for one in found.most_delivered)]
    if found.never_delivered:
        rows.append(f"Never delivered: {found.never_arrived:,}. The oldest:")
        rows += [f"        {line(memory)}" for memory in found.never_delivered]
    return rows
