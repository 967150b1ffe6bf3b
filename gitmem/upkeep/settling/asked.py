"""The cases that this clone has handed out and not had answered, so that a later call can check the answers."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from gitmem.core.render.memory import TOOLS
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.settling import cases, replies
from gitmem.upkeep.settling.answers import Answer, Answered, read_answer, settle
from gitmem.upkeep.settling.cases import Case

_SCHEMA = "CREATE TABLE IF NOT EXISTS asked (id TEXT, session TEXT, stamp TEXT, UNIQUE (id, session));"

_FEW_WHEN_LINES = 10
_OWN_ARE_DONE = "That settles what your edits outdated. Call again for older cases only if asked to tidy."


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


def take_answers(ws: Workspace, answers: Sequence[Answer], *, dry_run: bool = False) -> Answered:
    """Settle cases that were handed out."""
    outcome = settle(ws, answers, stamps(ws), dry_run=dry_run)
    if not dry_run:
        close(ws, [settled.id for settled in outcome.settled])
    return outcome


def put_first(ws: Workspace, views: Sequence[View]) -> None:
    """The request at the end of a turn. The hook and the MCP server share no session id, so it is the checkout's."""
    ws.local.set(_request_name(ws), json.dumps([view.record.id for view in views]))


def _request_name(ws: Workspace) -> str:
    return f"settle-first {ws.repo.git_dir.name}"


def still_waiting(ws: Workspace, ids: Sequence[str]) -> list[View]:
    numbers = queries.numbers_of(ws.cache, ids)
    return [view for view in active(ws, numbers) if cases.waits(ws, view)]


def exchange(ws: Workspace, written: Sequence[dict[str, Any]], *, when: bool = False) -> str:
    """An agent's side of settling: it answers a few cases, and gets the next few."""
    answers = [read_answer(answer, f"Answer {place}") for place, answer in enumerate(written, 1)]
    done = take_answers(ws, answers).settled
    when = when or {answer.verdict for answer in answers} == {None}
    if when:
        following = list(islice(cases.without_when(ws), _FEW_WHEN_LINES))
    else:
        request = ws.local.get(_request_name(ws))
        following = still_waiting(ws, json.loads(request or "[]"))[: cases.FEW]
        if request and not following:
            ws.local.set(_request_name(ws), None)
            if done:
                # The agent was asked about its own edits, and should not drift into the backlog.
                return f"{replies.settled(done)}\n{_OWN_ARE_DONE}"
        following = following or list(islice(cases.queue(ws), cases.FEW))
    found = hand_out(ws, (cases.case(ws, view, when=when) for view in following))
    return (
        f"{replies.settled(done)}\n\n{replies.cases(found, TOOLS, when=when, explained=bool(done))}".lstrip()
    )
