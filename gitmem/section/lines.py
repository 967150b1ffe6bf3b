"""One memory as one line: `- [ID] text (kind; `link`, `link`)`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from gitmem.section.entry import Entry
from gitmem.section.escaping import code, escape, unescape
from gitmem.util.text import text_digest

BULLET = re.compile(r"\s*(?:(?:[-*+]|\d{1,9}[.)])\s+(?=\S)|[-*+]?(?=\\?\[[0-9a-fA-F]{16}\\?\]))")
# Formatters put a backslash before a bracket.
_ID = re.compile(r"\\?\[([0-9a-fA-F]{16})\\?\]\s*")
_KINDS = "interface|pitfall|decision|measurement|workflow|history|note"
_NOTES = re.compile(rf"\s\(({_KINDS})(?:[;:,]\s*(`[^`]+`(?:,\s*`[^`]+`)*))?\)", re.IGNORECASE)


def make_line(id: str, text: str, kind: str | None, targets: Iterable[str]) -> Entry:
    places = tuple(dict.fromkeys(targets))
    kind = kind if kind and re.fullmatch(_KINDS, kind) else "note"
    notes = f"{kind}; {', '.join(map(code, places))}" if places else kind
    return Entry(id, text, kind, places, f"- [{id}] {escape(text)} ({notes})")


@lru_cache(maxsize=2**14)  # History repeats most lines in every commit.
def parse_line(source: str) -> Entry:
    """Read a list item as we wrote it, or as a person left it."""
    body = " ".join(row.strip(" \t\r") for row in BULLET.sub("", source, count=1).split("\n"))
    marked = _ID.match(body)
    body = " " + body[marked.end() if marked else 0 :]
    kind, links = None, tuple[str, ...]()
    notes = list(_NOTES.finditer(body))
    # A reviewer may add words after the notes; in a line of their own, "(note)" may be prose.
    if notes and (marked or notes[-1].end() == len(body)):
        last = notes[-1]
        kind, links = last[1].lower(), tuple(map(unescape, re.findall(r"`([^`]+)`", last[2] or "")))
        body = body[: last.start()] + body[last.end() :]
    text = unescape(body.strip())
    return Entry(marked[1].lower() if marked else text_digest(text)[:16], text, kind, links, source)
