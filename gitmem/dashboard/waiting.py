"""Everything that awaits a decision, in the order of the inbox."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from gitmem.dashboard.census import Census
from gitmem.features.conflicts import api
from gitmem.features.thinking import api as thinking
from gitmem.memories import Memories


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
    found = api.conflicts(memories, likely=False)
    return Waiting(
        {
            "stale": census.waiting["stale"],
            "conflicts": [*found.concurrent, *found.contradictions],
            "proposals": [*census.waiting["proposed"], *thinking.inbox(memories)],
            "touched": census.waiting["touched"],
            "unapproved": census.waiting["unapproved"],
        }
    )
