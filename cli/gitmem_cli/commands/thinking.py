"""Thinking with a model. Its proposals wait in the inbox."""

from typing import Annotated

from typer import Argument, Option

from gitmem.core.render.memory import COMMANDS
from gitmem.util.errors import GitmemError
from gitmem.util.progress import track
from gitmem.util.text import counted
from gitmem_cli.options import Id, Json, ModelCommand, Scope, Timeout, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Upkeep"
app = new_app()

First = Annotated[str, Argument(metavar="A", help="A memory's id.")]
Second = Annotated[str, Argument(metavar="B", help="Another memory's id.")]


@app.command()
def distill(id: Id, command: ModelCommand = None, timeout: Timeout = 300, json: Json = False) -> None:
    """Ask a model for a memory's concrete fact, pattern and principle."""
    _ask("distill", [id], command, timeout, json=json)


@app.command()
def collide(
    a: First, b: Second, command: ModelCommand = None, timeout: Timeout = 300, json: Json = False
) -> None:
    """Ask a model what follows from two memories."""
    _ask("collide", [a, b], command, timeout, json=json)


@app.command()
def judge(
    a: First, b: Second, command: ModelCommand = None, timeout: Timeout = 300, json: Json = False
) -> None:
    """Ask a model: contradiction, newer state or compatible?"""
    _ask("judge", [a, b], command, timeout, json=json)


@app.command()
def dream(
    most: Annotated[int, Option("--limit", "-n", metavar="N", help="Ask about at most N pairs.")] = 3,
    scope: Scope = None,
    command: ModelCommand = None,
    timeout: Timeout = 300,
    json: Json = False,
) -> None:
    """Ask a model what follows from related pairs that it has not seen."""
    from gitmem.upkeep.models import readers
    from gitmem.upkeep.thinking import proposals, questions, replies

    with open_workspace() as ws:
        reader = readers.chosen(ws, command, timeout)
        asked, answers = questions.dreams(ws, most, scope=scope), []
        try:
            for question in track(asked, f"Asking {reader.name}", len(asked), ws.progress, step=1):
                answers.append(proposals.ask(ws, question, reader))
        except GitmemError as error:
            if any(answers):
                error.hint += " What it proposed before that is in `git mem inbox`."
            raise
    filed = [proposal for answer in answers for proposal in answer]
    empty = f"Nothing new follows from {counted(len(answers), 'pair')}." if answers else replies.NO_PAIRS
    report(
        {"pairs": len(answers), "proposals": filed},
        replies.proposals(filed, replies.DECIDE[COMMANDS], empty),
        as_json=json,
    )


def _ask(task: str, ids: list[str], command: str | None, timeout: float, *, json: bool) -> None:
    from gitmem.upkeep.models import readers
    from gitmem.upkeep.thinking import proposals, questions, replies

    with open_workspace() as ws:
        filed = proposals.ask(ws, questions.question(ws, task, ids), readers.chosen(ws, command, timeout))
    report({"proposals": filed}, replies.proposals(filed, replies.DECIDE[COMMANDS]), as_json=json)
