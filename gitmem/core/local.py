"""What only this clone knows. It never travels, and outlives the cache."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable
from pathlib import Path

from gitmem.database import connect, is_damage, transaction

_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS written (event TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class LocalState:
    """Features keep their own tables here: ids and counts, never a memory's text."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._schemas: set[str] = set()

    def db(self, schema: str = _SCHEMA) -> sqlite3.Connection:
        """The database, with the tables of `schema` (all `IF NOT EXISTS`) in it."""
        if self._db is None:
            try:
                self._db = connect(self._path, _SCHEMA)
            except sqlite3.DatabaseError as error:
                if not is_damage(error):
                    raise
                self._path.replace(self._path.with_suffix(".damaged"))
                self._db = connect(self._path, _SCHEMA)
            self._schemas = {_SCHEMA}
        if schema not in self._schemas:
            self._db.executescript(schema)
            self._schemas.add(schema)
        return self._db

    def get(self, name: str) -> str | None:
        rows = self.db().execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchall()
        return rows[0][0] if rows else None

    def set(self, name: str, value: str | None) -> None:
        self.db().execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))

    def project(self) -> str:
        """Names this clone in the user's store, wherever the folder moves."""
        if self.get("project") is None:
            self.db().execute("INSERT OR IGNORE INTO notes VALUES ('project', ?)", (os.urandom(8).hex(),))
        return self.get("project") or ""

    def mark_written(self, events: Iterable[str]) -> None:
        with transaction(self.db()):
            self.db().executemany("INSERT OR IGNORE INTO written VALUES (?)", ((id,) for id in events))

    def written_here(self, events: Collection[str]) -> frozenset[str]:
        """Those of these events that this clone wrote. An event's author field is only a claim."""
        sql = "SELECT event FROM written WHERE event IN (SELECT value FROM json_each(?))"
        return frozenset(id for (id,) in self.db().execute(sql, (json.dumps(list(events)),)))

    def all_written(self) -> list[str]:
        return [id for (id,) in self.db().execute("SELECT event FROM written")]

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None
