"""What reached agents unasked, so that a person can see what gitmem does for them and what it costs.

Each session has a log. It holds ids and sizes, never a text, so a purge has nothing to remove.
"""

import contextlib
import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from gitmem.delivery.budget import tokens
from gitmem.delivery.snapshot import key_of

_FOLDER = "gitmem/deliveries"
_SESSIONS_KEPT = 20


class Delivery(NamedTuple):
    time: str
    client: str
    event: str  # the trigger: start, subagent, prompt, file, error, stop or context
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


class _Entry(NamedTuple):
    time: str
    client: str
    trigger: str
    memories: list[str]
    tokens: int


def record_delivery(common_dir: Path, session: str, client: str, trigger: str, text: str) -> None:
    now = time.strftime("%Y-%m-%dT%H:%M:%S.000000Z", time.gmtime())
    ids = [row[1:].partition("]")[0] for row in text.split("\n") if row.startswith("[")]
    log = common_dir / _FOLDER / key_of(session)
    # A read-only git directory must not stop the delivery itself.
    with contextlib.suppress(OSError):
        if not log.exists():
            log.parent.mkdir(parents=True, exist_ok=True)
            for old in _logs(common_dir)[_SESSIONS_KEPT - 1 :]:
                old.unlink()
        with log.open("a", encoding="ascii") as file:
            file.write(json.dumps(_Entry(now, client, trigger, ids, tokens(text))) + "\n")


def last_delivery(common_dir: Path) -> Delivery | None:
    for log in _logs(common_dir):
        for entry in reversed(_entries(log)):
            return Delivery(entry.time, entry.client, entry.trigger, len(entry.memories))
    return None


def recent_sessions(common_dir: Path, count: int = 3) -> list[SessionTold]:
    """The newest first."""
    sessions = []
    for entries in filter(None, map(_entries, _logs(common_dir)[:count])):
        told: dict[str, Told] = {}
        for _, _, trigger, ids, size in entries:
            so_far = told.get(trigger, Told(trigger, [], 0))
            told[trigger] = Told(trigger, list(dict.fromkeys(so_far.memories + ids)), so_far.tokens + size)
        cost = sum(entry.tokens for entry in entries)
        sessions.append(SessionTold(entries[-1].time, entries[-1].client, cost, list(told.values())))
    return sessions


def _logs(common_dir: Path) -> list[Path]:
    """The newest first."""
    try:
        return sorted((common_dir / _FOLDER).iterdir(), key=os.path.getmtime, reverse=True)
    except OSError:
        return []


def _entries(log: Path) -> list[_Entry]:
    entries = []
    with contextlib.suppress(OSError):
        for row in log.read_bytes().splitlines():
            with contextlib.suppress(ValueError, TypeError):  # A killed hook may leave half a line.
                entries.append(_Entry(*json.loads(row)))
    return entries
