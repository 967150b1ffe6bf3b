"""Which memories a request, an error or a file brings, and why each other one stays out.

The hooks deliver a choice, and `explain` reads its reasons, so the two cannot disagree.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.delivery.answers import Answers
from gitmem.delivery.error_lines import states_error
from gitmem.delivery.loaded_files import LoadedFiles
from gitmem.delivery.snapshot import Note, Span
from gitmem.git.settings import Settings
from gitmem.util.globs import matches

if TYPE_CHECKING:
    from gitmem.delivery.prompts import Fit

_MOST_LEADING = 2
_AS_WELL = 0.95  # of the best score
_MOST_JUDGED = 12  # Some of the best may prove stale or unapproved.
_FEW = 3  # memories on the code at hand
_NEAR = 0.95  # Among more than a few, the best needs this share of the request's best score.
# What the code cannot tell is worth more than a fact, and most of all while the agent has that code before it.
_LESSON_KINDS = ("rule", "pitfall", "decision")
_LESSON_WEIGHT, _LESSON_WEIGHT_ON_CODE = 1.2, 1.8
_ONE_OF_MANY = (
    "Several memories are on that code, so a read brings only one that fits the request best, and names the rest. "
    "This one arrives when its code is edited."
)


class Choice(NamedTuple):
    notes: list[Note]  # the best first
    reasons: dict[int, str]  # why each of these records stays out
    otherwise: str  # why any other does
    scores: Mapping[int, float] = {}  # how well the records fit the text
    passed_over: Sequence[Note] = ()  # on a file


class Chooser:
    def __init__(self, answers: Answers, loaded: LoadedFiles) -> None:
        self._answers, self._loaded, self._repo = answers, loaded, answers.repo

    def for_prompt(self, prompt: str) -> Choice:
        from gitmem.delivery import prompts

        settings, query = Settings(self._repo), prompts.query_in(prompt)
        if not settings.flag("promptRecall", default=True):
            return Choice([], {}, "gitmem.promptRecall is off.")
        choice = Choice([], {}, "The prompt is small talk, or has no sentence, so it is not searched.")
        if query:
            from gitmem.delivery import warm_search

            search = (self._answers.index_directory(), settings.text("model"), query)
            fits = warm_search.ask(self._repo.common_dir, *search)
            choice = self._best(prompts.fits(*search) if fits is None else fits, "prompt")
        if "\n" in prompt.strip() and states_error(prompt):
            pasted = self.for_error("", prompt).notes
            choice = choice._replace(notes=pasted + [note for note in choice.notes if note not in pasted])
        return choice

    def for_error(self, command: str, output: str) -> Choice:
        from gitmem.delivery import errors

        return self._best(errors.fits(self._answers.index_directory(), command, output), "error")

    def for_files(
        self,
        paths: Sequence[str],
        request: Mapping[int, float],
        touched: Sequence[Span] = (),
        *,
        editing: bool = False,
    ) -> Choice:
        """`touched` has the lines that were read or edited, unless that is all. `request` is a Choice's `scores`."""
        reasons: dict[int, str] = {}
        notes = [note for note in self._answers.about_files(paths) if note.mark != "outdated"]
        notes = self._unread(notes, reasons, paths)
        worths = _worths(notes, request, _LESSON_WEIGHT_ON_CODE)
        notes.sort(key=lambda note: -worths[note.number])
        near = [note for note in notes if _covers(note, paths) or _is_on(note, touched)]
        # Once a request is known, a rule that says when it matters has to fit it, until its file is edited.
        rules = [note for note in near if note.kind == "rule" and _covers(note, paths)]
        due = [note for note in rules if editing or not (request and note.has_when)]
        if editing and touched:
            due += [note for note in near if _is_precise(note) and _is_on(note, touched)]
        due += _worth_telling([note for note in near if note not in due], request, worths)
        passed_over = [note for note in notes if note not in due]
        reasons |= {
            note.number: _ONE_OF_MANY if note in near else "It is not on those lines." for note in passed_over
        }
        chosen = [note for note in notes if note in due]
        return Choice(
            chosen, reasons, "It has no link to that file, and no glob that covers it.", {}, passed_over
        )

    def _best(self, fits: Sequence["Fit"], what: str) -> Choice:
        """The best memory that passes its cut-off, and another only if it fits as well."""
        scores = {fit.number: fit.score for fit in fits}
        reasons = {
            number: f"It fits the {what} too little: it scores {score:.2f}, and needs {least:.2f}."
            for number, score, least in fits
        }
        passing = [fit.number for fit in fits if fit.score >= fit.least]
        notes = [
            note for note in self._answers.about_records(passing[:_MOST_JUDGED]) if note.mark != "outdated"
        ]
        best = _leading(notes, _worths(notes, scores, _LESSON_WEIGHT))
        if best:
            reasons |= dict.fromkeys(passing, f"[{best[0].short_id}] fits the {what} better.")
        chosen = self._unread(best, reasons)
        return Choice(
            chosen, reasons, f"It is not among the memories that are nearest to the {what}.", scores
        )

    def _unread(self, notes: list[Note], reasons: dict[int, str], paths: Sequence[str] = ()) -> list[Note]:
        """Without those that the agent reads anyway, in the file that they were imported from."""
        unread = []
        for note in notes:
            if self._loaded.include(note.sources) or not set(paths).isdisjoint(note.sources):
                reasons[note.number] = f"The agent reads it anyway, in {', '.join(note.sources)}."
            else:
                unread.append(note)
        return unread


def _leading(notes: list[Note], worths: Mapping[int, float]) -> list[Note]:
    """The best, and another only if it is worth as much."""
    best = sorted(notes, key=lambda note: -worths[note.number])[:_MOST_LEADING]
    return [note for note in best if worths[note.number] >= _AS_WELL * worths[best[0].number]]


def _worths(notes: list[Note], scores: Mapping[int, float], lesson_weight: float) -> dict[int, float]:
    return {
        note.number: scores.get(note.number, 0) * (lesson_weight if _is_lesson(note) else 1) for note in notes
    }


def _is_lesson(note: Note) -> bool:
    return note.has_when or note.kind in _LESSON_KINDS


def _covers(note: Note, paths: Sequence[str]) -> bool:
    return any(matches(glob, path) for glob in note.globs for path in paths)


def _is_on(note: Note, touched: Sequence[Span]) -> bool:
    return not touched or any(span.overlaps(one) for span in note.spans for one in touched)


def _is_precise(note: Note) -> bool:
    return any(span.name for span in note.spans)


def _worth_telling(
    notes: list[Note], request: Mapping[int, float], worths: Mapping[int, float]
) -> list[Note]:
    """Of notes on the code at hand, in the order of their fit to the request and then of importance."""
    if not request:
        return notes if len(notes) <= _FEW else [note for note in notes if not _is_precise(note)][:_FEW]
    if len(notes) > _FEW:
        lessons = list(filter(_is_lesson, notes))
        few = lessons if len(lessons) <= _FEW else []
        near = _NEAR * max(request.values())
        notes = [note for note in notes if note in few or worths[note.number] >= near]
    return _leading(notes, worths)
