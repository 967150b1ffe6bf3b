"""Finds the JSON objects in what a model wrote: lines, an array or {"answers": [...]}, in a code fence or not."""

import json
import re
from collections.abc import Iterator
from itertools import cycle
from typing import Any

from gitmem.util import limits
from gitmem.util.errors import InputError, LimitError

Written = dict[str, Any]

_FENCE = re.compile(r"^[ \t]*```.*", re.MULTILINE)
_VISIBLE = re.compile(r"\S")
_JSON_AT_LINE_START = re.compile(r"^[ \t]*(?=[\[{])", re.MULTILINE)


def in_file(text: str, hint: str) -> list[tuple[str, Written]]:
    """Each object with its place, such as "Line 3". Someone can mend a file, so all of it must be JSON."""
    text = _without_fences(text)
    found: list[tuple[str, Written]] = []
    start, line, counted_to = 0, 1, 0
    while visible := _VISIBLE.search(text, start):
        line, counted_to = line + text.count("\n", counted_to, visible.start()), visible.start()
        try:
            value, start = json.JSONDecoder().raw_decode(text, visible.start())
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "nested too deeply, or a number is too long")
            raise InputError(f"not JSON ({cause}).", hint=hint).at(f"Line {line}") from None
        items = _items(value)
        if len(found) + len(items) > limits.ANSWERS:
            raise LimitError(f"Too many answers: the limit is {limits.ANSWERS:,}.", hint="Split the file.")
        for number, item in enumerate(items, 1):
            place = f"Line {line}" if item is value else f"Answer {number}"
            if not isinstance(item, dict):
                raise InputError("not a JSON object.", hint=hint).at(place)
            found.append((place, item))
    return found


def in_reply(reply: str, prompt: str) -> Iterator[Written]:
    """Nobody can mend a reply, so its prose and what is broken are passed over."""
    # A command may repeat its input, where a memory, its code or a transcript could spell out an answer.
    sent = set(prompt.split("\n"))
    own = "\n".join(line for line in reply.rpartition("</think>")[2].splitlines() if line not in sent)
    starts = [found.end() for found in _JSON_AT_LINE_START.finditer(own)]
    end = 0
    for start in starts or [own.find("{")]:
        if start < end:
            continue
        try:
            value, end = json.JSONDecoder().raw_decode(own, start)
        except (ValueError, RecursionError):
            continue
        yield from (item for item in _items(value) if isinstance(item, dict))


def _without_fences(text: str) -> str:
    """Blanks each fence and what a model says around them. Every line keeps its number."""
    parts = _FENCE.split(text)
    if len(parts) == 1:
        return text
    return "".join(
        part if is_inside else "\n" * part.count("\n") for part, is_inside in zip(parts, cycle((False, True)))
    )


def _items(value: Any) -> list[Any]:
    items = value.get("answers", value) if isinstance(value, dict) else value
    return items if isinstance(items, list) else [value]
