"""Reads the data of other tools that keep memories, without changing it."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from gitmem.core.input_files import numbered_lines
from gitmem.markdown.note import LeftOut
from gitmem.notes.plan import Retirement, SourceItem
from gitmem.store.shapes import mismatch
from gitmem.util import limits
from gitmem.util.dates import now, parse_time
from gitmem.util.errors import InputError
from gitmem.util.text import counted

SQLITE_MAGIC = b"SQLite format 3\0"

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
MNEMOLITH_FORMAT = "mnemolith-export"
_MNEMOLITH_MEMORY = {
    "id": str,
    "text": str,
    "status?": str,
    "saved_at?": str,
    "session?": str,
    "files?": [{"path": str, "hash?": str}],
    "history?": [{"at?": str, "event": str, "details?": str}],
}
_MNEMOLITH_EXPORT = {"projects": [{"name": str, "memories": [_MNEMOLITH_MEMORY]}]}
GRAPH_TOOL = "the MCP memory server"
_GRAPH_RECORD = re.compile(rb'"(?:entity|relation)Type"\s*:')


def read_database(path: Path) -> tuple[str, list[SourceItem], str | None]:
    """Of an ERINYS or frugal-memory database: the tool's name, its memories, and what was left out."""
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
    except (sqlite3.Error, InputError, IndexError, ValueError, TypeError) as error:
        raise InputError(
            f"a database that is damaged, or from a version that gitmem cannot read ({error})",
            hint="Open it once with the current version of its tool, then try again.",
        ) from None
    raise InputError(
        "a SQLite database, but not one of ERINYS or frugal-memory", hint="Name that tool's memory.db."
    )


def _erinys(database: sqlite3.Connection) -> tuple[list[SourceItem], str | None]:
    rows = database.execute("SELECT * FROM observations ORDER BY id").fetchall()
    metadata = {row["id"]: _object(row["metadata"]) for row in rows}
    # With no language model to call, it files three fill-in-the-blank sentences beside each fact.
    real = [row for row in rows if metadata[row["id"]].get("distill_method") != "template_fallback"]
    left_out = f"{counted(len(rows) - len(real), 'distillation')} that ERINYS filled in from a template"
    retired: dict[int, Retirement | None] = {}
    for row in real:
        retired[row["id"]] = _erinys_retirement(row, metadata, retired.get(row["distilled_from"]))
    items = [_observation(row, metadata[row["id"]], retired[row["id"]]) for row in real]
    return items, left_out if len(real) < len(rows) else None


def _erinys_retirement(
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


def _observation(row: sqlite3.Row, metadata: dict[str, object], retirement: Retirement | None) -> SourceItem:
    title, content = str(row["title"]).strip(), str(row["content"]).strip()
    # A successor inherits the title, which then describes the fact that it replaced.
    needless_title = "superseded_from" in metadata or title.rstrip(".…").lower() in content.lower()
    # Several types share a kind here, so the type stays as a tag.
    type = None if row["type"] in ("manual", "decision") else row["type"]
    return SourceItem(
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


def _frugal(database: sqlite3.Connection) -> Iterator[SourceItem]:
    retirements = {
        row["id"]: Retirement(
            "" if row["grund"] in (None, "ersetzt") else str(row["grund"]),
            _time(row["am"]),
            None if row["durch"] is None else str(row["durch"]),
        )
        for row in database.execute("SELECT * FROM veraltet ORDER BY rowid")
    }
    for row in database.execute("SELECT id, content, tags, ts, art FROM eintrag ORDER BY id"):
        yield SourceItem(
            str(row["content"]),
            kind=_FRUGAL_KINDS.get(row["art"], "note"),
            tags=(*_split_tags(row["tags"]), *([] if row["art"] in _FRUGAL_KINDS else [str(row["art"])])),
            time=_time(row["ts"]),
            key=str(row["id"]),
            retirement=retirements.get(row["id"]),
        )


def _time(written: str | None) -> str | None:
    """These tools write UTC where they name no zone."""
    return parse_time(written) if written else None


def _split_tags(tags: object) -> list[str]:
    if isinstance(tags, list):
        return tags
    return re.findall(r"[^\s,]+", tags) if isinstance(tags, str) else []


def _object(text: str | None) -> dict[str, object]:
    value = json.loads(text or "{}")
    return value if isinstance(value, dict) else {}


def read_mnemolith(export: dict[str, Any]) -> Iterator[SourceItem]:
    """The file that `mnemolith export` writes."""
    if export.get("format_version") != 1:
        raise InputError("a Mnemolith export in a format version other than 1", hint="Upgrade gitmem.")
    where = mismatch(export, _MNEMOLITH_EXPORT)
    if where:
        raise InputError(f"a damaged Mnemolith export: bad value for {where}", hint="Export it again.")
    for project in export["projects"]:
        for memory in project["memories"]:
            yield SourceItem(
                memory["text"],
                time=_time(memory.get("saved_at")),
                key=memory["id"],
                project=project["name"],
                session=memory.get("session") or None,
                # Its hashes are git's blob ids.
                blobs={file["path"]: file.get("hash") or "" for file in memory.get("files") or ()},
                retirement=_mnemolith_retirement(memory),
            )


def _mnemolith_retirement(memory: dict[str, Any]) -> Retirement | None:
    # A memory is `stale` there when a linked file changed in any way. Its links let gitmem judge that anew.
    status = memory.get("status") or "active"
    if status == "active" or (status == "stale" and memory.get("files")):
        return None
    last: Any = next(filter(lambda entry: "->" in entry["event"], reversed(memory.get("history") or [])), {})
    details = last.get("details") or ""
    successor = re.search(r"\bm\d+\b", details) if status == "replaced" else None
    reason = details.partition('". Why: ')[2] if successor else details
    return Retirement(reason, _time(last.get("at")), successor[0] if successor else None)


def is_graph_file(file: Path) -> bool:
    """Whether it is the reference MCP memory server's. By its content, since the server lets users choose the name."""
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        start = stream.read(8000)
    return bool(_GRAPH_RECORD.search(start)) or (file.suffix == ".jsonl" and not start.strip())


def read_graph(text: str, source: str) -> tuple[list[SourceItem], list[LeftOut]]:
    """An entity or a relation on each line. Like the server, it reads on after a bad line."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):  # Someone has made it one JSON document.
            return [item for record in json.loads(text) for item in _graph_items(record, None)], []
    items, skipped = [], []
    for number, line in numbered_lines(text, limits.BATCH_MEMORIES, "lines"):
        try:
            items += _graph_items(json.loads(line.rstrip(", ")), number)
        except (ValueError, RecursionError):
            skipped.append(LeftOut(source, number, "not an entity or a relation, as JSON on one line"))
    return items, skipped


def _graph_items(record: object, line: int | None) -> list[SourceItem]:
    match record:
        case {"type": "relation", "from": str(subject), "relationType": str(verb), "to": str(target)}:
            return [SourceItem(f"{subject} {verb.replace('_', ' ')} {target}", line)]
        case {"type": "entity", "name": str(name), "entityType": str(type), "observations": list(facts)}:
            if name.strip() and all(isinstance(fact, str) for fact in facts):
                return [SourceItem(f"{name}: {fact}", line, tags=(type,)) for fact in facts or [type]]
    raise ValueError
