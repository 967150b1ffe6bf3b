"""The record of what reached this clone's agents unasked. It holds ids and sizes, never a text or a prompt."""

import json
import sqlite3
import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitmem.core.local import LocalState

# What brought a memory, and how a sentence says so.
TRIGGERS = {
    "start": "at the start",
    "subagent": "to a subagent",
    "prompt": "with a prompt",
    "file": "with a file",
    "edit": "with an edit",
    "error": "with an error",
    "command": "by its guard on a command",
    "code": "by its guard on code",
    "stop": "at the end of a turn",
    "context": "on request",
}
FRAME = ""  # in place of an id, for the lines around the memories
_ID_DIGITS = 8  # A delivery quotes the short id, which has at least these.
_ROWS_KEPT = 50_000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS arrivals (
    number INTEGER PRIMARY KEY, time TEXT, session TEXT, client TEXT, trigger TEXT, memory TEXT, tokens INTEGER);
CREATE INDEX IF NOT EXISTS arrivals_by_memory ON arrivals (memory);
CREATE INDEX IF NOT EXISTS arrivals_by_session ON arrivals (session);
"""
_SELECT = "SELECT time, session, client, trigger, memory, tokens FROM arrivals"


class Arrival(NamedTuple):
    """One memory's part in one delivery."""

    time: str
    session: str  # a digest of the client's name for it
    client: str
    trigger: str
    memory: str  # its short id, or FRAME
    tokens: int


class Total(NamedTuple):
    times: int
    tokens: int
    last: str  # a time


def record(local: LocalState, session: str, client: str, trigger: str, tokens: Mapping[str, int]) -> None:
    """One delivery. `tokens` has the size of each memory in it, and of the FRAME."""
    seconds, microseconds = divmod(time.time_ns() // 1000, 10**6)
    now = time.strftime(f"%Y-%m-%dT%H:%M:%S.{microseconds:06}Z", time.gmtime(seconds))

    def write(db: sqlite3.Connection) -> None:
        rows = [Arrival(now, session, client, trigger, id[:_ID_DIGITS], size) for id, size in tokens.items()]
        db.executemany("INSERT INTO arrivals VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)
        db.execute("DELETE FROM arrivals WHERE number <= last_insert_rowid() - ?", [_ROWS_KEPT])

    local.change(write, schema=_SCHEMA)


def of_memory(local: LocalState, id: str, limit: int = 100) -> list[Arrival]:
    """The newest first."""
    sql = f"{_SELECT} WHERE memory = ? ORDER BY number DESC LIMIT ?"
    return [Arrival(*row) for row in local.rows(sql, [id[:_ID_DIGITS], limit], schema=_SCHEMA)]


def of_last_sessions(local: LocalState, count: int) -> list[Arrival]:
    """The newest first."""
    last = "SELECT session FROM arrivals GROUP BY session ORDER BY max(number) DESC LIMIT ?"
    sql = f"{_SELECT} WHERE session IN ({last}) ORDER BY number DESC"
    return [Arrival(*row) for row in local.rows(sql, [count], schema=_SCHEMA)]


def totals(local: LocalState, ids: Collection[str]) -> dict[str, Total]:
    """For those of these memories that have arrived."""
    sql = """SELECT memory, count(), sum(tokens), max(time) FROM arrivals
             WHERE memory IN (SELECT value FROM json_each(?)) GROUP BY memory"""
    full_ids = {id[:_ID_DIGITS]: id for id in ids}
    rows = local.rows(sql, [json.dumps(list(full_ids))], schema=_SCHEMA)
    return {full_ids[id]: Total(*rest) for id, *rest in rows}


def tokens_by_trigger(local: LocalState) -> dict[str, int]:
    """The costliest first."""
    sql = "SELECT trigger, sum(tokens) FROM arrivals GROUP BY trigger ORDER BY 2 DESC"
    return dict(local.rows(sql, schema=_SCHEMA))


def count_sessions(local: LocalState) -> int:
    return int(local.rows("SELECT count(DISTINCT session) FROM arrivals", schema=_SCHEMA)[0][0])
