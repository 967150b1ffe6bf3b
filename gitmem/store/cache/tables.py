"""What the cache holds, and the rows that one memory gives."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from gitmem.store.fold import Record, applies_everywhere
from gitmem.util.text import text_digest

# A digest of the code that decides what the cache holds. tests/core/test_cache.py gives the new one.
SCHEMA_VERSION = "00bf434d"
SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS tips (scope TEXT PRIMARY KEY, tip TEXT) WITHOUT ROWID;
-- With a rowid: SQLite 3.40's quick_check finds damage in a table without one whose key reorders its columns.
CREATE TABLE IF NOT EXISTS purged (scope TEXT, id TEXT, PRIMARY KEY (id, scope));
CREATE TABLE IF NOT EXISTS entries (place TEXT PRIMARY KEY, id TEXT, entry TEXT, problem TEXT);
CREATE INDEX IF NOT EXISTS entries_by_id ON entries (id);
CREATE TABLE IF NOT EXISTS outcomes (id TEXT PRIMARY KEY, outcome TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS problems (scope TEXT, path TEXT, reason TEXT, PRIMARY KEY (scope, path));
CREATE TABLE IF NOT EXISTS events (
    scope TEXT, id TEXT, memory TEXT, body BLOB, provisional INTEGER, UNIQUE (id, scope)
);
CREATE INDEX IF NOT EXISTS events_by_memory ON events (memory, scope);
CREATE TABLE IF NOT EXISTS records (
    number INTEGER PRIMARY KEY, scope TEXT, id TEXT, collection TEXT, kind TEXT, created TEXT,
    retired INTEGER, change INTEGER, UNIQUE (id, scope)
);
CREATE INDEX IF NOT EXISTS records_by_change ON records (change);
CREATE INDEX IF NOT EXISTS records_by_age ON records (collection, created);
CREATE TABLE IF NOT EXISTS terms (field TEXT, value TEXT, number INTEGER, PRIMARY KEY (field, value, number))
    WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS terms_by_number ON terms (number);
"""
SYNCS = "syncs"  # the collection in which `sync` records what a branch does to the section
_ENTRIES = "SELECT entry FROM entries WHERE id = ? AND entry IS NOT NULL"
TABLES = ("meta", "tips", "purged", "entries", "outcomes", "problems", "events", "records", "terms")


def is_retired_everywhere(record: Record) -> bool:
    return all(any(map(applies_everywhere, record.retired_by(revision))) for revision in record.live)


def store_record(db: sqlite3.Connection, scope: str, record: Record, change: int) -> None:
    # While its entry is on the default branch, any later change may be a mere proposal.
    rows = db.execute(_ENTRIES, (record.id,)) if len(record.events) > 1 else ()
    entries = [json.loads(entry) for (entry,) in rows]
    ((number,),) = db.execute(
        """INSERT INTO records (scope, id, collection, kind, created, retired, change) VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET collection = excluded.collection, kind = excluded.kind,
            created = excluded.created, retired = excluded.retired, change = excluded.change
        RETURNING number""",
        (
            scope,
            record.id,
            record.collection,
            record.kind,
            record.first.since,
            is_retired_everywhere(record) and not entries,
            change,
        ),
    )
    db.execute("DELETE FROM terms WHERE number = ?", (number,))
    db.executemany(
        "INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", ((*term, number) for term in _terms(record, entries))
    )


def _terms(record: Record, entries: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """What a record can be looked up by, in any checkout."""
    if record.collection == SYNCS:
        details = record.heads[0].details
        ids = {id for part in details.values() if isinstance(part, dict) for id in part}
        return iter([("series", str(details.get("series"))), *(("line", id) for id in ids)])
    return ((field, value) for field, values in _fields(record, entries).items() for value in values if value)


def _fields(record: Record, entries: list[dict[str, Any]]) -> dict[str, Sequence[str | None]]:
    revisions = list(record.revisions.values()) if entries else record.live
    versions = [version for revision in revisions for version in revision.versions]
    origin = record.first.origin
    return {
        "text": [text_digest(revision.text) for revision in revisions],
        "path": [link.path for version in versions for link in version.links],
        "tag": [*record.tags, *(tag for entry in entries for tag in entry.get("tags", ()))],
        "glob": [*record.globs, *(glob for entry in entries for glob in entry.get("globs", ()))],
        "key": [record.key],
        "edge": [target for _, target in record.edges],
        "successor": [retirement.data.get("successor") for retirement in record.retirements],
        "author": [origin.author],
        "tool": [origin.tool],
        "session": [origin.session],
        "flag": _flags(record, entries),
    }


def _flags(record: Record, entries: list[dict[str, Any]]) -> list[str]:
    flags = ["pinned"] if record.pinned or any(entry.get("pinned") for entry in entries) else []
    if record.labels["until"]:
        flags.append("dated")
    if any(labels.get("on_command") or labels.get("on_code") for labels in (record.labels, *entries)):
        flags.append("guarded")
    # Only a view can say whether it is in conflict, or retired in this checkout.
    if len(record.heads) > 1 or (record.retirements and not is_retired_everywhere(record)):
        flags.append("forked")
    return flags
