"""Settling the memories whose code has changed."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from gitmem.core.render.memory import COMMANDS, line
from gitmem.util.programs import is_terminal
from gitmem.util.text import counted
from gitmem_cli.options import (
    Answers,
    DryRun,
    Endpoint,
    Json,
    ModelCommand,
    MostCases,
    Scope,
    Timeout,
    new_app,
    open_workspace,
    require_one_way,
)
from gitmem_cli.terminal import report, warn

if TYPE_CHECKING:
    from gitmem.core.views import View
    from gitmem.core.workspace import Workspace
    from gitmem.upkeep.models.readers import Reader

GROUP = "Every day"
app = new_app()


@app.command()
def settle(
    ids: Annotated[list[str] | None, Argument(metavar="ID", help="Only these, also if left unsure.")] = None,
    answers: Answers = None,
    command: ModelCommand = None,
    endpoint: Endpoint = False,
    when: Annotated[bool, Option("--when", help="Ask for the missing `when` lines instead.")] = False,
    scope: Scope = None,
    limit: MostCases = None,
    timeout: Timeout = 300,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Decide whether stale and touched memories still hold."""
    from gitmem.upkeep.models import readers
    from gitmem.upkeep.settling import backlog

    require_one_way(answers, command, endpoint)
    if answers is not None:
        return _save(answers, dry_run=dry_run, json=json)
    with open_workspace() as ws:
        if command is None and not endpoint:
            most = len(ids) if ids and limit is None else limit
            return _show(ws, _waiting(ws, ids, scope, when), most, when=when, ask=not dry_run, json=json)
        reader = readers.chosen(ws, command, timeout)
        # Private and user memories reach a model only by name, or with their scope.
        chosen = backlog.chosen(ws, _waiting(ws, ids, scope or "team", when), limit)
        if dry_run:
            rows = [
                f"Would ask {reader.name} about {counted(len(chosen))}",
                *(line(v.memory) for v in chosen),
            ]
            return report({"memories": [view.memory for view in chosen]}, "\n".join(rows), as_json=json)
        return _work_through(ws, chosen, reader, when=when, json=json)


def _waiting(ws: Workspace, ids: list[str] | None, scope: str | None, when: bool) -> Iterable[View]:
    from gitmem.upkeep.settling import cases

    if ids:
        return cases.named(ws, ids, when=when)
    return cases.without_when(ws, scope=scope) if when else cases.queue(ws, scope=scope)


def _show(
    ws: Workspace, waiting: Iterable[View], limit: int | None, *, when: bool, ask: bool, json: bool
) -> None:
    """Ask case by case in a terminal. Elsewhere print the cases: all as JSON, or else the first few."""
    from gitmem.upkeep.settling import asked, cases, replies
    from gitmem.util.progress import track
    from gitmem_cli.interview import interview

    if ask and not json and is_terminal(sys.stdin) and is_terminal(sys.stdout):
        return interview(ws, islice(waiting, limit), when=when)
    waiting = iter(waiting)
    views = list(islice(waiting, cases.FEW if limit is None and not json else limit))
    shown = track(views, "Making packets", len(views), ws.progress, step=20)
    found = asked.hand_out(ws, (cases.case(ws, view, when=when) for view in shown))
    text = replies.cases(found, COMMANDS, when=when)
    if found and not json and next(waiting, None):
        text += "\n\nMore cases wait. After answering these, run the same command again."
    return report({"cases": found}, text, as_json=json)


def _save(file: str, *, dry_run: bool, json: bool) -> None:
    from gitmem.core.input_files import read_input
    from gitmem.upkeep.settling import answers, asked, replies

    given = answers.read_lines(read_input(file))
    with open_workspace() as ws:
        outcome = asked.take_answers(ws, given, dry_run=dry_run)
    said = replies.settled(outcome.settled) or "There are no answers."
    report(outcome, f"{said}\nNothing was saved: this was a dry run." if dry_run else said, as_json=json)


def _work_through(ws: Workspace, chosen: list[View], reader: Reader, *, when: bool, json: bool) -> None:
    from gitmem.upkeep.settling import backlog, replies
    from gitmem.upkeep.settling.answers import Answered

    total = Answered([], [])
    if chosen:
        warn(f"Asking {reader.name} about {counted(len(chosen))}")
    for settled, refused in backlog.work_through(ws, chosen, reader, when=when):
        total.settled.extend(settled)
        total.refused.extend(refused)
        if not json:
            report(None, replies.settled(settled), as_json=False)
        warn("\n".join([*refused, f"{len(total.settled):,} of {len(chosen):,} answered"]))
    left = len(chosen) - len(total.settled)
    report({**total._asdict(), "unanswered": left}, replies.summary(total.settled, left), as_json=json)
    if left:
        raise Exit(1)
