"""A memory's story as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.core.arrivals import TRIGGERS, Arrival
from gitmem.core.render.memory import Voice, shown, spelled
from gitmem.store.labels import LABELS
from gitmem.util.text import MOST_LISTED, and_more, counted, one_line

if TYPE_CHECKING:
    from gitmem.core.history import PastChange, Story
    from gitmem.core.memory import Memory

_DID = {
    "remember": "Saved",
    "edit": "Edited",
    "confirm": "Confirmed",
    "repeat": "Seen again",
    "forget": "Forgotten",
    "replace": "Replaced",
    "restore": "Restored",
    "undo": "Undone",
    "label": "Labelled",
    "relate": "Linked",
    "unrelate": "Unlinked",
    "annotate": "Noted",
}
_HEADINGS = {
    **{name: (label.heading or name).lower() for name, label in LABELS.items()},
    "untag": "tags removed",
    "source": "from",
    "successor": "replaced by",
    "relation": "as",
    "target": "with",
    "answer": "verdict",
    "model": "by the model",
}


def told(story: Story, voice: Voice) -> str:
    rows = [shown([story.memory], voice)]
    if story.delivery:
        outcome = "It would arrive." if story.delivery.arrives else "It would not arrive."
        return f"{rows[0]}\n\n{outcome} {one_line(story.delivery.reason)}"
    if story.replaces:
        rows.append(f"  · Replaces: {', '.join(id[:-8] for id in story.replaces)}")
    rows.append("")
    for change in story.history:
        rows.append(
            one_line(f"{change.time[:10]} {change.time[11:16]} UTC  {_summary(change, story.memory)}")
        )
        rows += [f"  {one_line(row, 400)}" for row in _particulars(change, story.memory.text)]
    return "\n".join([*rows, "", *_deliveries(story.deliveries)])


def _deliveries(found: list[Arrival]) -> list[str]:
    if not found:
        return ["It has not been delivered to an agent in this clone."]
    rows = [
        f"{time[:10]} {time[11:16]} UTC  Delivered {TRIGGERS[trigger]} "
        f"({one_line(client, 40)}, {counted(tokens, 'token')})"
        for time, _, client, trigger, _, tokens in found[:MOST_LISTED]
    ]
    return rows + and_more(found, MOST_LISTED)


def did(change: PastChange, memory: Memory) -> str:
    if any(proposed.id == change.id for proposed in memory.proposed):
        return f"Proposed ({change.action})"
    return _DID.get(change.action, change.action)


def details(change: PastChange) -> list[tuple[str, str]]:
    """What it set beside the text and the links, with the manual's words. Bookkeeping is left out."""
    return [
        (heading, _spelled_detail(change.details[name]))
        for name, heading in _HEADINGS.items()
        if name in change.details
    ]


def _spelled_detail(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return spelled(value) or "(cleared)"


def _summary(change: PastChange, memory: Memory) -> str:
    where = " at ".join(filter(None, (change.branch, change.head and change.head[:8])))
    session = f", session {change.session}" if change.session else ""
    return f"{did(change, memory)} by {change.author} with {change.tool}{session}" + (
        f", on {where}" if where else ""
    )


def _particulars(change: PastChange, text_now: str) -> list[str]:
    rows = []
    if change.text and (change.text != text_now or change.action == "edit"):
        rows.append(f"text: {change.text}")
    rows += [f"link: {link} at blob {link.blob[:8]}" for link in change.links]
    rows += [f"{name}: {spelled(value) or '(cleared)'}" for name, value in change.details.items()]
    if change.reason:
        rows.append(f"reason: {change.reason}")
    if change.conditional:
        rows.append("applies only where the linked code has changed")
    return rows
