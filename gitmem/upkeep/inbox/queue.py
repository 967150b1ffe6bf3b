"""The one queue. Settling, conflicts, review and models each say what waits; this gives each memory one card."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.all_memories import all_memories, all_views
from gitmem.core.lookup import find
from gitmem.core.memory import Conflict, Memory
from gitmem.core.workspace import Workspace
from gitmem.review import waiting
from gitmem.store.links import Link
from gitmem.upkeep.conflicts.disagreements import conflicts
from gitmem.upkeep.settling import cases
from gitmem.upkeep.thinking import proposals

DUE = ("stale", "conflicts", "proposals", "not-merged", "touched")
IN_REVIEW = "in-review"  # A pull request decides on these, so they are not counted.
_QUEUE_OF_STATE = {waiting.PROPOSED: "proposals", waiting.NOT_MERGED: "not-merged"}


class InboxCard(NamedTuple):
    queue: str
    kind: str  # unsettled, concurrent, contradiction, derived or unmerged
    subject: Any  # by its kind: a Memory, Concurrent, Contradiction, Proposal or Waiting
    memories: Sequence[Memory]  # that a decision is about
    changes: Sequence[Conflict] = ()  # that a decision chooses among


class Inbox(NamedTuple):
    queues: dict[str, list[InboxCard]]
    in_review: list[waiting.Waiting]  # also what has a card for another reason

    def counts(self) -> dict[str, int]:
        return {name: len(cards) for name, cards in self.queues.items()}

    def total(self, only: str = "") -> int:
        return sum(len(self.queues[name]) for name in ([only] if only else DUE))

    def cards(self, only: str = "") -> Iterator[InboxCard]:
        return chain.from_iterable(self.queues[name] for name in ([only] if only else DUE))

    def page(self, only: str, part: slice) -> list[InboxCard]:
        return list(islice(self.cards(only), part.start, part.stop))


class _KeptCards(NamedTuple):
    """A page asks every few seconds, and judging the queue is dear."""

    memories: list[Memory]
    paths: set[str]  # with the code of those that may need settling
    valid_for: object
    disputes: list[InboxCard]
    unsettled: list[InboxCard]


_KEPT: WeakKeyDictionary[Workspace, _KeptCards] = WeakKeyDictionary()


def inbox(ws: Workspace) -> Inbox:
    """A memory that waits for several reasons gets the card of the first."""
    kept, in_review = _kept(ws), waiting.waiting(ws)
    unmerged = _unmerged(in_review)
    due = [card for card in unmerged if card.queue != IN_REVIEW]
    decided = [card for card in unmerged if card.queue == IN_REVIEW]
    queues: dict[str, list[InboxCard]] = {name: [] for name in (*DUE, IN_REVIEW)}
    shown: set[str] = set()
    for card in (*kept.disputes, *due, *kept.unsettled, *decided):
        ids = [memory.id for memory in card.memories]
        if not shown.issuperset(ids):
            queues[card.queue].append(card)
            shown.update(ids, (change.successor for change in card.changes if change.successor))
    return Inbox(queues, in_review)


def _kept(ws: Workspace) -> _KeptCards:
    memories, kept = all_memories(ws), _KEPT.get(ws)
    if kept and kept.memories is memories and kept.valid_for == _valid_for(ws, kept.paths):
        return kept
    in_doubt = [m for m in memories if m.state == "active" and m.freshness in ("stale", "touched")]
    paths = {path for memory in in_doubt for path in memory.paths_now}
    valid_for = _valid_for(ws, paths)
    due = {view.number: view.memory for view in all_views(ws) if cases.waits(ws, view)}
    unsettled = [due[number] for number in cases.by_urgency(ws, due)]
    cards = [InboxCard(memory.freshness, "unsettled", memory, [memory]) for memory in unsettled]
    _KEPT[ws] = _KeptCards(memories, paths, valid_for, _disputes(ws), cards)
    return _KEPT[ws]


def _valid_for(ws: Workspace, paths: set[str]) -> object:
    # A memory that was answered "unsure" returns when its code changes, although its verdict stays.
    return ws.cache.change, ws.judge.checkout.blobs(paths)


def _disputes(ws: Workspace) -> list[InboxCard]:
    found = conflicts(ws, likely=False)
    return [
        *(InboxCard("conflicts", "concurrent", each, [each.memory], each.sides) for each in found.concurrent),
        *(
            InboxCard("conflicts", "contradiction", pair, [pair.older, pair.newer])
            for pair in found.contradictions
        ),
        *(
            InboxCard("proposals", "derived", each, [find(ws, each.id).memory])
            for each in proposals.inbox(ws)
        ),
    ]


def _unmerged(in_review: list[waiting.Waiting]) -> list[InboxCard]:
    """Changes come before whole memories, so that a replacement shares the card of what it replaces."""
    found = sorted(in_review, key=lambda each: not each.changes)
    return [
        InboxCard(_QUEUE_OF_STATE.get(each.state, IN_REVIEW), "unmerged", each, [each.memory], each.changes)
        for each in found
    ]


def proposed_links(ws: Workspace, card: InboxCard) -> dict[str, list[str]]:
    """By the change's id, the links of those of a card's changes that would give the memory other ones."""
    if card.kind != "unmerged" or not card.changes:
        return {}
    view = find(ws, card.memories[0].id)
    now = {(link.path, link.symbol) for link in view.memory.links}
    relinking = {change.id: change for change in card.changes if change.action in ("edit", "relink")}
    found = {}
    for event in view.record.events:
        links = list(map(Link.from_stored, event.data.get("links", ()))) if event.id in relinking else None
        if links is not None and (event.type == "confirm" or {(k.path, k.symbol) for k in links} != now):
            found[event.id] = list(map(str, links))
    return found
