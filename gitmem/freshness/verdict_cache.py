"""Verdicts and other answers that are slow to work out, kept between processes. Losing them loses only time."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from gitmem.util.database import connect, is_damage, transaction

# Raise it whenever the same code and anchor could get another verdict or reason.
_RULES = 8
_SCHEMA = "CREATE TABLE IF NOT EXISTS answers (key TEXT UNIQUE, value TEXT);"
_MOST_ANSWERS = 200_000


def key_of(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=12).hexdigest()


class VerdictCache:
    def __init__(self, directory: Path) -> None:
        self._path = directory / f"answers-{_RULES}.sqlite"
        self._db: sqlite3.Connection | None = None
        self._known: dict[str, Any] = {}
        self._unsaved: dict[str, Any] = {}
        # Counts what could not be read. An answer that was worked out while it rose must not be kept.
        self.gaps = 0

    def load(self, keys: Iterable[str]) -> None:
        """Read many answers in one query, ahead of `get`."""
        missing = [key for key in keys if key not in self._known]
        if not missing:
            return
        self._known |= dict.fromkeys(missing)
        sql = "SELECT key, value FROM answers WHERE key IN (SELECT value FROM json_each(?))"
        try:
            for key, value in self._open().execute(sql, (json.dumps(missing),)):
                self._known[key] = json.loads(value)
        except sqlite3.DatabaseError as error:
            self._discard(error)

    def get(self, key: str) -> Any:
        if key not in self._known:
            self.load([key])
        return self._known[key]

    def put(self, key: str, value: Any) -> None:
        self._known[key] = self._unsaved[key] = value

    def flush(self) -> None:
        if len(self._known) > _MOST_ANSWERS:
            self._known.clear()  # They are read again when they are needed.
        rows, self._unsaved = [(key, json.dumps(value)) for key, value in self._unsaved.items()], {}
        if not rows:
            return
        try:
            db = self._open()
            with transaction(db):
                db.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
                oldest = "(SELECT max(rowid) FROM answers) - ?"
                db.execute(f"DELETE FROM answers WHERE rowid < {oldest}", (_MOST_ANSWERS,))
        except sqlite3.DatabaseError as error:
            self._discard(error)

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _open(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = connect(self._path, _SCHEMA)
        return self._db

    def _discard(self, error: sqlite3.DatabaseError) -> None:
        if not is_damage(error):
            raise error
        self.close()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
