"""What became of a link's evidence. Reading a cached verdict imports no parser."""

from typing import Literal, NamedTuple

State = Literal["fresh", "touched", "stale"]
ChangeKind = Literal[
    "none",
    "moved",  # The same code under another name or owner.
    "file",  # The file changed, and no region can vouch for the text.
    "nearby",  # The region changed around the evidence.
    "evidence",
    "addition",  # New code bears on what the text says.
    "order",
    "renamed",  # The text uses a name that the symbol no longer has.
    "gone",
    "unreadable",  # The file no longer parses.
]
SEVERITY: dict[str, int] = {"fresh": 0, "touched": 1, "stale": 2}


class Finding(NamedTuple):
    """The verdict on one region."""

    state: State
    change: ChangeKind
    symbol: str = ""
    symbol_now: str = ""
    lines: tuple[int, int] | None = None  # Where the region is now.
    changed_share: float = 0.0  # Of the evidence. Chooses between places that the region may have moved to.
