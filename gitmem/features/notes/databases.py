"""Reads the SQLite databases of ERINYS and frugal-memory, without changing them."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path

from gitmem.dates import now, timestamp
from gitmem.errors import InputError
from gitmem.features.notes.items import Item, Retirement
from gitmem.text import counted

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
    return list(_observations(real, metadata)), left_out if len(real) < len(rows) else None


def _observations(rows: list[sqlite3.Row], metadata: dict[int, dict[str, object]]) -> Iterator[Item]:
    retired: dict[int, Retirement] = {}
    for row in rows:
        title, content = str(row["title"]).strip(), str(row["content"]).strip()
        successor = row["superseded_by"]
        until = _time(row["valid_until"]) if row["valid_until"] else None
        retirement = None
        if successor is not None:
            reason = str(metadata.get(successor, {}).get("supersede_reason") or "")
            retirement = Retirement(reason, until, str(successor))
        elif until and until <= now():
            retirement = Retirement("It expired in ERINYS.", until)
        elif origin := retired.get(row["distilled_from"]):
            retirement = Retirement("What it was distilled from is retired.", origin.time)
        if retirement:
            retired[row["id"]] = retirement
        own_tags = metadata[row["id"]].get("tags")
        tags = [*(own_tags if isinstance(own_tags, list) else _split_tags(own_tags)), row["topic_key"]]
        # Several types share a kind here, so the type stays as a tag.
        tags += [row["type"]] if row["type"] not in ("manual", "decision") else []
        # A successor inherits the title, which then describes the fact that it replaced.
        inherited = "superseded_from" in metadata[row["id"]]
        repeats = title.rstrip(".…").lower() in content.lower()
        yield Item(
            content if repeats or inherited else f"{title}: {content}",
            kind="pitfall" if row["is_anti_pattern"] else _ERINYS_KINDS.get(row["type"], "note"),
            tags=tuple(str(tag) for tag in tags if tag),
            time=_time(row["valid_from"] or row["created_at"]),
            key=str(row["id"]),
            scope=_ERINYS_SCOPES.get(row["scope"]),
            project=None if row["scope"] == "global" or not row["project"] else str(row["project"]),
            session=str(row["session_id"]) if row["session_id"] else None,
            retirement=retirement,
        )


def _frugal(database: sqlite3.Connection) -> Iterator[Item]:
    retirements = {
        row["id"]: Retirement(
            "" if row["grund"] in (None, "ersetzt") else str(row["grund"]),
            _time(row["am"]) if row["am"] else None,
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


def _time(written: str) -> str:
    """Both tools write UTC where they name no zone."""
    return timestamp(datetime.fromisoformat(written))


def _split_tags(tags: object) -> list[str]:
    return re.findall(r"[^\s,]+", tags) if isinstance(tags, str) else []


def _object(text: str | None) -> dict[str, object]:
    value = json.loads(text or "{}")
    return value if isinstance(value, dict) else {}
