"""Upkeep's results as compact text, shared by the command and the MCP server."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.render.memory import line
from gitmem.text import MOST_LISTED, and_more, counted, one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Conflict, Memory
    from gitmem.features.conflicts.api import Conflicts
    from gitmem.features.conflicts.duplicates import Group
    from gitmem.features.pruning.prune import Pruning
    from gitmem.features.stats.counts import Stats
    from gitmem.features.topics.tags import Topics

_COMPARED_CHARACTERS = 300


class Advice(NamedTuple):
    """What to do next: a person types commands, an agent calls tools."""

    concurrent: str
    contradiction: str
    merge: str
    page: str
    prune: str
    decide: str


COMMANDS = Advice(
    concurrent="Keep one side: git mem resolve SIDE. Keep both as two memories: add --both",
    contradiction="Keep one: git mem resolve KEEP OTHER. Both are true: add --both",
    merge="Merge a group into its first: git mem consolidate ID ID... [--text TEXT]",
    page="--page {page}",
    prune="Nothing was changed. To do it: git mem prune --apply",
    decide="Decide with git mem inbox accept ID, or git mem inbox reject ID",
)
TOOLS = Advice(
    concurrent="Call resolve(keep=SIDE), with both=true to keep both.",
    contradiction="Check the code, then call resolve(keep, other), with both=true if both hold.",
    merge="Merge a group into its first with merge(ids, text?).",
    page="page={page}",
    prune="Nothing was changed. If the user agrees, call prune(apply=true).",
    decide="Show these to the user, and call decide(ids, accept) with their answer.",
)


def whole(memory: Memory) -> str:
    """Where two texts are compared, a title is not enough."""
    source = memory.details.get("source")
    cited = f", from {one_line(source, 100)}" if isinstance(source, str) else ""
    return line(memory, one_line(memory.text, _COMPARED_CHARACTERS)) + cited


def conflicts(found: Conflicts, advice: Advice, limit: int | None = None) -> str:
    rows = []
    if found.concurrent:
        rows.append(f"{counted(len(found.concurrent))} with concurrent changes:")
        for memory, sides in found.concurrent[:limit]:
            rows += [line(memory), *map(_side, sides)]
        rows += [*and_more(found.concurrent, limit), advice.concurrent, ""]
    if found.contradictions:
        rows.append(f"{counted(len(found.contradictions), 'likely contradiction')}, the older memory first:")
        for older, newer, reason, _ in found.contradictions[:limit]:
            rows += [whole(older), whole(newer), f"  {one_line(reason, 100)}", ""]
        rows += [*and_more(found.contradictions, limit), advice.contradiction]
    return "\n".join([*(rows or ["No conflicts."]), found.notice or ""]).rstrip()


def resolved(memories: Sequence[Memory]) -> str:
    return "\n".join(f"{'Kept' if m.state == 'active' else 'Retired'} {line(m)}" for m in memories)


def groups(found: Sequence[Group], advice: Advice, limit: int | None = None) -> str:
    if not found:
        return "No near-duplicates."
    rows = [f"{counted(len(found), 'group')} of near-duplicates:"]
    for memories, similarity in found[:limit]:
        rows += [*map(whole, memories), f"  similarity {similarity:.2f}", ""]
    return "\n".join([*rows, *and_more(found, limit), advice.merge])


def topics(found: Topics, advice: Advice) -> str:
    rows = []
    for tag, total, newest in found.topics:
        rows.append(f"{'No tag' if tag is None else '#' + one_line(tag)} ({total:,})")
        rows += [f"  {line(memory)}" for memory in newest]
    if found.page < found.pages:
        rows.append(f"Page {found.page} of {found.pages}. Next: {advice.page.format(page=found.page + 1)}")
    return "\n".join(rows) or "No memories here."


def labelled(memories: Sequence[Memory]) -> str:
    return "\n".join(line(m) + "".join(f" #{one_line(tag)}" for tag in m.tags) for m in memories)


def pruning(found: Pruning, advice: Advice, limit: int | None = None) -> str:
    forget, remove = ("Forgot", "Removed") if found.applied else ("Would forget", "Would remove")
    rows = []
    for memories, heading in (
        (found.stale, f"{forget} {counted(len(found.stale))}, stale for a month or more:"),
        (found.weak, f"{forget} {counted(len(found.weak), 'private memory')}, long unused:"),
    ):
        rows += [heading, *map(line, memories[:limit]), *and_more(memories, limit)] if memories else []
    if edges := found.dead_edges:
        rows.append(f"{remove} {counted(len(edges), 'edge')} to retired memories:")
        rows += [f"  {a[:-8]} {relation} {b[:-8]}" for a, relation, b in edges[:limit]] + and_more(
            edges, limit
        )
    if not rows:
        rows.append("Nothing to prune.")
    elif not found.applied:
        rows.append(advice.prune)
    else:
        retired = " ".join(memory.short_id for memory in found.stale + found.weak)
        rows += [f"To undo: git mem restore {retired}"] if retired else []
        rows += ["To put an edge back: git mem graph link, with its line above"] if edges else []
    if shared := found.weak_but_shared:
        rows.append(f"\nLong unused in this clone, but others may use them, so they stay ({len(shared):,}):")
        rows += [*map(line, shared[: limit or MOST_LISTED]), *and_more(shared, limit or MOST_LISTED)]
    return "\n".join(rows)


def stats(found: Stats) -> str:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {one_line(name, 40)}" for name, count in counts.items()) or "none"

    rows = {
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
    used = [f"{times:>6,}× {line(memory)}" for memory, times, _ in found.most_used]
    return "\n".join(
        [*(f"{name + ':':<11}{row}" for name, row in rows.items()), *["Most used:"][: len(used)], *used]
    )


def _side(side: Conflict) -> str:
    what = {"forget": "forgets it", "replace": f"replaces it with {(side.successor or '')[:8]}"}
    said = what.get(side.action) or one_line(side.text or "", _COMPARED_CHARACTERS)
    return f"  side {side.id[:8]}, {one_line(side.author.partition(' <')[0], 60)}, {side.time[:10]}: {said}"
