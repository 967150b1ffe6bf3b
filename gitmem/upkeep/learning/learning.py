"""Gathers the cases that are new, and files the lessons in their answers as proposals."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gitmem.core.input_files import read_input
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice
from gitmem.core.workspace import Workspace
from gitmem.store.shapes import mismatch
from gitmem.upkeep.learning import cases, history, prompts
from gitmem.upkeep.learning.cases import LessonCase
from gitmem.upkeep.learning.lessons import read_lesson
from gitmem.upkeep.learning.transcripts import Transcripts
from gitmem.upkeep.models.readers import Reader, until_it_keeps_failing
from gitmem.upkeep.models.written import Written
from gitmem.upkeep.thinking import proposals
from gitmem.util import limits
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.text import counted, one_line, title

ANSWER_HINT = f"Each answer is {prompts.FORM}. `git mem learn --json` gives the cases."
# Clients cut a tool's longer output, and a small model loses the thread.
_BATCH_CHARACTERS = 16_000
NOTHING_NEW = "There is nothing new to learn from."
NAME_A_MODEL = (
    'To name a model, add --with COMMAND, such as --with "claude -p", or --endpoint. '
    'Or tell your agent: "learn from our past sessions with gitmem".'
)
_HOW = {
    COMMANDS: "Pipe a line of JSON for each case to `git mem learn --answers -`, then run this command again:",
    TOOLS: 'Call learn(answers) with one for each case, adding "model": your own name:',
}


class Learned(NamedTuple):
    answered: list[str]  # ids of cases
    proposals: list[proposals.Proposal]
    known: list[str]  # the texts of lessons that were not new
    refused: list[str]  # why, for each batch, answer, lesson or part of one


def new_cases(ws: Workspace, sources: Sequence[str], skipped: list[str]) -> Iterator[LessonCase]:
    """From "sessions", "history" and files; by default the first two. What cannot be read is added to `skipped`."""
    learned = cases.learned(ws)
    for source in dict.fromkeys(sources or ("sessions", "history")):
        if source == "sessions":
            yield from Transcripts(ws, skipped).cases(learned)
        elif source == "history":
            yield from history.cases(ws, learned)
        else:
            text = read_input(source)
            limits.require_within(
                len(text), limits.NOTE_BYTES, f"characters in {source}", hint="Split the file."
            )
            yield from cases.from_document("standard input" if source == "-" else source, text, learned)


def batches(found: Iterable[LessonCase]) -> Iterator[list[LessonCase]]:
    return cases.in_groups(found, lambda case: case.packet, _BATCH_CHARACTERS)


def amount(found: Sequence[LessonCase]) -> str:
    prompts_sent = [prompts.prompt(batch) for batch in batches(found)]
    characters = sum(map(len, prompts_sent))
    return (
        f"{counted(len(found), 'case')}: {characters:,} characters in {counted(len(prompts_sent), 'request')}"
    )


def first_batch(ws: Workspace, found: Iterable[LessonCase], voice: Voice) -> str:
    """For an agent, which answers some cases and asks for the next."""
    batch = next(batches(found), [])
    cases.hand_out(ws, batch)
    return prompts.prompt(batch, _HOW[voice]) if batch else NOTHING_NEW


def summary(learned: Learned) -> str:
    said = f"{counted(len(learned.proposals), 'new lesson')} from {counted(len(learned.answered), 'case')}"
    said += f"; {len(learned.known):,} already known." if learned.known else "."
    return f"{said} Accept or reject in `git mem inbox`." if learned.proposals else said


def invitation(ws: Workspace) -> list[str]:
    """For the end of `setup`: one line, or none if there is no past."""
    sessions, commits = len(Transcripts(ws, []).find()), history.count(ws.repo)
    if not (sessions or commits):
        return []
    return [
        f"To learn rules from {counted(sessions, 'past session')} and up to {counted(commits, 'commit')}, "
        'run `git mem learn --with "claude -p"`, or ask your agent to. Nothing has been sent.'
    ]


def take_answers(ws: Workspace, answers: Sequence[tuple[str, Written]], *, dry_run: bool = False) -> Learned:
    """From a file or an agent, each with its place. One that fits no case saves none: its writer can mend it."""
    checked = []
    for place, answer in answers:
        try:
            checked.append((_case_of(ws, answer), answer))
        except InputError as error:
            raise error.at(place) from None
    if dry_run:
        return Learned([case.id for case, _ in checked], [], [], ["Nothing was saved: this was a dry run."])
    learned = Learned([], [], [], [])
    for case, answer in checked:
        _file(ws, case, answer, one_line(str(answer.get("model") or "a model"), 100), learned)
    return learned


def work_through(ws: Workspace, found: Sequence[LessonCase], reader: Reader) -> Iterator[Learned]:
    """Each batch is saved as it is answered."""
    outcomes = (_put(ws, batch, reader) for batch in batches(found))
    return until_it_keeps_failing(outcomes, lambda learned: learned.answered)


def _put(ws: Workspace, batch: Sequence[LessonCase], reader: Reader) -> Learned:
    learned = Learned([], [], [], [])
    cases.hand_out(ws, batch)
    try:
        answers = reader.answers(prompts.prompt(batch), prompts.SCHEMA)
    except GitmemError as error:
        return learned._replace(refused=[f"{error.message} {error.hint}"])
    for answer in answers:
        try:
            _file(ws, _case_of(ws, answer, among=batch), answer, reader.name, learned)
        except InputError as error:
            learned.refused.append(f"Refused an answer: {error.message}")
    return learned


def _case_of(ws: Workspace, answer: Written, among: Sequence[LessonCase] = ()) -> LessonCase:
    if mismatch(answer, {"id": str, "lessons": list}):
        raise InputError("an answer needs an id and a list of lessons.", hint=ANSWER_HINT)
    case = cases.handed_out(ws, one_line(answer["id"], 40).lower())
    if case is None or (among and case.id not in {each.id for each in among}):
        raise InputError(f"the case {one_line(answer['id'], 40)} was not asked about.", hint=ANSWER_HINT)
    return case


def _file(ws: Workspace, case: LessonCase, answer: Written, model: str, learned: Learned) -> None:
    ws.cache.catch_up()
    for written in answer["lessons"]:
        try:
            lesson = read_lesson(ws, written if isinstance(written, dict) else {"text": written})
            proposal = proposals.propose_lesson(ws, lesson, case.source, model)
        except InputError as error:
            learned.refused.append(f"Left out a lesson of the case {case.id}: {error.message}")
            continue
        learned.refused.extend(f'Left out a part of "{title(lesson.text, 40)}": {why}' for why in lesson.lost)
        if proposal:
            learned.proposals.append(proposal)
        else:
            learned.known.append(lesson.text)
    cases.close(ws, case)
    learned.answered.append(case.id)
