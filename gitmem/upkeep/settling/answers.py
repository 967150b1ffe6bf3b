"""What an answer to a case may say. Pure."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem.core.vocabulary import as_list
from gitmem.store.shapes import mismatch
from gitmem.upkeep.models.written import in_file
from gitmem.util.errors import InputError

VERDICTS = ("true", "false", "unsure")
_KEYS = ("id", "verdict", "text", "files", "reason", "when", "kind", "model")
_HINT = (
    'Each answer is one object, such as {"id": "3f2a91c0", "verdict": "false", "text": "The limit is 60"}.'
)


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
