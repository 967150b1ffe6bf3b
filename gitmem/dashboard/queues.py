"""The inbox's queues. Settling, conflicts and review say what waits; this gives each memory one card."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.lookup import find
from gitmem.core.memory import Conflict, Memory
from gitmem.core.workspace import Workspace
from gitmem.dashboard.memory_index import MemoryIndex
from gitmem.review import waiting as review
from gitmem.upkeep.conflicts.disagreements import conflicts
from gitmem.upkeep.settling import cases
from gitmem.upkeep.thinking import proposals

DUE = ("stale", "conflicts", "proposals", "touched", "unapproved")
DECIDED = ("in-review",)  # It has a tab, and is not counted.


class Card(NamedTuple):
    queue: str
    template: str  # a macro of cards.html
    subject: Any
    memories: Sequence[Memory]  # that its buttons act on
    successors: Sequence[str] = ()  # the ids of the replacements that it also decides on


class Queues(NamedTuple):
    cards: dict[str, list[Card]]  # by queue

    def total(self, only: str = "") -> int:
        return sum(map(len, self._chosen(only)))

    def page(self, only: str, part: slice) -> list[Card]:
        return list(islice((card for queue in self._chosen(only) for card in queue), part.start, part.stop))

    def holding(self, id: str) -> str | None:
        return next(
            (name for name, cards in self.cards.items() for c in cards if c.memories[0].id == id), None
        )

    def _chosen(self, only: str) -> list[list[Card]]:
        return [self.cards[name] for name in ([only] if only else DUE)]


class _Kept(NamedTuple):
    valid_for: object
    disputes: list[Card]
    unsettled: list[Card]


_KEPT: WeakKeyDictionary[MemoryIndex, _Kept] = WeakKeyDictionary()


def read_queues(ws: Workspace, index: MemoryIndex) -> Queues:
    """A memory that waits for several reasons gets the card of the first."""
    # A memory that was answered "unsure" returns when its code changes, although its verdict stays.
    valid_for = (ws.cache.change, ws.judge.checkout.blobs(index.paths_in_doubt))
    if index not in _KEPT or _KEPT[index].valid_for != valid_for:
        _KEPT[index] = _Kept(valid_for, _disputes(ws), _unsettled(ws, index))
    proposed, unapproved = _review(ws)
    queues: dict[str, list[Card]] = {name: [] for name in (*DUE, *DECIDED)}
    shown: set[str] = set()
    for card in (*_KEPT[index].disputes, *proposed, *_KEPT[index].unsettled, *unapproved):
        ids = [memory.id for memory in card.memories]
        if not shown.issuperset(ids):
            queues[card.queue].append(card)
            shown.update(ids, card.successors)
    return Queues(queues)


def _disputes(ws: Workspace) -> list[Card]:
    found, derived = conflicts(ws, likely=False), proposals.inbox(ws)
    return [
        *(Card("conflicts", "concurrent", c, [c.memory], _successors(c.sides)) for c in found.concurrent),
        *(
            Card("conflicts", "contradiction", pair, [pair.older, pair.newer])
            for pair in found.contradictions
        ),
        *(Card("proposals", "derived", each, [find(ws, each.id).memory]) for each in derived),
    ]


def _unsettled(ws: Workspace, index: MemoryIndex) -> list[Card]:
    waiting = [view.memory for view in cases.queue(ws, among={memory.id for memory in index.in_doubt})]
    return [Card(m.freshness, "unsettled", m, [m]) for m in waiting]


def _review(ws: Workspace) -> tuple[list[Card], list[Card]]:
    """The cards for proposed changes, and those for memories that are not approved."""
    proposed, unapproved = [], []
    for memory, state, changes, _ in review.waiting(ws):
        if state not in (review.NOT_MERGED, review.PROPOSED):
            unapproved.append(Card("in-review", "listed", memory, [memory]))
        elif changes:
            proposed.append(Card("proposals", "proposed", memory, [memory], _successors(changes)))
        else:
            unapproved.append(Card("unapproved", "unlisted", memory, [memory]))
    return proposed, unapproved


def _successors(changes: Iterable[Conflict]) -> list[str]:
    return [change.successor for change in changes if change.successor]
