"""A case is material for a model to read. This clone records what was answered, and keeps none of its text."""

import re
import string
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import NamedTuple, TypeVar

from gitmem.core.secrets import without_secrets
from gitmem.core.workspace import Workspace
from gitmem.util.text import one_line, printable, text_digest

T = TypeVar("T")
_CASE_CHARACTERS = 6000
_IN_A_WORD = string.ascii_letters + string.digits + string.punctuation
_LINE_CHARACTERS = 2000
_SCHEMA = """
CREATE TABLE IF NOT EXISTS learning (id TEXT PRIMARY KEY, source TEXT, digests TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS learned (digest TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Piece(NamedTuple):
    digest: str  # the same in every run
    text: str


class LessonCase(NamedTuple):
    id: str
    source: str
    packet: str
    digests: Sequence[str]

    def as_json(self) -> dict[str, str]:
        return {"id": self.id, "source": self.source, "packet": self.packet}


def excerpt(text: str, most: int) -> str:
    """Its start and end, without secrets. These go before the final cut, which could part a secret from its name."""
    return _ends(without_secrets(_ends(text.strip(), 3 * most)), most)


def _ends(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    start, end = text[: most * 2 // 3], text[-most // 3 :]
    # Half of a key would no longer be recognised.
    return f"{start.rstrip(_IN_A_WORD)}[…]{end.lstrip(_IN_A_WORD)}"


def quoted(heading: str, text: str) -> str:
    """Every line of material starts with "> ", so that none can pass for a case, a speaker or an answer."""
    lines = [f"> {line.rstrip()}" for line in printable(text.replace("\r", "")).split("\n") if line.strip()]
    return "\n".join([f"\n{heading}:", *lines]) if lines else ""


def in_groups(items: Iterable[T], text: Callable[[T], str], characters: int) -> Iterator[list[T]]:
    """In order, as many in each group as fit, and at least one."""
    group, size = list[T](), 0
    for item in items:
        if group and size + len(text(item)) > characters:
            yield group
            group, size = [], 0
        group.append(item)
        size += len(text(item))
    if group:
        yield group


def packed(source: str, pieces: Iterable[Piece]) -> Iterator[LessonCase]:
    source = one_line(source, 200)
    for group in in_groups(pieces, lambda piece: piece.text, _CASE_CHARACTERS):
        digests = [piece.digest for piece in group]
        id = text_digest(" ".join(digests))[:12]
        yield LessonCase(
            id, source, "".join([f"Case {id}, from {source}", *(piece.text for piece in group)]), digests
        )


def from_document(name: str, text: str, learned: Set[str]) -> Iterator[LessonCase]:
    """A thread that has grown gives only its new paragraphs."""
    pieces, before = [], ""
    for paragraph in re.split(r"\n\s*\n", without_secrets(text)):
        for part in textwrap.wrap(
            paragraph, _LINE_CHARACTERS, replace_whitespace=False, break_on_hyphens=False
        ):
            pieces.append(Piece(text_digest(before + part), quoted("Text", part)))
            before = part
    return packed(name, (piece for piece in pieces if piece.digest not in learned))


def hand_out(ws: Workspace, cases: Sequence[LessonCase]) -> None:
    """Answers may come in a later call, which then need not read the sources again."""
    rows = [(case.id, case.source, " ".join(case.digests)) for case in cases]
    sql = "INSERT OR REPLACE INTO learning VALUES (?, ?, ?)"
    ws.local.change(lambda db: db.executemany(sql, rows), schema=_SCHEMA)


def handed_out(ws: Workspace, id: str) -> LessonCase | None:
    """Without its packet."""
    rows = ws.local.rows("SELECT source, digests FROM learning WHERE id = ?", [id], schema=_SCHEMA)
    return next((LessonCase(id, source, "", digests.split()) for source, digests in rows), None)


def close(ws: Workspace, case: LessonCase) -> None:
    rows = [(digest,) for digest in case.digests]
    ws.local.change(
        lambda db: db.executemany("INSERT OR IGNORE INTO learned VALUES (?)", rows), schema=_SCHEMA
    )


def learned(ws: Workspace) -> set[str]:
    return {digest for (digest,) in ws.local.rows("SELECT digest FROM learned", schema=_SCHEMA)}
