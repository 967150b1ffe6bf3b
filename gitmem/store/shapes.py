"""Checks that JSON from anyone has the shape that the code relies on.

A shape is a type, a pattern for a string, a set of allowed values, `[shape]` for a list, a function
that says yes or no, or a dict of shapes whose optional keys end in `?`. Unknown keys are allowed.
"""

import re
from typing import Any

MEMORY_ID = re.compile(r"[0-9a-f]{16}")
EVENT_ID = re.compile(r"[0-9a-f]{32}")
WORD = re.compile(r"[a-z][a-z0-9-]{0,39}")


def mismatch(value: Any, shape: Any, where: str = "") -> str | None:
    """The place of the first value that does not fit, or None."""
    if isinstance(shape, dict) and isinstance(value, dict):
        return _mismatch_in_object(value, shape, where)
    if isinstance(shape, list) and isinstance(value, list):
        return next(filter(None, (mismatch(item, shape[0], where) for item in value)), None)
    return None if _fits(value, shape) else where or "the top level"


def _mismatch_in_object(value: dict[str, Any], shape: dict[str, Any], where: str) -> str | None:
    for key, inner in shape.items():
        name = key.removesuffix("?")
        if name != key and value.get(name) is None:
            continue
        found = mismatch(value.get(name), inner, f"{where}.{name}" if where else name)
        if found:
            return found
    return None


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, type):
        return type(value) is shape
    if isinstance(shape, re.Pattern):
        return isinstance(value, str) and bool(shape.fullmatch(value))
    if isinstance(shape, frozenset):
        return isinstance(value, str) and value in shape
    return callable(shape) and bool(shape(value))


def nested_deeper(value: Any, limit: int) -> bool:
    level = [value]
    for _ in range(limit):
        containers = [item for item in level if isinstance(item, dict | list)]
        level = [
            child for item in containers for child in (item.values() if isinstance(item, dict) else item)
        ]
        if not level:
            return False
    return True
