"""The cases that this clone has handed out and not had answered, so that a later call can check the answers."""

import json
from collections.abc import Iterable, Sequence

from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.settling import cases
from gitmem.upkeep.settling.answering import Outcome, settle
from gitmem.upkeep.settling.answers import Answer
from gitmem.upkeep.settling.cases import Case

_SCHEMA = "CREATE TABLE IF NOT EXISTS asked (id TEXT, session TEXT, stamp TEXT, UNIQUE (id, session));"


def hand_out(ws: Workspace, found: Iterable[Case]) -> list[Case]:
    made = list(found)
    rows = [(case.id, ws.session or "", case.stamp) for case in made]
    ws.local.change(
        lambda db: db.executemany("INSERT OR REPLACE INTO asked VALUES (?, ?, ?)", rows), schema=_SCHEMA
    )
    return made


def stamps(ws: Workspace) -> dict[str, str]:
    """By id. Agents work side by side, so the packet that this session saw counts before a later one."""
    sql = "SELECT id, stamp FROM asked ORDER BY session = ?, rowid"
    return dict(ws.local.rows(sql, [ws.session or ""], schema=_SCHEMA))


def close(ws: Workspace, ids: Iterable[str]) -> None:
    rows = [(id,) for id in ids]
    ws.local.change(lambda db: db.executemany("DELETE FROM asked WHERE id = ?", rows), schema=_SCHEMA)


def take_answers(ws: Workspace, answers: Sequence[Answer], *, dry_run: bool = False) -> Outcome:
    """Settle cases that were handed out."""
    outcome = settle(ws, answers, stamps(ws), dry_run=dry_run)
    if not dry_run:
        close(ws, [settled.id for settled in outcome.settled])
    return outcome


def put_first(ws: Workspace, views: Sequence[View]) -> None:
    """The request at the end of a turn. The hook and the MCP server share no session id, so it is the checkout's."""
    ws.local.set(_request_name(ws), json.dumps([view.record.id for view in views]))


def requested(ws: Workspace) -> list[View]:
    """What is left of the last request in this checkout."""
    return still_waiting(ws, json.loads(ws.local.get(_request_name(ws)) or "[]"))


def end_request(ws: Workspace) -> bool:
    """Whether there was one."""
    was_open = ws.local.get(_request_name(ws)) is not None
    ws.local.set(_request_name(ws), None)
    return was_open


def _request_name(ws: Workspace) -> str:
    return f"settle-first {ws.repo.git_dir.name}"


def still_waiting(ws: Workspace, ids: Sequence[str]) -> list[View]:
    numbers = [row[0] for id in ids for row in queries.starting_with(ws.cache, id)]
    return [view for view in active(ws, numbers) if cases.waits(ws, view)]
