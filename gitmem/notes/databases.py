"""Reads the SQLite databases of ERINYS and frugal-memory, without changing them."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from gitmem.notes.plan import Item, Retirement
from gitmem.util.dates import now, timestamp
from gitmem.util.errors import InputError
from gitmem.util.text import counted

MAGIC = b"SQLite format 3\0"

_ERINYS_KINDS = {
    "decision": "decision",
    "architecture": "decision",
    "anti_pattern": "pitfall",
    "bugfix": "pitfall",
    "config": "interface",
    "pattern": "workflow",
}
_ERINYS_SCOPES = {"personal": "private", "global": "user"}
_FRUGAL_KINDS = {
    "schnittstelle": "interface",
    "fallstrick": "pitfall",
    "entscheidung": "decision",
    "messwert": "measurement",
    "arbeitsweise": "workflow",
    "verlauf": "history",
    "gemischt": "note",
}


def read(path: Path) -> tuple[str, list[Item], str | None]:
    """The tool's name, its memories, and what was left out."""
    # Even read-only, SQLite makes -wal and -shm files unless told that nobody writes. Where a log
    # exists, though, it holds the newest memories and must be read.
    path = path.resolve()
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
            database.row_factory = sqlite3.Row
            tables = {row[0] for row in database.execute("SELECT name FROM sqlite_master WHERE type='table'")}
            if "observations" in tables:
                return "ERINYS", *_erinys(database)
            if {"eintrag", "veraltet"} <= tables:
                return "frugal-memory", list(_frugal(database)), None
    except (sqlite3.Error, IndexError, ValueError, TypeError, OverflowError) as error:
        raise InputError(
            f"a database that is damaged, or from a version that gitmem cannot read ({error})",
            hint="Open it once with the current version of its tool, then try again.",
        ) from None
    raise InputError(
        "a SQLite database, but not one of ERINYS or frugal-memory", hint="Name that tool's memory.db."
    )


def _erinys(database: sqlite3.Connection) -> tuple[list[Item], str | None]:
    rows = database.execute("SELECT * FROM observations ORDER BY id").fetchall()
    metadata = {row["id"]: _object(row["metadata"]) for row in rows}
    # With no language model to call, it files three fill-in-the-blank sentences beside each fact.
    real = [row for row in rows if metadata[row["id"]].get("distill_method") != "template_fallback"]
    left_out = f"{counted(len(rows) - len(real), 'distillation')} that ERINYS filled in from a template"
    retired: dict[int, Retirement | None] = {}
    for row in real:
        retired[row["id"]] = _retirement(row, metadata, retired.get(row["distilled_from"]))
    items = [_observation(row, metadata[row["id"]], retired[row["id"]]) for row in real]
    return items, left_out if len(real) < len(rows) else None


def _retirement(
    row: sqlite3.Row, metadata: dict[int, dict[str, object]], of_origin: Retirement | None
) -> Retirement | None:
    successor, until = row["superseded_by"], _time(row["valid_until"])
    if successor is not None:
        return Retirement(
            str(metadata.get(successor, {}).get("supersede_reason") or ""), until, str(successor)
        )
    if until and until <= now():
        return Retirement("It expired in ERINYS.", until)
    return of_origin and Retirement("What it was distilled from is retired.", of_origin.time)


def _observation(row: sqlite3.Row, metadata: dict[str, object], retirement: Retirement | None) -> Item:
    title, content = str(row["title"]).strip(), str(row["content"]).strip()
    # A successor inherits the title, which then describes the fact that it replaced.
    needless_title = "superseded_from" in metadata or title.rstrip(".…").lower() in content.lower()
    # Several types share a kind here, so the type stays as a tag.
    type = None if row["type"] in ("manual", "decision") else row["type"]
    return Item(
        content if needless_title else f"{title}: {content}",
        kind="pitfall" if row["is_anti_pattern"] else _ERINYS_KINDS.get(row["type"], "note"),
        tags=tuple(map(str, filter(None, [*_split_tags(metadata.get("tags")), row["topic_key"], type]))),
        time=_time(row["valid_from"] or row["created_at"]),
        key=str(row["id"]),
        scope=_ERINYS_SCOPES.get(row["scope"]),
        project=None if row["scope"] == "global" else str(row["project"] or ""),
        session=str(row["session_id"] or ""),
        retirement=retirement,
    )


def _frugal(database: sqlite3.Connection) -> Iterator[Item]:
    retirements = {
        row["id"]: Retirement(
            "" if row["grund"] in (None, "ersetzt") else str(row["grund"]),
            _time(row["am"]),
            None if row["durch"] is None else str(row["durch"]),
        )
        for row in database.execute("SELECT * FROM veraltet ORDER BY rowid")
    }
    for row in database.execute("SELECT id, content, tags, ts, art FROM eintrag ORDER BY id"):
        yield Item(
            str(row["content"]),
            kind=_FRUGAL_KINDS.get(row["art"], "note"),
            tags=(*_split_tags(row["tags"]), *([] if row["art"] in _FRUGAL_KINDS else [str(row["art"])])),
            time=_time(row["ts"]),
            key=str(row["id"]),
            retirement=retirements.get(row["id"]),
        )


def _time(written: str | None) -> str | None:
    """Both tools write UTC where they name no zone."""
    return timestamp(datetime.fromisoformat(written)) if written else None


def _split_tags(tags: object) -> list[str]:
    if isinstance(tags, list):
        return tags
    return re.findall(r"[^\s,]+", tags) if isinstance(tags, str) else []


def _object(text: str | None) -> dict[str, object]:
    value = json.loads(text or "{}")
    return value if isinstance(value, dict) else {}
