"""Which memories a request, an error or a file brings, and why each other one stays out.

The hooks deliver a choice, and `explain` reads its reasons, so the two cannot disagree.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.delivery.answers import Answers
from gitmem.delivery.error_lines import states_error
from gitmem.delivery.loaded_files import LoadedFiles
from gitmem.delivery.snapshot import Mention, Span
from gitmem.git.settings import Settings
from gitmem.util.globs import matches

if TYPE_CHECKING:
    from gitmem.delivery.prompts import Fit

_MOST_JUDGED = 12  # Some of the best may prove stale or unapproved.
_FEW = 3  # memories on the code at hand
_NEAR = 0.95  # Among more than a few, a fact needs this share of the request's best score.
_MOST_ON_CODE = 2
_AS_WELL = 0.8  # The second needs this share of the first's worth.
# What the code cannot tell is worth more than a fact, and most of all while the agent has that code before it.
_LESSON_KINDS = ("rule", "pitfall", "decision")
_FACT_WEIGHT_ON_CODE = 0.5
_ONE_OF_MANY = (
    "Several memories are on that code, so a read brings what fits the request best, and names the rest. "
    "This one arrives when its code is edited."
)


class Pick(NamedTuple):
    mentions: list[Mention]  # the best first
    reasons: dict[int, str]  # why each of these records stays out
    otherwise: str  # why any other does
    scores: Mapping[int, float] = {}  # how well the records fit the text
    passed_over: Sequence[Mention] = ()  # on a file


class Chooser:
    def __init__(self, answers: Answers, loaded: LoadedFiles) -> None:
        self._answers, self._loaded, self._repo = answers, loaded, answers.repo

    def for_prompt(self, prompt: str) -> Pick:
        from gitmem.delivery import prompts

        settings, query = Settings(self._repo), prompts.query_in(prompt)
        if not settings.flag("promptRecall", default=True):
            return Pick([], {}, "gitmem.promptRecall is off.")
        choice = Pick([], {}, "The prompt is small talk, or has no sentence, so it is not searched.")
        if query:
            from gitmem.delivery import warm_search

            search = (self._answers.index_directory(), settings.text("model"), query)
            fits = warm_search.ask(self._repo.common_dir, *search)
            choice = self._best(prompts.fits(*search) if fits is None else fits, "prompt")
        if "\n" in prompt.strip() and states_error(prompt):
            pasted = self.for_error("", prompt).mentions
            choice = choice._replace(mentions=pasted + [one for one in choice.mentions if one not in pasted])
        return choice

    def for_error(self, command: str, output: str) -> Pick:
        from gitmem.delivery import errors

        return self._best(errors.fits(self._answers.index_directory(), command, output), "error")

    def for_files(
        self,
        paths: Sequence[str],
        request: Mapping[int, float],
        touched: Sequence[Span] = (),
        *,
        editing: bool = False,
    ) -> Pick:
        """`touched` has the lines that were read or edited, unless that is all. `request` is a Pick's `scores`."""
        reasons: dict[int, str] = {}
        mentions = [one for one in self._answers.about_files(paths) if one.mark != "outdated"]
        mentions = self._unread(mentions, reasons, paths)
        worths = {
            one.number: request.get(one.number, 0) * (1 if _is_lesson(one) else _FACT_WEIGHT_ON_CODE)
            for one in mentions
        }
        mentions.sort(key=lambda one: -worths[one.number])
        near = [one for one in mentions if _covers(one, paths) or _is_on(one, touched)]
        # Once a request is known, a rule that says when it matters has to fit it, until its file is edited.
        rules = [one for one in near if one.kind == "rule" and _covers(one, paths)]
        due = [one for one in rules if editing or not (request and one.has_when)]
        if editing and touched:
            due += [one for one in near if _is_precise(one) and _is_on(one, touched)]
        due += _worth_telling([one for one in near if one not in due], request, worths)
        passed_over = [one for one in mentions if one not in due]
        reasons |= {
            one.number: _ONE_OF_MANY if one in near else "It is not on those lines." for one in passed_over
        }
        chosen = [one for one in mentions if one in due]
        return Pick(
            chosen, reasons, "It has no link to that file, and no glob that covers it.", {}, passed_over
        )

    def _best(self, fits: Sequence["Fit"], what: str) -> Pick:
        """The best memory that passes its cut-off. The second best is seldom to the point."""
        scores = {fit.number: fit.score for fit in fits}
        judged = [fit.number for fit in fits if fit.score >= fit.least][:_MOST_JUDGED]
        mentions = [one for one in self._answers.about_records(judged) if one.mark != "outdated"]
        facts = {one.number for one in mentions if not _is_lesson(one)}
        worths = {fit.number: fit.score * (fit.fact_weight if fit.number in facts else 1) for fit in fits}
        reasons = {
            number: f"It fits the {what} too little: it scores {worths[number]:.2f}, and needs {least:.2f}."
            for number, _, least, _ in fits
            if worths[number] < least
        }
        passing = [one for one in mentions if one.number not in reasons]
        passing.sort(key=lambda one: -worths[one.number])
        reasons |= {one.number: f"[{passing[0].short_id}] fits the {what} better." for one in passing[1:]}
        chosen = self._unread(passing[:1], reasons)
        return Pick(chosen, reasons, f"It is not among the memories that are nearest to the {what}.", scores)

    def _unread(
        self, mentions: list[Mention], reasons: dict[int, str], paths: Sequence[str] = ()
    ) -> list[Mention]:
        """Without those that the agent reads anyway, in the file that they were imported from."""
        unread = []
        for mention in mentions:
            if self._loaded.include(mention.sources) or not set(paths).isdisjoint(mention.sources):
                reasons[mention.number] = f"The agent reads it anyway, in {', '.join(mention.sources)}."
            else:
                unread.append(mention)
        return unread


def _is_lesson(mention: Mention) -> bool:
    return mention.has_when or mention.kind in _LESSON_KINDS


def _covers(mention: Mention, paths: Sequence[str]) -> bool:
    return any(matches(glob, path) for glob in mention.globs for path in paths)


def _is_on(mention: Mention, touched: Sequence[Span]) -> bool:
    return not touched or any(span.overlaps(one) for span in mention.spans for one in touched)


def _is_precise(mention: Mention) -> bool:
    return any(span.name for span in mention.spans)


def _worth_telling(
    mentions: list[Mention], request: Mapping[int, float], worths: Mapping[int, float]
) -> list[Mention]:
    """Of mentions on the code at hand, in the order of their fit to the request and then of importance."""
    if not request:
        return mentions if len(mentions) <= _FEW else [one for one in mentions if not _is_precise(one)][:_FEW]
    if len(mentions) > _FEW:
        near = _NEAR * max(request.values())
        mentions = [one for one in mentions if _is_lesson(one) or request.get(one.number, 0) >= near]
    best = mentions[:_MOST_ON_CODE]
    return [one for one in best if worths[one.number] >= _AS_WELL * worths[best[0].number]]
