"""Reads answers: strictly from a file or a tool call, and out of whatever else a model says. Pure."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gitmem.core.batch import json_object
from gitmem.core.input_files import numbered_lines
from gitmem.core.vocabulary import as_list
from gitmem.store.shapes import mismatch
from gitmem.util import limits
from gitmem.util.errors import InputError

VERDICTS = ("true", "false", "unsure")
_KEYS = ("id", "verdict", "text", "files", "reason", "when", "model")
_HINT = (
    'Each answer is one object, such as {"id": "3f2a91c0", "verdict": "false", "text": "The limit is 60"}.'
)
_JSON_START = re.compile(r"^[ \t]*(?=[\[{])", re.MULTILINE)


class Answer(NamedTuple):
    id: str
    verdict: str | None = None  # None if it only gives a `when` line
    text: str | None = None
    files: Sequence[str] = ()  # from the repository's root
    reason: str | None = None
    when: str | None = None
    model: str | None = None
    place: str | None = None  # for an error, such as "Line 3"


def read_lines(text: str) -> list[Answer]:
    """From JSON Lines."""
    answers = []
    for number, line in numbered_lines(text, limits.ANSWERS, "answers"):
        try:
            written = json_object(line, _HINT)
        except InputError as error:
            raise error.at(f"Line {number}") from None
        answers.append(read_answer(written, f"Line {number}"))
    return answers


def read_answer(written: dict[str, Any], place: str | None = None) -> Answer:
    try:
        fields = dict(_field(key, value) for key, value in written.items())
        if not fields.get("id"):
            raise InputError("there is no id.", hint=_HINT)
        answer = Answer(**{name: value for name, value in fields.items() if value}, place=place)
        if answer.verdict not in VERDICTS and (answer.verdict or answer.text or not answer.when):
            raise InputError('the verdict must be "true", "false" or "unsure".', hint=_HINT)
    except InputError as error:
        raise error.at(place) from None
    return answer


def objects_in(reply: str, prompt: str) -> Iterator[dict[str, Any]]:
    """The JSON objects in a model's reply, also inside a fence, an array or {"answers": [...]}."""
    # A command may repeat its input, where a memory or its code could spell out an answer.
    sent = set(prompt.split("\n"))
    own = "\n".join(line for line in reply.rpartition("</think>")[2].splitlines() if line not in sent)
    end = 0
    for start in _JSON_START.finditer(own):
        if start.end() < end:
            continue
        try:
            found, end = json.JSONDecoder().raw_decode(own, start.end())
        except (ValueError, RecursionError):
            continue
        items = found.get("answers", [found]) if isinstance(found, dict) else found
        if isinstance(items, list):
            yield from (item for item in items if isinstance(item, dict))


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
