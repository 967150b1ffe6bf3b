"""The store's figures, and recall's score, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.core.arrivals import TRIGGERS
from gitmem.core.render.memory import line
from gitmem.util.text import MOST_LISTED, and_more, counted, one_line

if TYPE_CHECKING:
    from gitmem.upkeep.stats.counts import Deliveries, Stats
    from gitmem.upkeep.stats.evaluation import Evaluation


def stats(found: Stats) -> str:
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
    return "\n".join([*rows, "", *_deliveries(found.deliveries)])


def _deliveries(found: Deliveries) -> list[str]:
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


def evaluation(found: Evaluation) -> str:
    rows = []
    if found.answerable:
        rows.append(
            f"{counted(found.answerable, 'question')} with an answer: first for {found.hit_at_1:.0%}, "
            f"among the first five for {found.hit_at_5:.0%}, mean reciprocal rank {found.mrr:.2f}"
        )
    if found.unanswerable:
        rows.append(
            f"{counted(found.unanswerable, 'question')} without: nothing returned for {found.silent:.0%}"
        )
    if found.skipped:
        rows.append(
            f"Skipped {counted(found.skipped, 'question')} whose answers are retired or withheld here"
        )
    for query, answers, shown in found.misses[:MOST_LISTED]:
        wanted, got = (" ".join(id[:-8] for id in ids) or "nothing" for ids in (answers, shown))
        rows.append(f"Missed: {one_line(query, 100)} (wanted {wanted}; got {got})")
    rows += and_more(found.misses, MOST_LISTED, ", which --json lists")
    return "\n".join([*rows, found.notice or ""]).rstrip()
