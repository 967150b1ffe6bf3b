"""Records each delivery, and sums up what the last sessions were told."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from gitmem.core import arrivals
from gitmem.core.arrivals import FRAME, Arrival
from gitmem.core.local import LocalState
from gitmem.delivery.budget import tokens
from gitmem.delivery.snapshot import key_of

_FILE = "gitmem/local.sqlite"


class Delivery(NamedTuple):
    time: str
    client: str
    event: str  # one of the TRIGGERS
    memories: int


class Told(NamedTuple):
    """All that one trigger brought in one session."""

    trigger: str
    memories: list[str]  # short ids
    tokens: int


class SessionTold(NamedTuple):
    time: str  # of its last delivery
    client: str
    tokens: int
    told: list[Told]


def record_delivery(common_dir: Path, session: str, client: str, trigger: str, text: str) -> None:
    """Each line of `text` that starts with `[ID]` counts as a use of that memory."""
    rows = (row.lstrip() for row in text.split("\n"))
    sizes = {row[1:].partition("]")[0]: tokens(row) - 1 for row in rows if row.startswith("[")}
    sizes[FRAME] = tokens(text) - sum(sizes.values())
    # A read-only git directory must not stop the delivery itself.
    with suppress(OSError, sqlite3.Error), closing(LocalState(common_dir / _FILE)) as local:
        arrivals.record(local, key_of(session), client, trigger, sizes)


def last_delivery(common_dir: Path) -> Delivery | None:
    found = _recent(common_dir, 1)
    if not found:
        return None
    last = found[0]
    together = [arrival for arrival in found if arrival.time == last.time]
    return Delivery(last.time, last.client, last.trigger, len(_ids(together)))


def recent_sessions(common_dir: Path, count: int = 3) -> list[SessionTold]:
    """The newest first."""
    sessions = []
    for found in _grouped(_recent(common_dir, count), "session").values():
        told = [
            Told(trigger, _ids(some), sum(arrival.tokens for arrival in some))
            for trigger, some in _grouped(reversed(found), "trigger").items()
        ]
        sessions.append(SessionTold(found[0].time, found[0].client, sum(one.tokens for one in told), told))
    return sessions


def _recent(common_dir: Path, sessions: int) -> list[Arrival]:
    # Where gitmem has never been used, looking must leave no trace.
    if (common_dir / _FILE).exists():
        with suppress(OSError, sqlite3.Error), closing(LocalState(common_dir / _FILE)) as local:
            return arrivals.of_last_sessions(local, sessions)
    return []


def _grouped(found: Iterable[Arrival], field: str) -> dict[str, list[Arrival]]:
    groups: dict[str, list[Arrival]] = {}
    for arrival in found:
        groups.setdefault(getattr(arrival, field), []).append(arrival)
    return groups


def _ids(found: list[Arrival]) -> list[str]:
    return list(dict.fromkeys(arrival.memory for arrival in found if arrival.memory != FRAME))
