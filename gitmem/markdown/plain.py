"""Rule files that are not Markdown: `.cursorrules` is often JSON, or written like Python."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gitmem.markdown.blocks import fenced_lines

_ASSIGNMENT = re.compile(r'^(\w+) *= *("""|\[) *$', re.MULTILINE)


def as_markdown(note: str) -> str:
    """Return the note with its rules as list items. Markdown comes back as it is."""
    if note.lstrip().startswith("{"):
        try:
            return "\n".join(_outline(json.loads(note), 2))
        except (ValueError, RecursionError):
            return note
    if not _ASSIGNMENT.search(note) or fenced_lines(note):
        return note
    note = _ASSIGNMENT.sub(r"\1:", note)
    note = re.sub(r'^[ \t]+"(.*)",? *$', r"- \1", note, flags=re.MULTILINE)
    return re.sub(r'^("""|\]) *$', "", note, flags=re.MULTILINE)


def _outline(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, dict):
        nested = {key: entry for key, entry in value.items() if isinstance(entry, dict | list)}
        yield from (f"- {_line({key: entry})}" for key, entry in value.items() if key not in nested)
        for key, entry in nested.items():
            yield f"{'#' * min(depth, 6)} {key}"
            yield from _outline(entry, depth + 1)
    else:
        yield from (f"- {_line(entry)}" for entry in value)


def _line(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_line(entry)}" for key, entry in value.items())
    if isinstance(value, list):
        return ", ".join(map(_line, value))
    return " ".join(str(value).split())
