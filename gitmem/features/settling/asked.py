"""The cases that this clone has handed out and not had answered, so that a later call can check the answers."""

import json
from collections.abc import Iterable, Sequence

from gitmem.cache import queries
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.database import transaction
from gitmem.features.settling import cases
from gitmem.features.settling.answering import Outcome, settle
from gitmem.features.settling.answers import Answer
from gitmem.features.settling.cases import Case

_SCHEMA = "CREATE TABLE IF NOT EXISTS asked (id TEXT, session TEXT, stamp TEXT, UNIQUE (id, session));"


def hand_out(ws: Workspace, found: Iterable[Case]) -> list[Case]:
    made, db = list(found), ws.local.db(_SCHEMA)
    with transaction(db):
        rows = [(case.id, ws.session or "", case.stamp) for case in made]
        db.executemany("INSERT OR REPLACE INTO asked VALUES (?, ?, ?)", rows)
    return made


def stamps(ws: Workspace) -> dict[str, str]:
    """By id. Agents work side by side, so the packet that this session saw counts before a later one."""
    sql = "SELECT id, stamp FROM asked ORDER BY session = ?, rowid"
    return dict(ws.local.db(_SCHEMA).execute(sql, (ws.session or "",)))


def take_answers(ws: Workspace, answers: Sequence[Answer], *, dry_run: bool = False) -> Outcome:
    """Settle cases that were handed out."""
    outcome = settle(ws, answers, stamps(ws), dry_run=dry_run)
    if not dry_run:
        close(ws, [settled.id for settled in outcome.settled])
    return outcome


def close(ws: Workspace, ids: Iterable[str]) -> None:
    db = ws.local.db(_SCHEMA)
    with transaction(db):
        db.executemany("DELETE FROM asked WHERE id = ?", [(id,) for id in ids])


def request(ws: Workspace, ids: Sequence[str]) -> list[View]:
    """Put those of these memories that still wait at the head of the agent's queue, and return them."""
    waiting = _waiting(ws, ids)
    if waiting:
        ws.local.set(_request_name(ws), json.dumps([view.record.id for view in waiting]))
    return waiting


def requested(ws: Workspace) -> list[View]:
    """What is left of the last request in this checkout."""
    return _waiting(ws, json.loads(ws.local.get(_request_name(ws)) or "[]"))


def end_request(ws: Workspace) -> bool:
    """Whether there was one."""
    was_open = ws.local.get(_request_name(ws)) is not None
    ws.local.set(_request_name(ws), None)
    return was_open


def _request_name(ws: Workspace) -> str:
    return f"settle-first {ws.repo.git_dir.name}"


def _waiting(ws: Workspace, ids: Sequence[str]) -> list[View]:
    numbers = [row[0] for id in ids for row in queries.starting_with(ws.cache, id)]
    return [view for view in active(ws, numbers) if cases.waits(ws, view)]
