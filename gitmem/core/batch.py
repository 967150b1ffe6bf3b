"""Reads a batch of facts from JSON Lines."""

import io
import json
import re
from typing import Any, BinaryIO

from gitmem import limits
from gitmem.core.saving import Draft
from gitmem.errors import InputError, LimitError

_STRINGS = ("text", "when", "kind", "session", "time", "key", "replaces")
_LISTS = ("files", "tags")
_HINT = 'Each line is one object, such as {"text": "Deploys need the VPN", "files": ["deploy.sh"]}.'


def read_text(file: BinaryIO, name: str) -> str:
    """The text of a file that a user brings, within the size limit."""
    content = file.read(limits.INPUT_BYTES + 1)
    if len(content) > limits.INPUT_BYTES:
        raise LimitError(
            f"Too many bytes in {name}: the limit is {limits.INPUT_BYTES:,}.", hint="Split the file."
        )
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} of {name} is not UTF-8.", hint="Save the file as UTF-8.") from None


def numbered_lines(text: str, limit: int, what: str) -> list[tuple[int, str]]:
    """The lines that are not blank. It stops at the limit, since splitting a huge text fills the memory."""
    lines, number, position = list[tuple[int, str]](), 1, 0
    for found in re.finditer(r"\S.*", text):
        if len(lines) == limit:
            raise LimitError(f"Too many {what}: the limit is {limit:,}.", hint="Split the file.")
        number, position = number + text.count("\n", position, found.start()), found.end()
        lines.append((number, found[0]))
    return lines


def parse_batch(text: str) -> list[Draft]:
    lines = numbered_lines(text, limits.BATCH_MEMORIES, "memories in one batch")
    return [_draft(line, f"Line {number}") for number, line in lines]


def _draft(line: str, place: str) -> Draft:
    def refuse(why: str, hint: str = _HINT) -> InputError:
        return InputError(f"{place}: {why}. Nothing was saved.", hint=hint)

    try:
        written = json.loads(line)
    except (ValueError, RecursionError) as error:
        if line.startswith("["):
            raise refuse("a JSON array starts here, and a batch is JSON Lines") from None
        cause = "nested too deeply" if isinstance(error, RecursionError) else "a number is too long"
        raise refuse(f"not JSON ({getattr(error, 'msg', cause)})") from None
    if not isinstance(written, dict):
        raise refuse("not a JSON object")
    fields: dict[str, Any] = {}
    for key, value in written.items():
        name = key.strip().lower()
        if name not in _STRINGS + _LISTS:
            raise refuse(f"unknown key {key[:40]!r}", f"The keys are {', '.join(_STRINGS + _LISTS)}.")
        if value is None:
            continue
        if name == "session" and type(value) is int:
            value = str(value)
        items = value if name in _LISTS and isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            raise refuse(f"{name} must be {'a list of strings' if name in _LISTS else 'a string'}")
        fields[name] = items if name in _LISTS else value
    if "text" not in fields:
        raise refuse("there is no text")
    return Draft(**fields, place=place)
