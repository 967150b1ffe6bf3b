"""Measures recall on this store, against questions whose answers are known."""

import json
from typing import NamedTuple

from gitmem.core import usage
from gitmem.core.batch import json_object
from gitmem.core.indexing import with_index
from gitmem.core.input_files import numbered_lines, read_input
from gitmem.core.lookup import Filter, find
from gitmem.core.memory import Memory
from gitmem.core.recall import recall
from gitmem.core.workspace import Workspace
from gitmem.upkeep.edges import by_id
from gitmem.util import limits
from gitmem.util.errors import InputError
from gitmem.util.text import MOST_LISTED, and_more, counted, one_line

_SHOWN = 5
_HINT = 'Each line is one object, such as {"query": "how do we deploy", "answers": ["3f2a91c0"]}.'


class KnownQuestion(NamedTuple):
    query: str
    answers: list[Memory]  # any one of them counts; with none, nothing should be found

    @property
    def wanted(self) -> list[str]:
        """The answers that recall can give in this checkout."""
        return [memory.id for memory in self.answers if memory.state == "active" and not memory.withheld]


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


def logged(ws: Workspace) -> list[KnownQuestion]:
    """What was opened or reinforced right after a query counts as its answer."""
    answers: dict[str, dict[str, Memory]] = {}
    for query, ids in usage.answered_queries(ws):
        opened = by_id(ws, {id[-16:] for id in json.loads(ids) if not id.startswith("archive#")})
        for id, view in opened.items():
            answers.setdefault(query, {})[id] = view.memory
    cases = [KnownQuestion(query, [known[id] for id in sorted(known)]) for query, known in answers.items()]
    if not cases:
        raise InputError(
            "No logged query has an answer yet: one counts once you `show` or `reinforce` a result.",
            hint=f"Give a file of questions. {_HINT}",
        )
    return cases


def read(ws: Workspace, file: str) -> list[KnownQuestion]:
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


def evaluate(ws: Workspace, cases: list[KnownQuestion]) -> Evaluation:
    with_index(ws, lambda index: index.fill())
    ranks: list[int] = []  # 0 for a miss
    silences: list[float] = []
    misses, notice = [], None
    for done, case in enumerate(cases, 1):
        if ws.progress:
            ws.progress("Asking", done, len(cases))
        wanted = case.wanted
        if case.answers and not wanted:
            continue
        found = recall(ws, case.query, Filter(), limit=_SHOWN, learn=False)
        shown, notice = [memory.id for memory in found.memories], found.notice
        if wanted:
            ranks.append(_rank(wanted, shown))
        else:
            silences.append(not shown)
        if (wanted or shown) and not _rank(wanted, shown):
            misses.append(Miss(case.query, wanted, shown))
    skipped = len(cases) - len(ranks) - len(silences)
    return Evaluation(len(ranks), *_scores(ranks), len(silences), _mean(silences), skipped, misses, notice)


def _rank(wanted: list[str], shown: list[str]) -> int:
    return next((place for place, id in enumerate(shown, 1) if id in wanted), 0)


def _scores(ranks: list[int]) -> tuple[float | None, float | None, float | None]:
    """Hit@1, hit@5 and the mean reciprocal rank."""
    reciprocals = [1 / rank if rank else 0 for rank in ranks]
    return _mean([rank == 1 for rank in ranks]), _mean([rank > 0 for rank in ranks]), _mean(reciprocals)


def _case(ws: Workspace, line: str) -> KnownQuestion:
    fields = {name.strip().lower(): value for name, value in json_object(line, _HINT).items()}
    query, answers = fields.get("query"), fields.get("answers")
    if not isinstance(query, str) or not query.strip():
        raise InputError("there is no query.", hint=_HINT)
    answers = [answers] if isinstance(answers, str) else answers
    if not isinstance(answers, list) or not all(isinstance(id, str) for id in answers):
        raise InputError(
            "answers must be a list of ids in quotes; [] if nothing should be found.", hint=_HINT
        )
    return KnownQuestion(query, [find(ws, id).memory for id in answers])


def _mean(values: list[float]) -> float | None:
    return round(sum(values) / len(values), 3) if values else None


def as_text(found: Evaluation) -> str:
    rows = []
    if found.answerable:
        rows.append(
            f"{counted(found.answerable, 'question')} with an answer: first for {found.hit_at_1:.0%}, "
            f"among the first five for {found.hit_at_5:.0%}, mean reciprocal rank {found.mrr:.2f}"
        )
    if found.unanswerable:
        rows.append(
            f"{counted(found.unanswerable, 'question')} without: nothing returned for {found.silent:.0%}"
        )
    if found.skipped:
        rows.append(
            f"Skipped {counted(found.skipped, 'question')} whose answers are retired or withheld here"
        )
    for query, answers, shown in found.misses[:MOST_LISTED]:
        wanted, got = (" ".join(id[:-8] for id in ids) or "nothing" for ids in (answers, shown))
        rows.append(f"Missed: {one_line(query, 100)} (wanted {wanted}; got {got})")
    rows += and_more(found.misses, MOST_LISTED, ", which --json lists")
    return "\n".join([*rows, found.notice or ""]).rstrip()
