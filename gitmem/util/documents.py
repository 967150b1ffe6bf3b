"""Turns results into JSON documents."""

from pathlib import PurePath
from typing import Any


def to_json(value: Any) -> Any:
    """A NamedTuple becomes an object with its fields, unless it has its own `as_json`."""
    if value is None or isinstance(value, str | int | float):
        return value
    if hasattr(value, "as_json"):
        return to_json(value.as_json())
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {name: to_json(item) for name, item in value.items()}
    if isinstance(value, PurePath):
        return str(value)
    return [to_json(item) for item in value]
