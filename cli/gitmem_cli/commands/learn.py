"""Learning from past sessions, history and documents."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from gitmem.core.render.memory import COMMANDS
from gitmem.util.programs import is_terminal
from gitmem.util.text import MOST_LISTED, and_more
from gitmem_cli.options import (
    Answers,
    DryRun,
    Endpoint,
    Json,
    ModelCommand,
    MostCases,
    Timeout,
    new_app,
    open_workspace,
    require_one_way,
)
from gitmem_cli.terminal import consent, report, warn

if TYPE_CHECKING:
    from gitmem.upkeep.learning.learning import Learned

GROUP = "Every day"
app = new_app()

_ASK_FIRST_CHARACTERS = 500_000


@app.command()
def learn(
    sources: Annotated[
        list[str] | None,
        Option(
            "--from",
            metavar="SOURCE",
            help="sessions, history or a file; - is stdin. By default the first two.",
        ),
    ] = None,
    answers: Answers = None,
    command: ModelCommand = None,
    endpoint: Endpoint = False,
    limit: MostCases = None,
    timeout: Timeout = 300,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Have a model draw lessons from past sessions, reverts and fixes."""
    from gitmem.core.input_files import read_input
    from gitmem.upkeep.learning import cases, learning
    from gitmem.upkeep.models import readers, written

    require_one_way(answers, command, endpoint)
    given = None if answers is None else written.in_file(read_input(answers), learning.ANSWER_HINT)
    with open_workspace() as ws:
        if given is not None:
            return _tell([learning.take_answers(ws, given, dry_run=dry_run)], json=json)
        reader = readers.chosen(ws, command, timeout) if endpoint or command is not None else None
        skipped: list[str] = []
        found = list(islice(learning.new_cases(ws, sources or (), skipped), limit))
        for row in [*skipped[:MOST_LISTED], *and_more(skipped, MOST_LISTED, " were skipped")]:
            warn(row)
        if reader and not dry_run:
            warn(f"Sending {reader.name}{f' at {reader.url}' if reader.url else ''} {learning.amount(found)}")
            is_much = sum(len(case.packet) for case in found) > _ASK_FIRST_CHARACTERS
            if not consent("--limit N sends less. Go on?", yes=not (is_much and is_terminal(sys.stdin))):
                raise Exit(1)
            return _tell(learning.work_through(ws, found, reader), json=json, asked=len(found))
        cases.hand_out(ws, found)
        text = f"Found {learning.amount(found)}. Nothing was sent." if found else learning.NOTHING_NEW
        if found and not reader:
            # In a pipe, the reader is an agent that can answer by itself.
            batch = (
                ""
                if dry_run or is_terminal(sys.stdout)
                else f"\n\n{learning.first_batch(ws, found, COMMANDS)}"
            )
            text += f"\n{learning.NAME_A_MODEL}{batch}"
        return report({"cases": found, "skipped": skipped}, text, as_json=json)


def _tell(outcomes: Iterable[Learned], *, json: bool, asked: int = 0) -> None:
    from gitmem.upkeep.learning import learning
    from gitmem.upkeep.thinking.replies import proposals

    total = learning.Learned([], [], [], [])
    for learned in outcomes:
        total = learning.Learned(*map(operator.add, total, learned))
        if not json:
            report(None, proposals(learned.proposals, "", "").rstrip(), as_json=False)
        for row in [*learned.refused, *([f"{len(total.answered):,} of {asked:,} answered"] if asked else [])]:
            warn(row)
    left = max(asked - len(set(total.answered)), 0)
    rest = f"\n{left:,} not answered. Run it again to go on." if left else ""
    report({**total._asdict(), "unanswered": left}, learning.summary(total) + rest, as_json=json)
    if left:
        raise Exit(1)
