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
    of_note: bool = False  # the note that it was imported from no longer says it
    broken: bool = False  # it is a rule, and would be stale if it were a fact

    @property
    def holds(self) -> bool:
        return self.freshness not in WITHHELD

    @property
    def verified(self) -> bool:
        """Whether this checkout's code was seen to bear it out."""
        return self.freshness in ("fresh", "touched") and not self.broken

    @property
    def rank(self) -> int:
        return FRESHNESS.index(self.freshness)

    def for_rule(self) -> "Verdict":
        """One step milder, since code can break a rule but cannot make it false."""
        if self.freshness == "touched":
            return self._replace(freshness="fresh", reason=None)
        if self.freshness == "stale" and not self.of_note:
            return self._replace(freshness="touched", broken=True)
        return self
