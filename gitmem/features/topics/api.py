"""Browsing, tidying and measuring a store that has grown."""

from collections.abc import Sequence

from gitmem.core import usage
from gitmem.core.lookup import Filter, find
from gitmem.core.memory import Memory
from gitmem.features.conflicts import duplicates
from gitmem.features.conflicts.duplicates import THRESHOLD, Group
from gitmem.features.pruning import prune as pruning
from gitmem.features.pruning.prune import Pruning
from gitmem.features.stats import counts as numbers
from gitmem.features.stats.counts import Stats
from gitmem.features.stats.counts import Used as Used
from gitmem.features.topics import tags as browsing
from gitmem.features.topics.tags import Topics
from gitmem.memories import Memories, current


def topics(
    memories: Memories,
    *,
    page: int = 1,
    kind: str | None = None,
    scope: str | None = None,
    author: str | None = None,
    agent: str | None = None,
    archive: bool = False,
) -> Topics:
    """Tags, largest first, each with its newest memories."""
    filter = Filter(
        kind, scope=scope, author=author, tool=agent, collection="archive" if archive else "memories"
    )
    with current(memories) as ws:
        return browsing.topics(ws, filter, page)


def label(
    memories: Memories,
    *ids: str,
    kind: str | None = None,
    tags: Sequence[str] = (),
    untag: Sequence[str] = (),
) -> list[Memory]:
    with current(memories) as ws:
        return browsing.label(ws, ids, kind, tags, untag)


def near_duplicates(
    memories: Memories,
    *,
    kind: str | None = None,
    tags: Sequence[str] = (),
    scope: str | None = None,
    threshold: float | None = None,
    archive: bool = False,
) -> list[Group]:
    filter = Filter(kind, tags, scope=scope, collection="archive" if archive else "memories")
    with current(memories) as ws:
        return duplicates.groups(ws, filter, THRESHOLD if threshold is None else threshold)


def merge(memories: Memories, *ids: str, text: str | None = None) -> list[Memory]:
    """The first replaces the others; with `text`, it is reworded too."""
    with current(memories) as ws:
        return duplicates.merge(ws, ids, text)


def reinforce(memories: Memories, *ids: str) -> list[Memory]:
    """Renew these memories' strength in this clone, and halve the rate at which it fades."""
    with current(memories) as ws:
        found = [find(ws, id).memory for id in ids]
        usage.record_use(ws, [memory.id for memory in found], reinforce=True)
        return found


def prune(memories: Memories, *, apply: bool = False) -> Pruning:
    with current(memories) as ws:
        return pruning.prune(ws, apply=apply)


def stats(memories: Memories) -> Stats:
    with current(memories) as ws:
        return numbers.stats(ws)


def most_used(memories: Memories, limit: int = 5) -> list[Used]:
    """In this clone."""
    with current(memories) as ws:
        return numbers.most_used(ws, limit)
