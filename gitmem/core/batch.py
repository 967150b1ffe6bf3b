"""Reads a batch of facts from JSON Lines."""

import json
from typing import Any

from gitmem.core.input_files import numbered_lines
from gitmem.core.saving import Draft
from gitmem.core.vocabulary import as_list
from gitmem.store.labels import LABELS
from gitmem.store.shapes import mismatch
from gitmem.util import limits
from gitmem.util.errors import InputError

_ONE_LINE_LABELS = [name for name, label in LABELS.items() if label.shape is str]
_STRINGS = ("text", "kind", *_ONE_LINE_LABELS, "session", "time", "replaces")
_LISTS = ("files", *(name for name, label in LABELS.items() if label.shape == [str]))
_HINT = 'Each line is one object, such as {"text": "Deploys need the VPN", "files": ["deploy.sh"]}.'


def parse_batch(text: str) -> list[Draft]:
    lines = numbered_lines(text, limits.BATCH_MEMORIES, "memories in one batch")
    drafts = []
    for number, line in lines:
        try:
            drafts.append(Draft(**read_row(json_object(line, _HINT)), place=f"Line {number}"))
        except InputError as error:
            raise error.at(f"Line {number}") from None
    return drafts


def json_object(line: str, hint: str) -> dict[str, Any]:
    if line.startswith("["):
        raise InputError("a JSON array starts here, and a batch is JSON Lines.", hint=hint)
    try:
        written = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
        raise InputError(f"not JSON ({getattr(error, 'msg', cause)}).", hint=hint) from None
    if not isinstance(written, dict):
        raise InputError("not a JSON object.", hint=hint)
    return written


def read_row(written: dict[str, Any]) -> dict[str, Any]:
    fields = {}
    for key, value in written.items():
        name = key.strip().lower()
        if name not in _STRINGS + _LISTS:
            raise InputError(
                f"unknown key {key[:40]!r}.", hint=f"The keys are {', '.join(_STRINGS + _LISTS)}."
            )
        if value is not None:
            fields[name] = _value(name, value)
    if "text" not in fields:
        raise InputError("there is no text.", hint=_HINT)
    return fields


def _value(name: str, value: Any) -> Any:
    if name == "session" and type(value) is int:
        return str(value)
    if isinstance(value, str):
        return as_list(value) if name in _LISTS else value
    if name in _LISTS and not mismatch(value, [str]):
        return value
    raise InputError(f"{name} must be {'a list of strings' if name in _LISTS else 'a string'}.", hint=_HINT)
