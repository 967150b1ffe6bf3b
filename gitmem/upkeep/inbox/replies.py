"""The inbox as text, for the command and the MCP tools. What they list is stamped, for the decision that follows."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from gitmem.core.memory import Conflict, Memory
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, indented, line, spelled
from gitmem.core.stamps import ChangedError, stamp, successors
from gitmem.core.workspace import Workspace
from gitmem.review import waiting
from gitmem.store.labels import LABELS
from gitmem.upkeep.conflicts.disagreements import side_row
from gitmem.upkeep.inbox import decisions
from gitmem.upkeep.inbox.queue import DUE, IN_REVIEW, Inbox, InboxCard, proposed_links
from gitmem.upkeep.thinking import replies as model_replies
from gitmem.util.text import and_more, counted, one_line

_SHOWN = "inbox-shown"  # the name under which the last listing's stamps are kept
_NOTHING_WAITS = "Nothing waits for a decision. `git mem conflicts` also looks for likely contradictions."
_HEADINGS = {
    "stale": ("stale memory", "stale memories", "withheld from agents"),
    "conflicts": ("conflict", "conflicts", "with two sides to choose from"),
    "proposals": ("proposal", "proposals", "not served until accepted"),
    "not-merged": ("change of yours", "changes of yours", "not merged, and on no branch"),
    "touched": ("touched memory", "touched memories", "served although the code has changed"),
    IN_REVIEW: ("change in review", "changes in review", "approved once merged"),
}
_NEXT = {
    COMMANDS: {
        "unsettled": "Still true: git mem confirm {0}. Else: git mem edit {0} TEXT, or git mem forget {0}",
        "gone": "Its code is gone: git mem confirm {0} -f PATH, or git mem forget {0}",
        "concurrent": "Keep one: git mem resolve {0}, or git mem resolve {1}. Keep both: add --both",
        "contradiction": "Keep the first: git mem resolve {0} {1}. The second: swap them. Both: add --both",
        "proposal": "git mem inbox accept {0}, or git mem inbox reject {0}",
        "withdraw": "To drop it: git mem inbox reject {0}",
        "committed": "git mem show {0}",
    },
    TOOLS: {
        "unsettled": "Check it with settle, or call confirm({0}) or forget({0}).",
        "gone": "Its code is gone: confirm({0}, files), or forget({0}).",
        "concurrent": "resolve(keep={0}), or resolve(keep={1}); both=true keeps both.",
        "contradiction": "resolve(keep={0}, other={1}), or the other way round; both=true keeps both.",
        "proposal": "Ask the user, then decide([{0}], accept).",
        "withdraw": "To drop it: decide([{0}], accept=false).",
        "committed": "show({0})",
    },
}


def heading(queue: str, count: int) -> str:
    singular, plural, meaning = _HEADINGS[queue]
    return f"{counted(count, singular, plural)}, {meaning}"


def listing(ws: Workspace, found: Inbox, voice: Voice, limit: int) -> str:
    """At most `limit` cards of each queue."""
    blocks = [] if found.total() else [_NOTHING_WAITS]
    stamps: dict[str, str] = {}
    for queue in filter(found.queues.get, (*DUE, IN_REVIEW)):
        cards = found.queues[queue]
        rows = [f"{heading(queue, len(cards))}:"]
        for card in cards[:limit]:
            rows += [*_rows(ws, card), f"  → {_next(ws, card, voice)}"]
            stamps |= {memory.id: stamp(ws, memory, []) for memory in card.memories}
        blocks.append("\n".join(rows + and_more(cards, limit, " (git mem inbox --limit N)")))
    ws.local.set(f"{_SHOWN} {ws.tool}", json.dumps(stamps))
    return "\n\n".join(blocks)


def as_json(ws: Workspace, found: Inbox, limit: int) -> dict[str, Any]:
    items = [
        {
            "queue": queue,
            "memories": card.memories,
            "changes": card.changes,
            "next": _next(ws, card, COMMANDS),
        }
        for queue, cards in found.queues.items()
        for card in cards[:limit]
    ]
    from_models = [card.subject for card in found.cards() if card.kind == "derived"]
    return {"counts": found.counts(), "items": items, "proposals": from_models}


def decide(
    ws: Workspace, chosen: Sequence[decisions.Picked], voice: Voice, *, accept: bool, **edits: Any
) -> tuple[list[Memory], str]:
    """Returns what was accepted, and the reply. Refused if a proposal has changed since it was last listed."""
    listed = json.loads(ws.local.get(f"{_SHOWN} {ws.tool}") or "{}")
    seen = {each.memory.id: listed.pop(each.memory.id, None) or stamp(ws, each.memory, []) for each in chosen}
    accepted: list[Memory] = []
    try:
        with decisions.deciding(ws, seen, []):
            if accept:
                accepted = decisions.accept(ws, chosen, **edits)
            else:
                decisions.reject(ws, chosen)
    except ChangedError as error:
        raise ChangedError(error.message, hint="List the inbox again, and read it as it is now.") from None
    ws.local.set(f"{_SHOWN} {ws.tool}", json.dumps(listed))
    if not accept:
        return [], "\n".join(f"Rejected {what([each])}" for each in chosen)
    in_review = {each.memory.id for each in chosen if each.card.kind == "unmerged"}
    rows = [f"Accepted {line(each)}" for each in accepted if each.id in in_review]
    rows.append(model_replies.accepted(ws, [each for each in accepted if each.id not in in_review], voice))
    return accepted, "\n".join(rows).strip()


def what(chosen: Sequence[decisions.Picked]) -> str:
    if len(chosen) > 1:
        return counted(len(chosen), "proposal")
    return f"{'the change to ' if chosen[0].card.changes else ''}{named([chosen[0].memory])}"


def named(memories: Sequence[Memory]) -> str:
    """What an action was about."""
    if len(memories) > 1:
        return counted(len(memories))
    return f"[{memories[0].short_id}] {memories[0].title}"


def still_active(replacements: Sequence[Memory]) -> list[str]:
    """For the memories that had replaced some that were just restored."""
    return [
        f"Its replacement is active too, so forget one if they disagree: {named([memory])}"
        for memory in replacements
        if memory.state == "active"
    ]


def whereabouts(found: waiting.Waiting) -> str:
    return {
        waiting.PROPOSED: "as it stands" if found.changes else f"proposed by {_person(found.memory.author)}",
        waiting.NOT_MERGED: "as it stands" if found.changes else "yours, and no branch has it",
        waiting.MARKED: "goes into your next commit",
        waiting.ON_THIS_BRANCH: "committed on this branch",
        waiting.ON_ANOTHER_BRANCH: f"on the branch {one_line(found.branch or '', 80)}",
    }[found.state]


def _person(identity: str) -> str:
    return one_line(identity.partition(" <")[0], 60)


def _rows(ws: Workspace, card: InboxCard) -> Iterator[str]:
    if card.kind == "derived":
        yield model_replies.proposals([card.subject], "").rstrip()
    elif card.kind == "unmerged":
        yield from _unmerged(ws, card)
    else:
        yield from (line(memory, one_line(memory.text, 300)) for memory in card.memories)
        yield from map(side_row, card.changes)


def _unmerged(ws: Workspace, card: InboxCard) -> Iterator[str]:
    """Whoever accepts must have read all that an agent would get."""
    memory, links = card.memories[0], proposed_links(ws, card)
    yield f"[{memory.short_id}] {whereabouts(card.subject)}{'; retired' if memory.state != 'active' else ''}:"
    yield from _whole(memory, "    ")
    for change in card.changes:
        yield f"  {_person(change.author)} would {change.action} it ({change.id[:8]})"
        yield from _changed(ws, memory, change)
        if change.id in links:
            yield f"    · Links: {one_line(spelled(links[change.id]), 1000) or 'none'}"


def _changed(ws: Workspace, memory: Memory, change: Conflict) -> list[str]:
    successor = successors(ws, memory).get(change.successor or "")
    if successor:
        return _whole(successor, "    ")
    return [indented(change.text, "    ")] if change.text else []


def _whole(memory: Memory, margin: str) -> list[str]:
    values = {"Links": memory.links} | {
        label.heading or name.capitalize(): getattr(memory, name)
        for name, label in LABELS.items()
        if getattr(memory, name) != label.unset
    }
    rows = [f"{margin}· {name}: {one_line(spelled(value), 1000)}" for name, value in values.items() if value]
    return [indented(memory.text, margin), *rows]


def _next(ws: Workspace, card: InboxCard, voice: Voice) -> str:
    ids, step = [memory.short_id.removeprefix("proposals#") for memory in card.memories], card.kind
    if card.kind == "concurrent":
        ids = [side.id[:8] for side in card.changes]
    elif card.kind == "unsettled" and not decisions.can_confirm(ws, card.subject):
        step = "gone"
    elif card.kind == "derived":
        step = "withdraw" if card.subject.outdated else "proposal"
    elif card.queue == IN_REVIEW:
        step = "withdraw" if card.subject.state == waiting.MARKED else "committed"
    elif card.kind == "unmerged":
        step, ids = "proposal", [change.id[:8] for change in card.changes] if card.changes[1:] else ids
        return "\n  → ".join(_NEXT[voice][step].format(id) for id in ids)
    return _NEXT[voice][step].format(*ids)
