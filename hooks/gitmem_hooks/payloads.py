"""Reads fields of a client's event, in which any field may be missing or of another type."""

from typing import Any


def text(mapping: dict[str, Any], *keys: str) -> str:
    """The first text under any of these keys."""
    return next((found for key in keys for found in texts(mapping.get(key))), "")


def texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]


def native_path(path: str) -> str:
    """On Windows, Cursor writes a path as in a URL: `/c:/project`."""
    return path[1:] if path[:1] == "/" and path[2:4] == ":/" else path
