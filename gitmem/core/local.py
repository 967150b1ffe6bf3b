"""What only this clone knows. It never travels, and outlives the cache."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from gitmem.git.repository import file_stamp
from gitmem.util import damaged_files
from gitmem.util.database import connect, is_damage, transaction

T = TypeVar("T")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (name TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS written (event TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks (
    event TEXT, memory TEXT, place TEXT, written_after TEXT, held_by TEXT, UNIQUE (memory, event, place)
);
CREATE INDEX IF NOT EXISTS marks_waiting ON marks (place) WHERE held_by IS NULL;
"""


class LocalState:
    """Features keep their own tables here: ids and counts, never a memory's text."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._schemas: set[str] = set()

    def rows(self, sql: str, parameters: Sequence[object] = (), *, schema: str = _SCHEMA) -> list[Any]:
        """Run one statement. `schema` creates its tables, each `IF NOT EXISTS`."""
        return self._healing(lambda db: db.execute(sql, parameters).fetchall(), schema)

    def change(self, work: Callable[[sqlite3.Connection], object], *, schema: str = _SCHEMA) -> None:
        """Run `work` in one transaction. It runs again, on a new file, if this one proves damaged."""

        def change(db: sqlite3.Connection) -> None:
            with transaction(db):
                work(db)

        self._healing(change, schema)

    def get(self, name: str) -> str | None:
        rows = self.rows("SELECT value FROM notes WHERE name = ?", [name])
        return rows[0][0] if rows else None

    def set(self, name: str, value: str | None) -> None:
        self.rows("INSERT OR REPLACE INTO notes VALUES (?, ?)", [name, value])

    def project(self) -> str:
        """Names this clone in the user's store, wherever the folder moves."""
        if self.get("project") is None:
            self.rows("INSERT OR IGNORE INTO notes VALUES ('project', ?)", [os.urandom(8).hex()])
        return self.get("project") or ""

    def mark_written(self, events: Iterable[str]) -> None:
        self.rows("INSERT OR IGNORE INTO written SELECT value FROM json_each(?)", [json.dumps(list(events))])

    def written_here(self, events: Collection[str]) -> frozenset[str]:
        """Those of these events that this clone wrote. An event's author field is only a claim."""
        sql = "SELECT event FROM written WHERE event IN (SELECT value FROM json_each(?))"
        return frozenset(id for (id,) in self.rows(sql, [json.dumps(list(events))]))

    def all_written(self) -> list[str]:
        return [id for (id,) in self.rows("SELECT event FROM written")]

    def version(self) -> int:
        """Changes when another process writes."""
        return int(self.rows("PRAGMA data_version")[0][0])

    def check(self) -> None:
        """Read the whole file, and set it aside if any part is damaged."""
        if self.path.exists() and self.rows("PRAGMA quick_check") != [("ok",)]:
            self._start_again()

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _healing(self, work: Callable[[sqlite3.Connection], T], schema: str) -> T:
        if self._db and self._db.in_transaction:
            return work(self._db)  # Inside `change`, which has to start over if this meets damage.
        try:
            return work(self._connection(schema))
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        self._start_again()
        return work(self._connection(schema))

    def _connection(self, schema: str) -> sqlite3.Connection:
        inode = self._inode_on_disk()
        if inode != self._inode:  # Another process has set the file aside.
            self.close()
        if self._db is None:
            self._inode = inode
            self._db = connect(self.path, _SCHEMA)
            self._inode, self._schemas = self._inode_on_disk(), {_SCHEMA}
        if schema not in self._schemas:
            self._db.executescript(schema)
            self._schemas.add(schema)
        return self._db

    def _inode_on_disk(self) -> int | None:
        stamp = file_stamp(self.path)
        return stamp[0] if stamp else None

    def _start_again(self) -> None:
        from filelock import FileLock

        self.close()
        with FileLock(self.path.with_suffix(".lock")):
            if self._inode_on_disk() != self._inode:
                return  # Another process was quicker.
            for suffix in ("-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            self._salvage(damaged_files.set_aside(self.path))

    def _salvage(self, damaged: Path) -> None:
        """Copy what can still be read of the tables that trust, review and the user scope depend on."""
        db = self._connection(_SCHEMA)
        with (
            closing(sqlite3.connect(f"{damaged.absolute().as_uri()}?immutable=1", uri=True)) as old,
            transaction(db),
        ):
            for table, values in (("notes", "?, ?"), ("written", "?"), ("marks", "?, ?, ?, ?, ?")):
                with suppress(sqlite3.DatabaseError):
                    db.executemany(
                        f"INSERT OR IGNORE INTO {table} VALUES ({values})",
                        old.execute(f"SELECT * FROM {table}"),
                    )
