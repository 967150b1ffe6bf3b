"""Puts many cases to a model, a batch at a time. Each batch is saved as it is answered."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.upkeep.models.readers import Reader, until_it_keeps_failing
from gitmem.upkeep.settling import asked, cases, replies
from gitmem.upkeep.settling.answers import Answered, read_answer, settle
from gitmem.util.errors import GitmemError, InputError

BATCH = 5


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
) -> Iterator[Answered]:
    """The outcome of each batch."""
    batches = (waiting[first : first + BATCH] for first in range(0, len(waiting), BATCH))
    outcomes = (_put(ws, batch, reader, when) for batch in batches)
    return until_it_keeps_failing(outcomes, lambda outcome: outcome.settled)


def _put(ws: Workspace, views: Sequence[View], reader: Reader, when: bool) -> Answered:
    batch = asked.hand_out(ws, (cases.case(ws, view, when=when) for view in views))
    try:
        reply = reader.answers(
            replies.prompt([case.packet for case in batch], when=when), replies.schema(when=when)
        )
    except GitmemError as error:
        return Answered([], [f"{error.message} {error.hint}"])
    answers, refused = [], []
    for written in reply:
        try:
            answers.append(read_answer(written)._replace(model=reader.name))
        except InputError as error:
            refused.append(f"Refused an answer: {error.message}")
    outcome = settle(ws, answers, {case.id: case.stamp for case in batch}, unattended=True)
    asked.close(ws, [settled.id for settled in outcome.settled])
    return Answered(outcome.settled, refused + outcome.refused)
