"""What a person decides on cards. Call these inside `deciding`, which checks the stamps and allows an undo."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import RULE, Memory
from gitmem.core.stamps import as_seen
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.review import decisions as in_review
from gitmem.review import marks, waiting
from gitmem.upkeep.conflicts.disagreements import resolve
from gitmem.upkeep.inbox.queue import IN_REVIEW, InboxCard, inbox
from gitmem.upkeep.inbox.undoing import Recording, recording
from gitmem.upkeep.settling import cases
from gitmem.upkeep.settling.answers import Answer, settle
from gitmem.upkeep.thinking import proposals
from gitmem.util.errors import AmbiguousIdError, InputError, UnknownMemoryError


class Picked(NamedTuple):
    """A proposal to accept or reject."""

    card: InboxCard
    change: str | None = None  # the id of one of the card's changes; None stands for all

    @property
    def memory(self) -> Memory:
        return self.card.memories[0]


@contextmanager
def deciding(
    ws: Workspace, seen: Mapping[str, str], paths: Sequence[str] | None = None
) -> Iterator[tuple[list[View], Recording]]:
    with as_seen(ws, seen, paths) as shown, recording(ws) as recorded:
        yield shown, recorded


def can_confirm(ws: Workspace, memory: Memory) -> bool:
    """A fact whose code is gone needs new links. A rule outlasts its code."""
    return memory.freshness in ("stale", "touched") and (
        memory.kind == RULE or not ws.judge.is_gone(memory.links)
    )


def answer(ws: Workspace, shown: Sequence[View], verdict: str, kind: str | None = None) -> None:
    """As in `settle`, from a reader who was shown the linked code."""
    answers = [Answer(view.memory.id, verdict, kind=kind, place=view.memory.short_id) for view in shown]
    stamps = {view.memory.id: cases.stamp_of(ws, view, view.memory.paths_now) for view in shown}
    settle(ws, answers, stamps)


def keep(ws: Workspace, ids: Sequence[str], kept: str | None) -> list[Memory]:
    """Settle a contradiction between two memories, or concurrent changes to one. None keeps both sides."""
    first = kept or ids[0]
    other = next(id for id in ids if id != first) if len(ids) > 1 else None
    return resolve(ws, first, other, both=not kept)


def choices(ws: Workspace, ids: Sequence[str]) -> list[Picked]:
    """Each id, or unique prefix, names a proposal, a memory that waits in review, or one change to it."""
    found = inbox(ws)
    named: dict[str, Picked] = {}
    for card in (*found.cards(), *found.cards(IN_REVIEW)):
        named |= {change.id: Picked(card, change.id) for change in card.changes}
        named |= {_bare(memory.id): Picked(card) for memory in card.memories}
    chosen = [_choice(named, id) for id in ids]
    return list({(choice.memory.id, choice.change): choice for choice in chosen}.values())


def accept(ws: Workspace, chosen: Sequence[Picked], **edits: Any) -> list[Memory]:
    """A change in review is marked for the next commit. `edits` are for a model's proposal; see there."""
    derived, unmerged = _by_origin(chosen)
    if unmerged and any(value is not None for value in edits.values()):
        raise InputError(
            f"{unmerged[0].memory.short_id} is no model's proposal, so it is accepted as it is.",
            hint="Accept it, and then edit or move it.",
        )
    for choice in unmerged:
        _require_acceptable(choice)
        in_review.changes_to(ws, choice.memory.id, choice.change)  # It refuses before anything is written.
    saved = proposals.accept(ws, derived, **edits) if derived else []
    for choice in unmerged:
        for change in _change_ids(choice):
            in_review.accept(ws, choice.memory.id, change)
    return saved + [find(ws, choice.memory.id).memory for choice in unmerged]


def reject(ws: Workspace, chosen: Sequence[Picked]) -> None:
    """Only what was proposed goes. The memory that a change was proposed to stays as it stands."""
    derived, unmerged = _by_origin(chosen)
    proposals.reject(ws, derived)
    for choice in unmerged:
        for each in _unmarked(ws, choice.memory) if choice.card.queue == IN_REVIEW else [choice]:
            _turn_down(ws, each)


def _bare(id: str) -> str:
    return id.strip("[] ").lower().rpartition("#")[2]


def _choice(named: Mapping[str, Picked], id: str) -> Picked:
    matches = [choice for key, choice in named.items() if _bare(id) and key.startswith(_bare(id))]
    if not matches:
        raise UnknownMemoryError(
            f"Nothing in the inbox has the id {id[:60]}", hint="`git mem inbox` lists what waits."
        )
    if len(matches) > 1:
        raise AmbiguousIdError(f"Several ids in the inbox start with {id[:60]}", hint="Give more of it.")
    card, short_id = matches[0].card, matches[0].memory.short_id
    if card.kind not in ("derived", "unmerged"):
        raise InputError(
            f"{short_id} is no proposal.", hint="`git mem inbox` names the commands that settle it."
        )
    if card.queue == IN_REVIEW and card.subject.state != waiting.MARKED:
        raise InputError(
            f"{short_id} is committed {card.subject.state}, so its pull request decides on it.",
            hint="To turn it down, delete its file in .gitmem/ there, or change it back.",
        )
    return matches[0]


def _by_origin(chosen: Sequence[Picked]) -> tuple[list[str], list[Picked]]:
    derived = [choice.memory.id for choice in chosen if choice.card.kind == "derived"]
    return derived, [choice for choice in chosen if choice.card.kind != "derived"]


def _require_acceptable(choice: Picked) -> None:
    short_id = choice.memory.short_id
    if choice.card.queue == IN_REVIEW:
        raise InputError(f"{short_id} is accepted already.", hint="Your next commit adds its file.")
    rivals = [change for change in choice.card.changes if change.action in ("edit", "forget", "replace")]
    if len(rivals) > 1 and not choice.change:
        listed = ", ".join(f"{change.id[:8]} ({change.action})" for change in rivals)
        raise InputError(
            f"{short_id} has rival proposals: {listed}", hint="Accept one of them by its own id."
        )


def _change_ids(choice: Picked) -> Sequence[str | None]:
    """Only those that the card shows: the memory may have others, such as on another branch."""
    return [choice.change] if choice.change else [change.id for change in choice.card.changes] or [None]


def _turn_down(ws: Workspace, choice: Picked) -> None:
    ids = _change_ids(choice)
    successors = [change.successor for change in choice.card.changes if change.id in ids and change.successor]
    waiting_too = {id for id in successors if _has_no_file(ws, id)}
    rejected = [(choice.memory.id, id) for id in ids] + [(id, None) for id in waiting_too]
    before = set(marks.on_memories(ws, [id for id, _ in rejected]))
    for id, change in rejected:
        in_review.reject(ws, id, change)
    # A rejection changes no file, so it must not wait for a commit.
    marks.unmark(ws, set(marks.on_memories(ws, [id for id, _ in rejected])) - before)


def _has_no_file(ws: Workspace, id: str) -> bool:
    """A replacement goes with the change that proposed it, unless a branch has it."""
    return any(
        each.memory.id == id and not each.changes and each.state in (waiting.PROPOSED, waiting.NOT_MERGED)
        for each in waiting.waiting(ws)
    )


def _unmarked(ws: Workspace, memory: Memory) -> list[Picked]:
    """Takes a memory out of the next commit. Returns the proposals that its marked changes are then."""
    ids = [id for id in (memory.id, memory.successor) if id]
    marked = marks.waiting_at(ws, marks.places_here(ws), ids)
    marks.unmark(ws, marked)
    events = {mark.event for mark in marked}
    return [
        Picked(
            InboxCard(IN_REVIEW, "unmerged", each, [each.memory], [c for c in each.changes if c.id in events])
        )
        for each in waiting.waiting(ws)
        if each.memory.id == memory.id and each.state in (waiting.PROPOSED, waiting.NOT_MERGED)
        if not each.changes or events.intersection(change.id for change in each.changes)
    ]
