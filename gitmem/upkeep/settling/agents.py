"""An agent's side of settling: it answers a few cases, and gets the next few."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from gitmem.core.render.memory import TOOLS
from gitmem.core.workspace import Workspace
from gitmem.upkeep.settling import asked, cases, replies
from gitmem.upkeep.settling.answers import read_answer

_FEW_WHEN_LINES = 10
_OWN_ARE_DONE = "That settles what your edits outdated. Call again for older cases only if asked to tidy."


def exchange(ws: Workspace, written: Sequence[dict[str, Any]], *, when: bool = False) -> str:
    answers = [read_answer(answer, f"Answer {place}") for place, answer in enumerate(written, 1)]
    done = asked.take_answers(ws, answers).settled
    when = when or {answer.verdict for answer in answers} == {None}
    if when:
        following = list(islice(cases.without_when(ws), _FEW_WHEN_LINES))
    else:
        following = asked.requested(ws)[: cases.FEW]
        # At the end of a turn the agent was asked about its own edits, and should not drift into the backlog.
        if not following and asked.end_request(ws) and done:
            return f"{replies.settled(done)}\n{_OWN_ARE_DONE}"
        following = following or list(islice(cases.queue(ws), cases.FEW))
    found = asked.hand_out(ws, (cases.case(ws, view, when=when) for view in following))
    return (
        f"{replies.settled(done)}\n\n{replies.cases(found, TOOLS, when=when, explained=bool(done))}".lstrip()
    )
