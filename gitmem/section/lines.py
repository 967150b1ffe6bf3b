"""One memory as one line: `- [ID] text (kind; `link`, `link`)`."""

import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from gitmem.section.escaping import code, escape, unescape
from gitmem.store.fold import Revision
from gitmem.store.links import Link
from gitmem.text import text_digest

BULLET = re.compile(r"[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+(?=\S)|(?=\[[0-9a-fA-F]{16}\] ))")
# Formatters put a backslash before a bracket.
_ID = re.compile(r"\\?\[([0-9a-fA-F]{16})\\?\]\s*")
_KINDS = "interface|pitfall|decision|measurement|workflow|history|note"
_NOTES = re.compile(rf" \(({_KINDS})(?:[;:,] *(`[^`]+`(?:, *`[^`]+`)*))?\)", re.IGNORECASE)


class Line(NamedTuple):
    id: str  # for a line without one, a hash of its text
    text: str
    kind: str | None
    links: tuple[str, ...]
    source: str  # as it stands in the file, without its last line end

    @property
    def wording(self) -> str:
        return wording(self.text, self.links)

    def says(self, revision: Revision) -> bool:
        return self.wording in wordings(revision)

    def same_as(self, other: "Line | None") -> bool:
        if other is None or self.source == other.source:
            return other is not None
        return (self.kind, self.wording) == (other.kind, other.wording)


def wording(text: str, links: Iterable[str]) -> str:
    """A digest of what review decides on. Wrapping a line, or respacing it, changes nothing."""
    places = sorted({re.sub(r":\d+(?:-\d+)?$", "", link) for link in links})
    words = re.sub(r"[ \t]+", " ", text.strip())
    return hashlib.sha256("\0".join([words, *places]).encode(errors="replace")).hexdigest()[:32]


def wordings(revision: Revision) -> set[str]:
    """One for each set of links that the text has had."""
    versions = [version.links for version in revision.versions]
    if not revision.event.data.get("links"):
        versions.append(())
    return {wording(revision.text, targets(links)) for links in versions}


def targets(links: Iterable[Link]) -> tuple[str, ...]:
    """Without line numbers, which the next edit of the file would make wrong."""
    return tuple(dict.fromkeys(str(link._replace(lines=None, now=())) for link in links))


def make_line(id: str, text: str, kind: str, links: Iterable[Link]) -> Line:
    places = targets(links)
    kind = kind if re.fullmatch(_KINDS, kind) else "note"
    notes = f"{kind}; {', '.join(map(code, places))}" if places else kind
    return Line(id, text, kind, places, f"- [{id}] {escape(text)} ({notes})")


@lru_cache(maxsize=2**14)  # History repeats most lines in every commit.
def parse_line(source: str) -> Line:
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
    return Line(marked[1].lower() if marked else text_digest(text)[:16], text, kind, links, source)
