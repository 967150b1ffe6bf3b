"""What this clone has used, and the strength that follows from it. None of it travels.

Strength halves every `HALF_LIFE_DAYS`. A use restores it, and stretches the half-life by as much as had
faded, so ten uses in one minute count little more than one.
"""

import json
import sqlite3
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from gitmem.core import arrivals
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.util import damaged_files

DAY = 86_400
HALF_LIFE_DAYS = 90.0
NUDGE = 0.02  # the share of its score that a memory loses at no strength at all
_QUERIES_KEPT = 1000
_ANSWER_SECONDS = 600
_SCHEMA = """
CREATE TABLE IF NOT EXISTS uses (id TEXT PRIMARY KEY, count INTEGER, last REAL, half_life REAL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS queries (number INTEGER PRIMARY KEY, time REAL, query TEXT, shown TEXT, answers TEXT);
CREATE INDEX IF NOT EXISTS answered ON queries (number) WHERE answers != '[]';
"""


class Use(NamedTuple):
    times: int
    last: float  # seconds since the epoch
    half_life: float  # days


class LoggedQuery(NamedTuple):
    query: str
    shown: list[str]
    answers: list[str]  # those that were opened or reinforced soon after


def record_recall(ws: Workspace, query: str, ids: Sequence[str]) -> None:
    """Log a query with the ids that it showed, and count those as used."""

    def record(db: sqlite3.Connection) -> None:
        row = (time.time(), query[:500], json.dumps(list(ids)))
        number = db.execute("INSERT INTO queries VALUES (NULL, ?, ?, ?, '[]')", row).lastrowid
        db.execute("DELETE FROM queries WHERE number <= ? - ?", (number, _QUERIES_KEPT))
        _renew(ws, db, ids)

    _record(ws, record)


def record_use(ws: Workspace, ids: Collection[str], *, reinforce: bool = False) -> None:
    """Someone picked these memories out, so they also count as answers to the query that showed them."""

    def record(db: sqlite3.Connection) -> None:
        _renew(ws, db, ids, reinforce=reinforce)
        sql = "SELECT number, shown, answers FROM queries WHERE time > ? ORDER BY number DESC LIMIT 5"
        left = set(ids)
        for number, shown, answers in db.execute(sql, (time.time() - _ANSWER_SECONDS,)).fetchall():
            picked = left.intersection(json.loads(shown))
            if picked:
                left -= picked
                answers = json.dumps(sorted(picked.union(json.loads(answers))))
                db.execute("UPDATE queries SET answers = ? WHERE number = ?", (answers, number))

    if ids:
        _record(ws, record)


def uses(ws: Workspace, ids: Collection[str]) -> dict[str, Use]:
    """A delivery counts too. Nobody asked for it, so it does not stretch the half-life."""
    found = _asked_for(ws, ids)
    for id, delivered in arrivals.totals(ws.local, ids).items():
        times, last, half_life = found.get(id, Use(0, 0, HALF_LIFE_DAYS))
        last = max(last, datetime.fromisoformat(delivered.last).timestamp())
        found[id] = Use(times + delivered.times, last, half_life)
    return found


def _asked_for(ws: Workspace, ids: Collection[str]) -> dict[str, Use]:
    sql = "SELECT * FROM uses WHERE id IN (SELECT value FROM json_each(?))"
    return {id: Use(*rest) for id, *rest in ws.local.rows(sql, [json.dumps(list(ids))], schema=_SCHEMA)}


def logged_queries(ws: Workspace) -> list[LoggedQuery]:
    rows = ws.local.rows("SELECT query, shown, answers FROM queries ORDER BY number", schema=_SCHEMA)
    return [LoggedQuery(query, json.loads(shown), json.loads(answers)) for query, shown, answers in rows]


def answered_queries(ws: Workspace) -> list[tuple[str, str]]:
    """Each query after which something was opened, newest first, with those ids as JSON."""
    sql = "SELECT query, answers FROM queries WHERE answers != '[]' ORDER BY number DESC"
    return ws.local.rows(sql, schema=_SCHEMA)


def forget_queries(ws: Workspace) -> None:
    """For a purge: someone may have searched for the very words that must go."""
    ws.local.rows("DELETE FROM queries", schema=_SCHEMA)
    ws.local.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    damaged_files.discard(ws.local.path)


def strengths(ws: Workspace, memories: Sequence[Memory]) -> list[float]:
    """From 1, just saved or used, down to 0. A pinned memory never fades."""
    now, used = time.time(), uses(ws, [memory.id for memory in memories])
    # A new clone has had no chance to use what the team wrote long ago.
    watching = float(ws.local.get("use-recorded-since") or now)
    found = []
    for memory in memories:
        use = used.get(memory.id, Use(0, 0 if memory.written_here else watching, HALF_LIFE_DAYS))
        renewed = max(use.last, datetime.fromisoformat(memory.updated).timestamp())
        found.append(1.0 if memory.pinned else _faded(now - renewed, use.half_life))
    return found


def nudges(ws: Workspace, memories: Sequence[Memory]) -> list[float]:
    """Factors for the scores of memories that passed the cut-off: they reorder near ties, and drop nothing."""
    if not ws.settings.flag("decay", default=True):
        return [1.0] * len(memories)
    return [1 - NUDGE * (1 - round(strength, 2)) for strength in strengths(ws, memories)]


def _faded(seconds: float, half_life: float) -> float:
    return float(0.5 ** (max(seconds, 0) / DAY / half_life))


def _record(ws: Workspace, work: Callable[[sqlite3.Connection], None]) -> None:
    if ws.records_use:
        with suppress(sqlite3.OperationalError):  # A full disk must not fail a read.
            ws.local.change(work, schema=_SCHEMA)


def _renew(ws: Workspace, db: sqlite3.Connection, ids: Collection[str], *, reinforce: bool = False) -> None:
    now, before, rows = time.time(), _asked_for(ws, ids), []
    for id in set(ids):
        times, last, half_life = before.get(id, Use(0, now, HALF_LIFE_DAYS))
        stretch = 2 if reinforce else 2 - _faded(now - last, half_life)
        rows.append((id, times + 1, now, min(half_life * stretch, 3650)))
    db.executemany("INSERT OR REPLACE INTO uses VALUES (?, ?, ?, ?)", rows)
    if ws.local.get("use-recorded-since") is None:
        ws.local.set("use-recorded-since", str(now))
