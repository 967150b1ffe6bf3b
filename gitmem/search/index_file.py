"""The index's SQLite file. It is derived, so one that is damaged or outdated is emptied, never migrated."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from gitmem.util import database

FORMAT = 4
FILE = "index.db"
COUNT_BITS = 4  # A posting has 32 bits: a passage's id, and in the lowest ones how often the term is there.

TABLES = {
    "state": "(signature TEXT, generation TEXT, position INT, change INT, weights TEXT)",
    "documents": "(number INTEGER PRIMARY KEY, text TEXT, keywords TEXT)",
    # A passage whose text was edited away keeps its row, with an empty group.
    "passages": """(id INTEGER PRIMARY KEY, number INT, start INT, end INT, length INT, grp TEXT,
                    session TEXT, previous INT, embedded INT, change INT, is_when INT)""",
    "postings": "(term TEXT, block INT, entries BLOB, PRIMARY KEY (term, block)) WITHOUT ROWID",
    "compounds": "(term TEXT PRIMARY KEY, reversed TEXT UNIQUE) WITHOUT ROWID",
    "tokens": "(passage INTEGER PRIMARY KEY, signs BLOB, places BLOB)",
}
INDEXED = ("number", "session", "change")


def connect(directory: Path, model: str) -> sqlite3.Connection:
    db = database.connect(directory / FILE, "")
    try:
        signature = f"{FORMAT} {model}"
        if _signature(db) != signature:
            with database.transaction(db):
                if _signature(db) != signature:
                    _create(db, signature)
                    discard(directory, "*.vectors")
    except BaseException:
        db.close()
        raise
    return db


def next_change(db: sqlite3.Connection) -> int:
    """Number this write, so that other processes can load only the passages that it touched."""
    db.execute("UPDATE state SET change = change + 1")
    return int(db.execute("SELECT change FROM state").fetchone()[0])


def discard(directory: Path, pattern: str) -> None:
    for path in directory.glob(pattern):
        # Windows refuses while another process maps the file; its name is never used again.
        with suppress(OSError):
            path.unlink()


def _signature(db: sqlite3.Connection) -> str | None:
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone():
        return None
    return str(db.execute("SELECT signature FROM state").fetchone()[0])


def _create(db: sqlite3.Connection, signature: str) -> None:
    for name, columns in TABLES.items():
        db.execute(f"DROP TABLE IF EXISTS {name}")
        db.execute(f"CREATE TABLE {name} {columns}")
    for column in INDEXED:
        db.execute(f"CREATE INDEX passages_by_{column} ON passages ({column})")
    db.execute("INSERT INTO state VALUES (?, ?, 0, 0, NULL)", (signature, os.urandom(4).hex()))
