"""Measures recall on this store, against questions whose answers are known."""

import json
from typing import NamedTuple

from gitmem import limits
from gitmem.core import usage
from gitmem.core.batch import numbered_lines
from gitmem.core.indexing import with_index
from gitmem.core.input_files import read_input
from gitmem.core.lookup import Filter, find
from gitmem.core.memory import Memory
from gitmem.core.recall import recall
from gitmem.core.workspace import Workspace
from gitmem.errors import InputError
from gitmem.features.graph.edges import by_id

_SHOWN = 5
_HINT = 'Each line is one object, such as {"query": "how do we deploy", "answers": ["3f2a91c0"]}.'


class Case(NamedTuple):
    query: str
    answers: list[Memory]  # any one of them counts; with none, nothing should be found


class Miss(NamedTuple):
    query: str
    answers: list[str]
    shown: list[str]


class Evaluation(NamedTuple):
    answerable: int
    hit_at_1: float | None
    hit_at_5: float | None
    mrr: float | None  # over the first five
    unanswerable: int
    silent: float | None  # the share of those that found nothing
    skipped: int  # no answer of theirs holds in this checkout
    misses: list[Miss]
    notice: str | None


def logged(ws: Workspace) -> list[Case]:
    """What was opened or reinforced right after a query counts as its answer."""
    answers: dict[str, set[str]] = {}
    for query, ids in usage.answered_queries(ws):
        answers.setdefault(query, set()).update(id for id in json.loads(ids) if not id.startswith("archive#"))
    known = by_id(ws, {id[-16:] for ids in answers.values() for id in ids})
    cases = [
        Case(q, [known[id[-16:]].memory for id in sorted(ids) if id[-16:] in known])
        for q, ids in answers.items()
    ]
    if not (cases := [case for case in cases if case.answers]):
        raise InputError(
            "No logged query has an answer yet: one counts once you `show` or `reinforce` a result.",
            hint=f"Give a file of questions. {_HINT}",
        )
    return cases


def read(ws: Workspace, file: str) -> list[Case]:
    """The questions in a file; `-` is standard input."""
    text = read_input(file)
    if text.lstrip().startswith("["):
        raise InputError(
            "The questions are one JSON array, not JSON Lines.", hint=f"`jq -c '.[]'` converts it. {_HINT}"
        )
    lines = numbered_lines(text, limits.QUESTIONS, "questions")
    if not lines:
        raise InputError("There are no questions.", hint=_HINT)
    cases = []
    for number, line in lines:
        try:
            cases.append(_case(ws, line))
        except InputError as error:
            raise type(error)(f"Line {number}: {error.message}", hint=error.hint) from None
    return cases


def evaluate(ws: Workspace, cases: list[Case]) -> Evaluation:
    ranks: list[int] = []  # 0 for a miss
    silences: list[bool] = []
    misses, notice = [], None
    with_index(ws, lambda index: index.fill())
    for done, (query, answers) in enumerate(cases, 1):
        wanted = [m.id for m in answers if m.state == "active" and not m.withheld]
        if wanted or not answers:
            found = recall(
                ws, query, Filter(), limit=_SHOWN, all=False, as_of=None, min_score=None, learn=False
            )
            shown, notice = [memory.id for memory in found.memories], found.notice
            rank = next((place for place, id in enumerate(shown, 1) if id in wanted), 0)
            if wanted:
                ranks.append(rank)
            else:
                silences.append(not shown)
            if not rank and (wanted or shown):
                misses.append(Miss(query, wanted, shown))
        if ws.progress:
            ws.progress("Asking", done, len(cases))
    return Evaluation(
        answerable=len(ranks),
        hit_at_1=_mean([rank == 1 for rank in ranks]),
        hit_at_5=_mean([rank > 0 for rank in ranks]),
        mrr=_mean([rank and 1 / rank for rank in ranks]),
        unanswerable=len(silences),
        silent=_mean([*silences]),
        skipped=len(cases) - len(ranks) - len(silences),
        misses=misses,
        notice=notice,
    )


def _case(ws: Workspace, line: str) -> Case:
    try:
        written = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "nested too deeply")
        raise InputError(f"not JSON ({cause}).", hint=_HINT) from None
    if not isinstance(written, dict):
        raise InputError("not a JSON object.", hint=_HINT)
    fields = {name.strip().lower(): value for name, value in written.items()}
    query, answers = fields.get("query"), fields.get("answers")
    if not isinstance(query, str) or not query.strip():
        raise InputError("there is no query.", hint=_HINT)
    answers = [answers] if isinstance(answers, str) else answers
    if not isinstance(answers, list) or not all(isinstance(id, str) for id in answers):
        raise InputError(
            "answers must be a list of ids in quotes; [] if nothing should be found.", hint=_HINT
        )
    return Case(query, [find(ws, id).memory for id in answers])


def _mean(values: list[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None
