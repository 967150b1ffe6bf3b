"""What the cache holds, and the rows that one memory gives."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any

from gitmem.store.fold import Record, applies_everywhere
from gitmem.util.text import text_digest

# A digest of the code that decides what the cache holds. tests/store/test_cache.py gives the new one.
SCHEMA_VERSION = "da336070"
SCHEMA = """
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS tips (scope TEXT PRIMARY KEY, tip TEXT) WITHOUT ROWID;
-- With a rowid: SQLite 3.40's quick_check finds damage in a table without one whose key reorders its columns.
CREATE TABLE IF NOT EXISTS purged (scope TEXT, id TEXT, PRIMARY KEY (id, scope));
CREATE TABLE IF NOT EXISTS files (source TEXT, path TEXT, id TEXT, file TEXT, problem TEXT, UNIQUE (source, path));
CREATE INDEX IF NOT EXISTS files_by_id ON files (id);
CREATE TABLE IF NOT EXISTS problems (scope TEXT, path TEXT, reason TEXT, PRIMARY KEY (scope, path));
CREATE TABLE IF NOT EXISTS events (
    scope TEXT, id TEXT, memory TEXT, body BLOB, provisional TEXT, UNIQUE (id, scope)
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
_LABELS_IN_FILES = "SELECT json_extract(file, '$.labels') FROM files WHERE id = ? AND file NOTNULL"
TABLES = ("meta", "tips", "purged", "files", "problems", "events", "records", "terms")


def is_retired_everywhere(record: Record) -> bool:
    return all(any(map(applies_everywhere, record.retired_by(revision))) for revision in record.live)


def store_record(db: sqlite3.Connection, scope: str, record: Record, change: int) -> None:
    # While it has a file, any later change may be a mere proposal.
    filed = [json.loads(labels) for (labels,) in db.execute(_LABELS_IN_FILES, (record.id,))]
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
            is_retired_everywhere(record) and not filed,
            change,
        ),
    )
    db.execute("DELETE FROM terms WHERE number = ?", (number,))
    terms = (
        (field, value, number) for field, values in _terms(record, filed).items() for value in values if value
    )
    db.executemany("INSERT OR IGNORE INTO terms VALUES (?, ?, ?)", terms)


def _terms(record: Record, filed: list[dict[str, Any]]) -> dict[str, Sequence[str | None]]:
    """What a record can be looked up by, in any checkout. `filed` are the labels in its files."""
    labelled = [record.labels, *filed]
    revisions = list(record.revisions.values()) if filed else record.live
    versions = [version for revision in revisions for version in revision.versions]
    origin = record.first.origin
    return {
        "text": [text_digest(revision.text) for revision in revisions],
        "path": [link.path for version in versions for link in version.links],
        "tag": [tag for labels in labelled for tag in labels["tags"]],
        "glob": [glob for labels in labelled for glob in labels["globs"]],
        "key": [record.key],
        "edge": [target for _, target in record.edges],
        "successor": [retirement.data.get("successor") for retirement in record.retirements],
        "author": [origin.author],
        "tool": [origin.tool],
        "session": [origin.session],
        "flag": _flags(record, labelled),
    }


def _flags(record: Record, labelled: list[dict[str, Any]]) -> list[str]:
    by_label = {"pinned": "pinned", "until": "dated", "on_command": "guarded", "on_code": "guarded"}
    flags = [flag for name, flag in by_label.items() if any(labels[name] for labels in labelled)]
    # Only a view can say whether it is in conflict, or retired in this checkout.
    if len(record.heads) > 1 or (record.retirements and not is_retired_everywhere(record)):
        flags.append("forked")
    return flags
