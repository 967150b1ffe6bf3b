"""Puts many cases to a model, a batch at a time. Each batch is saved as it is answered."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.upkeep.settling import asked, cases, prompts
from gitmem.upkeep.settling.answering import Outcome, settle
from gitmem.upkeep.settling.answers import objects_in, read_answer
from gitmem.upkeep.settling.cases import Case
from gitmem.upkeep.settling.readers import Reader
from gitmem.util.errors import GitmemError, InputError

BATCH = 5
_FAILURES_IN_A_ROW = 3


def chosen(ws: Workspace, waiting: Iterable[View], limit: int | None) -> list[View]:
    """Those that were put before and not answered come last, so that a hard case cannot block every run."""
    tried, again = asked.stamps(ws), []

    def untried_first() -> Iterator[View]:
        for view in waiting:
            if view.memory.id in tried:
                again.append(view)
            else:
                yield view
        yield from again

    return list(islice(untried_first(), limit))


def work_through(
    ws: Workspace, waiting: Sequence[View], reader: Reader, *, when: bool = False
) -> Iterator[Outcome]:
    """The outcome of each batch. It gives up on a reader that keeps failing."""
    failures = 0
    for first in range(0, len(waiting), BATCH):
        batch = asked.hand_out(
            ws, (cases.case(ws, view, when=when) for view in waiting[first : first + BATCH])
        )
        outcome = _put(ws, batch, reader, when)
        asked.close(ws, [settled.id for settled in outcome.settled])
        yield outcome
        failures = 0 if outcome.settled else failures + 1
        if failures == _FAILURES_IN_A_ROW:
            return


def _put(ws: Workspace, batch: Sequence[Case], reader: Reader, when: bool) -> Outcome:
    prompt = prompts.prompt([case.packet for case in batch], when=when)
    try:
        reply = reader.ask(prompt, prompts.schema(when=when))
    except GitmemError as error:
        return Outcome([], [f"{error.message} {error.hint}"])
    answers, refused = [], []
    for written in objects_in(reply, prompt):
        try:
            answers.append(read_answer(written)._replace(model=reader.name))
        except InputError as error:
            refused.append(f"Refused an answer: {error.message}")
    if not (answers or refused):
        return Outcome([], [f"{reader.name} answered with no JSON."])
    outcome = settle(ws, answers, {case.id: case.stamp for case in batch}, unattended=True)
    return Outcome(outcome.settled, refused + outcome.refused)
