"""What an answer to a case may say, and the events that it becomes. Every way of settling ends here."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.views import View
from gitmem.core.vocabulary import as_list, clean_labels
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.store.events import Event
from gitmem.store.fold import Record
from gitmem.store.shapes import mismatch
from gitmem.upkeep.models.written import in_file
from gitmem.upkeep.settling import cases
from gitmem.util import limits
from gitmem.util.errors import InputError, LinkError
from gitmem.util.text import counted, is_same_text, one_line

VERDICTS = ("true", "false", "unsure")
_KEYS = ("id", "verdict", "text", "files", "reason", "when", "kind", "model")
_HINT = (
    'Each answer is one object, such as {"id": "3f2a91c0", "verdict": "false", "text": "The limit is 60"}.'
)

_REASON_CHARACTERS = 500
_ASK_AGAIN = "Get the cases again: `git mem settle`, or the tool with no answers."


class Answer(NamedTuple):
    id: str
    verdict: str | None = None  # None if it only gives labels
    text: str | None = None
    files: Sequence[str] = ()  # from the repository's root
    reason: str | None = None
    when: str | None = None
    model: str | None = None
    place: str | None = None  # for an error, such as "Line 3"
    kind: str | None = None


def read_lines(text: str) -> list[Answer]:
    return [read_answer(answer, place) for place, answer in in_file(text, _HINT)]


def read_answer(written: dict[str, Any], place: str | None = None) -> Answer:
    try:
        fields = dict(_field(key, value) for key, value in written.items())
        if not fields.get("id"):
            raise InputError("there is no id.", hint=_HINT)
        answer = Answer(**{name: value for name, value in fields.items() if value}, place=place)
        if answer.verdict not in VERDICTS and (
            answer.verdict or answer.text or not (answer.when or answer.kind)
        ):
            raise InputError('the verdict must be "true", "false" or "unsure".', hint=_HINT)
    except InputError as error:
        raise error.at(place) from None
    return answer


def _field(key: str, value: Any) -> tuple[str, Any]:
    name = key.strip().lower()
    if name not in _KEYS:
        raise InputError(f"unknown key {key[:40]!r}.", hint=f"The keys are {', '.join(_KEYS)}.")
    if value is None:
        return name, None
    if name == "verdict":
        return name, str(value).strip().lower()
    if isinstance(value, str):
        return name, as_list(value) if name == "files" and value else value.strip()
    if name != "files" or mismatch(value, [str]):
        raise InputError(
            f"{name} must be {'a list of strings' if name == 'files' else 'a string'}.", hint=_HINT
        )
    return name, value


class Settled(NamedTuple):
    id: str
    action: str  # confirmed, corrected, forgotten, unsure or labelled
    text: str  # as it reads afterwards


class Answered(NamedTuple):
    settled: list[Settled]
    refused: list[str]  # why, for each answer or batch


class _SignedWriter(Writer):
    """Gathers the events of one answer, and says in each what the verdict was and which model gave it."""

    def __init__(self, writer: Writer, answer: Answer) -> None:
        super().__init__(writer.ws, writer.scope, writer.origin.author)
        self._answer = answer

    def add(self, type: str, to: Record | str, data: dict[str, Any], **options: Any) -> Event:
        model = self._answer.model and one_line(self._answer.model, limits.LABEL_CHARACTERS)
        return super().add(type, to, data | {"answer": self._answer.verdict, "model": model}, **options)


def settle(
    ws: Workspace,
    answers: Sequence[Answer],
    stamps: Mapping[str, str],
    *,
    unattended: bool = False,
    dry_run: bool = False,
) -> Answered:
    """Save these answers, in one commit for each store. `stamps` are those of the cases that were put, by id.

    One bad answer saves none, unless they are `unattended`: then nobody can mend it, and the rest count.
    """
    outcome = Answered([], [])
    with ExitStack() as stack:
        scopes = sorted({find(ws, id).scope for id in _asked_among(stamps, answers)})
        writers = {scope: stack.enter_context(writing(ws, scope)) for scope in scopes}
        for answer in answers:
            try:
                view = _subject(ws, answer, stamps, outcome.settled)
                outcome.settled.append(_write(ws, writers[view.scope], view, answer, unattended))
            except InputError as error:
                if not unattended:
                    raise error.at(answer.place) from None
                outcome.refused.append(f"Refused the answer for {one_line(answer.id, 40)}: {error.message}")
        for writer in writers.values():
            answered = {event.memory for event in writer.events + writer.foreign}
            writer.subject = f"Settle {counted(len(answered))}"
            if dry_run:
                writer.events, writer.foreign = [], []
    return outcome


def _asked_among(stamps: Mapping[str, str], answers: Sequence[Answer]) -> list[str]:
    prefixes = tuple(answer.id.strip("[] ").lower() for answer in answers)
    return [id for id in stamps if id.startswith(prefixes)]


def _subject(ws: Workspace, answer: Answer, stamps: Mapping[str, str], earlier: Sequence[Settled]) -> View:
    view = find(ws, answer.id)
    memory = view.memory
    if memory.id not in stamps or not cases.asks_for(stamps[memory.id], answer.verdict):
        raise InputError(f"{memory.short_id} was not asked about.", hint=_ASK_AGAIN)
    if any(settled.id == memory.id for settled in earlier):
        raise InputError(f"{memory.short_id} is answered twice.", hint="Give one answer for each case.")
    if not cases.is_current(ws, view, stamps[memory.id]):
        raise InputError(f"{memory.short_id} or its code has changed since its packet.", hint=_ASK_AGAIN)
    return view


def _write(ws: Workspace, writer: Writer, view: View, answer: Answer, unattended: bool) -> Settled:
    """All of one answer's events, or none."""
    signed = _SignedWriter(writer, answer)
    wanted = clean_labels({"when": answer.when, "kind": answer.kind})
    changes.label(signed, view.record, wanted)
    view = view._replace(memory=view.memory._replace(**wanted))
    action = _carry_out(ws, signed, view, answer) if answer.verdict else "labelled"
    # What this clone wrote reaches its agents unasked. A model alone must not open that door to a stranger's text.
    stays_unapproved = unattended and not view.memory.trusted
    (writer.foreign if stays_unapproved else writer.events).extend(signed.events)
    return Settled(view.memory.id, action, answer.text or view.memory.text)


def _carry_out(ws: Workspace, writer: Writer, view: View, answer: Answer) -> str:
    reason = answer.reason and one_line(answer.reason, _REASON_CHARACTERS)
    same_text = answer.text is not None and is_same_text(answer.text, view.memory.text, match_case=True)
    if answer.text and same_text == (answer.verdict == "false"):
        raise InputError(
            'a new text goes with the verdict "false", and only with that.',
            hint="Leave the text out, unless it corrects the memory.",
        )
    if answer.verdict == "unsure":
        doubt = {"revision": view.revision.id, "code": cases.code_digest(ws, view)}
        writer.add("annotate", view.record, {"name": "unsure", "value": doubt, "reason": reason})
        return "unsure"
    if answer.verdict == "false" and not answer.text:
        changes.retire(writer, view, reason=reason)
        return "forgotten"
    return _keep(ws, writer, view, answer, reason)


def _keep(ws: Workspace, writer: Writer, view: View, answer: Answer, reason: str | None) -> str:
    """Tie the text, or its correction, to the code as it is."""
    files = [os.path.join(ws.repo.root or "", file) for file in answer.files]
    try:
        if answer.text and answer.verdict == "false":
            changes.edit(writer, view, answer.text, files, reason=reason)
            return "corrected"
        if files or view.memory.links or view.memory.expired:
            changes.confirm(writer, view, files, reason)
        if not (files or view.memory.links):
            writer.add("repeat", view.record, {"reason": reason})
    except LinkError as error:
        raise LinkError(error.message, hint='Give "files": the code that it rests on now.') from None
    return "confirmed"
