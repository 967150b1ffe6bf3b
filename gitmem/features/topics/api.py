"""For the dashboard's overview."""

from gitmem.features.stats import counts
from gitmem.features.stats.counts import Used as Used
from gitmem.memories import Memories, current


def most_used(memories: Memories, limit: int) -> list[Used]:
    with current(memories) as ws:
        return counts.most_used(ws, limit)
