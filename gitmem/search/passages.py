"""Cuts texts into passages that the model reads whole, so that each is searchable to its end, and stores them."""

import re
import sqlite3
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from gitmem.search import lexical
from gitmem.search.terms import terms

Span = tuple[int, int]

LONGEST = 600
SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*")
BREAKS = (re.compile(r"\n\s*\n"), SENTENCE_END, re.compile(r"\s+"))


def split(text: str) -> list[Span]:
    """Cover the text with spans of similar length that end at a paragraph, sentence or word if they can."""
    spans = []
    start = 0
    while len(text) - start > LONGEST:
        longest = min(LONGEST, (len(text) - start) * 2 // 3)
        end = _last_break(text, start + longest // 2, start + longest)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in BREAKS:
        ends = [match.end() for match in pattern.finditer(text, earliest, latest)]
        if ends:
            return ends[-1]
    return latest


def sentences(text: str, span: Span) -> list[Span]:
    ends = [match.end() for match in SENTENCE_END.finditer(text, *span) if match.end() < span[1]]
    return list(zip([span[0], *ends], [*ends, span[1]], strict=True))


class Searchable(NamedTuple):
    number: int
    text: str
    keywords: str  # tags and paths: matched as words, never embedded
    group: str
    session: str | None
    when: str = ""  # when it matters: a passage of its own, which only a search looks at

    @property
    def whole(self) -> str:
        return f"{self.text}\n{self.when}" if self.when else self.text


def upsert(db: sqlite3.Connection, documents: Iterable[Searchable], change: int) -> dict[str, int]:
    """Return the ids of the last passages added, by their text."""
    added: dict[str, int] = {}
    remaining = iter(documents)
    while batch := list(islice(remaining, lexical.BLOCK)):
        postings = {}
        added = {}
        for document in batch:
            if _regroup(db, document, change):
                continue
            db.execute(
                "REPLACE INTO documents VALUES (?, ?, ?)",
                (document.number, document.whole, document.keywords),
            )
            for start, end in split(document.text):
                text = document.text[start:end]
                words = terms(f"{text} {document.keywords}")
                added[text] = _add_passage(db, document, (start, end), len(words), change)
                postings[added[text]] = words
            if document.when:
                span, words = (len(document.text) + 1, len(document.whole)), terms(document.when)
                postings[_add_passage(db, document._replace(session=None), span, len(words), change)] = words
        lexical.add(db, postings)
    return added


def _regroup(db: sqlite3.Connection, document: Searchable, change: int) -> bool:
    """Move a known document's passages to its group, or out of every group if its words changed."""
    known = db.execute("SELECT text, keywords FROM documents WHERE number = ?", (document.number,)).fetchone()
    if known is None:
        return False
    same = bool(known == (document.whole, document.keywords))
    db.execute(
        "UPDATE passages SET grp = ?1, change = ?2 WHERE number = ?3 AND grp NOT IN ('', ?1)",
        (document.group if same else "", change, document.number),
    )
    return same


def _add_passage(db: sqlite3.Connection, document: Searchable, span: Span, size: int, change: int) -> int:
    cursor = db.execute(
        """INSERT INTO passages VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6,
           coalesce((SELECT max(id) FROM passages WHERE session = ?6), 0), 0, ?7, ?8)""",
        (
            document.number,
            *span,
            size,
            document.group,
            document.session,
            change,
            span[0] > len(document.text),
        ),
    )
    return cursor.lastrowid or 0
