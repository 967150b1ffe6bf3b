"""Tells a person what reached their agents."""

from datetime import UTC, datetime

from gitmem.core.arrivals import TRIGGERS
from gitmem.delivery.deliveries import Delivery, SessionTold, Told
from gitmem.util.text import counted, one_line

_UNITS = ((24 * 60, "day"), (60, "hour"), (1, "minute"))
_IDS_NAMED = 4


def describe_delivery(delivery: Delivery | None) -> str:
    if delivery is None:
        return "Not delivered to an agent yet (git mem doctor)"
    what = _what(delivery.event, delivery.memories)
    return f"Last delivered {ago(delivery.time)} to {one_line(delivery.client, 40)}: {what}"


def describe_sessions(sessions: list[SessionTold]) -> list[str]:
    rows = ["What the last sessions were told:"] if sessions else []
    for session in sessions:
        rows.append(
            f"  {one_line(session.client, 40)}, {ago(session.time)}: {counted(session.tokens, 'token')}"
        )
        rows += [
            f"    {describe_told(told)}, {counted(told.tokens, 'token')}{_ids(told)}" for told in session.told
        ]
    return rows


def describe_told(told: Told) -> str:
    return _what(told.trigger, len(told.memories))


def ago(time: str) -> str:
    minutes = int((datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds() / 60)
    return next(
        (counted(minutes // size, unit) + " ago" for size, unit in _UNITS if minutes >= size), "just now"
    )


def _what(trigger: str, memories: int) -> str:
    without_memories = "a reminder" if trigger == "stop" else "a briefing"
    return f"{counted(memories) if memories else without_memories} {TRIGGERS.get(trigger, '')}".rstrip()


def _ids(told: Told) -> str:
    more = " …" if len(told.memories) > _IDS_NAMED else ""
    return f": {' '.join(told.memories[:_IDS_NAMED])}{more}" if told.memories else ""
