"""Opens the SQLite files that several processes share."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitmem.util import waiting


def connect(path: Path, schema: str) -> sqlite3.Connection:
    """`schema` must be safe to run again. Callers serialise their threads."""
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=waiting.seconds, isolation_level=None, check_same_thread=False)
    deadline = time.monotonic() + waiting.seconds
    while True:
        try:
            db.executescript(
                f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; {schema}"
            )
            return db
        except sqlite3.Error as error:
            # The switch to WAL ignores the busy timeout.
            if not is_busy(error) or time.monotonic() > deadline:
                db.close()
                raise
            time.sleep(0.01)


def is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Inside another transaction, it becomes a part of that."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
