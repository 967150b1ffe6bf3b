"""What a checkout says about a memory."""

from typing import NamedTuple

from gitmem.store.links import Link

# Best first. A version takes its worst link's verdict, and a text its best version's.
FRESHNESS = ("fresh", "unlinked", "unchecked", "touched", "stale", "elsewhere")
WITHHELD = ("stale", "elsewhere")
ANOTHER_REPOSITORY = "its links belong to another repository"


class Verdict(NamedTuple):
    freshness: str
    reason: str | None = None
    links: tuple[Link, ...] = ()  # of the version that was judged

    @property
    def holds(self) -> bool:
        return self.freshness not in WITHHELD

    @property
    def verified(self) -> bool:
        """Whether this checkout's code was seen to bear it out."""
        return self.freshness in ("fresh", "touched")

    @property
    def rank(self) -> int:
        return FRESHNESS.index(self.freshness)
