"""Everything that awaits a decision, in the order of the inbox."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from gitmem.dashboard.census import Census
from gitmem.features.conflicts.disagreements import conflicts
from gitmem.features.thinking.proposals import inbox
from gitmem.memories import Memories, current


class Waiting(NamedTuple):
    queues: dict[str, Sequence[Any]]

    def total(self, only: str = "") -> int:
        return sum(len(items) for name, items in self.queues.items() if only in ("", name))

    def items(self, only: str, part: slice) -> list[tuple[str, Any]]:
        """Each with the name of its queue."""
        every = ((name, item) for name, items in self.queues.items() if only in ("", name) for item in items)
        return list(islice(every, part.start, part.stop))


@lru_cache(maxsize=4)
def waiting(memories: Memories, version: str, census: Census) -> Waiting:
    """Kept until the `version` changes."""
    with current(memories) as ws:
        found, proposals = conflicts(ws, likely=False), inbox(ws)
    return Waiting(
        {
            "stale": census.waiting["stale"],
            "conflicts": [*found.concurrent, *found.contradictions],
            "proposals": [*census.waiting["proposed"], *proposals],
            "touched": census.waiting["touched"],
            "unapproved": census.waiting["unapproved"],
        }
    )
