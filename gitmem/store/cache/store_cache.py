"""Keeps the cache level with the stores, by diffing their tips."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from gitmem.git.repository import file_stamp
from gitmem.store.cache.tables import SCHEMA, SCHEMA_VERSION, TABLES, store_record
from gitmem.store.events import Event, InvalidEventError, load_event, parse_event
from gitmem.store.fold import fold
from gitmem.store.ref import MISSING, PURGED, SkippedFile, Store
from gitmem.util.database import connect, is_damage, transaction
from gitmem.util.errors import GitError
from gitmem.util.progress import Progress, track

T = TypeVar("T")


class Cache:
    """Whatever else derives from memories lives in `derived_dir`, so that a purge takes it along."""

    def __init__(
        self, directory: Path, stores: Callable[[], Mapping[str, Store]], progress: Progress | None
    ) -> None:
        self.directory = directory
        self._path = directory / f"memories-{SCHEMA_VERSION}.sqlite"
        self._stores = stores
        self._progress = progress
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None
        self.generation = ""  # new at each rebuild, when the records' numbers start again
        self.change = 0  # rises whenever a record changes

    @property
    def derived_dir(self) -> Path:
        return self.directory / self.generation

    def catch_up(self) -> None:
        if self._db is not None and self._inode != self._inode_on_disk():
            self.close()
        self._healing(self._catch_up)

    def absorb(self, store: Store, old: str | None, new: str, events: Sequence[Event]) -> None:
        """Take in our own write without reading it back."""

        def absorb(db: sqlite3.Connection) -> None:
            with transaction(db):
                if self._tips(db).get(store.scope) == old:
                    self._ingest(db, store.scope, events, len(events))
                    self._set_tip(db, store.scope, new)
            self._catch_up(db)

        self._healing(absorb)

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """What `rehearse` adds inside this is seen by this process alone, and is gone afterwards."""
        try:
            yield
        finally:
            if self._db and self._db.in_transaction:
                self._db.rollback()
                self._read_meta(self._db)

    def rehearse(self, scope: str, events: Sequence[Event]) -> None:
        """Answer as if these events were in the store already."""

        def rehearse(db: sqlite3.Connection) -> None:
            if not db.in_transaction:
                db.execute("BEGIN IMMEDIATE")
            self._ingest(db, scope, events, len(events))

        self._healing(rehearse)

    def value(self, name: str) -> str | None:
        """A value that lasts until the next rebuild."""
        rows = self.rows("SELECT value FROM meta WHERE name = ?", [name])
        return rows[0][0] if rows else None

    def set_value(self, name: str, value: str) -> None:
        self.rows("INSERT OR REPLACE INTO meta VALUES (?, ?)", [name, value])

    def revise(self, work: Callable[[sqlite3.Connection], Iterable[str]]) -> None:
        """Run `work` in one transaction. It returns the ids of the team's memories that it bears on."""

        def revise(db: sqlite3.Connection) -> None:
            with transaction(db):
                ids = sorted(work(db))
                if ids:
                    self._refold(db, "team", ids)
            self._read_meta(db)

        self._healing(revise)

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self._healing(lambda db: db.execute(sql, parameters).fetchall())

    def rebuild(self) -> None:
        try:
            self._delete()
        except PermissionError:  # Windows deletes no file that a running server has open.
            self.rows("DELETE FROM meta")
        self.catch_up()

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _healing(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return work(self._connection())
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        self._delete()
        self._catch_up(self._connection())
        return work(self._connection())

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = connect(self._path, SCHEMA)
            self._inode = self._inode_on_disk()
        return self._db

    def _inode_on_disk(self) -> int | None:
        stamp = file_stamp(self._path)
        return stamp[0] if stamp else None

    def _delete(self) -> None:
        self.close()
        self._remove(self.directory.glob("*"))

    @staticmethod
    def _remove(paths: Iterable[Path]) -> None:
        import shutil

        for path in list(paths):
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    @staticmethod
    def _tips(db: sqlite3.Connection) -> dict[str, str]:
        return dict(db.execute("SELECT scope, tip FROM tips"))

    @staticmethod
    def _set_tip(db: sqlite3.Connection, scope: str, tip: str) -> None:
        db.execute("INSERT OR REPLACE INTO tips VALUES (?, ?)", (scope, tip))

    def _catch_up(self, db: sqlite3.Connection) -> None:
        stores = self._stores()
        if _tips_of(stores) != self._tips(db) or not self._read_meta(db):
            with transaction(db):
                rebuilt = not (self._read_meta(db) and self._advance(db, stores))
                if rebuilt:
                    self._start_again(db, stores)
            if rebuilt:
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # The log still holds what was purged.
            self._read_meta(db)

    def _read_meta(self, db: sqlite3.Connection) -> bool:
        meta = dict(db.execute("SELECT name, value FROM meta"))
        self.generation, self.change = meta.get("generation", ""), meta.get("change", 0)
        return bool(self.generation)

    def _start_again(self, db: sqlite3.Connection, stores: Mapping[str, Store]) -> None:
        for table in TABLES:
            db.execute(f"DELETE FROM {table}")
        db.execute("INSERT INTO meta VALUES ('generation', ?), ('change', 0)", (os.urandom(6).hex(),))
        self._advance(db, stores)
        # Only now: if the ref cannot be read, an earlier release's cache is what `doctor` rebuilds it from.
        self._remove(path for path in self.directory.iterdir() if not path.name.startswith(self._path.name))

    def _advance(self, db: sqlite3.Connection, stores: Mapping[str, Store]) -> bool:
        """False if something left a store: then only a rebuild leaves no trace of it."""
        known = self._tips(db)
        tips = _tips_of(stores)
        if known.keys() - tips.keys():
            return False
        moved = [scope for scope, tip in tips.items() if tip != known.get(scope)]
        return all(self._advance_store(db, stores[scope], known.get(scope), tips[scope]) for scope in moved)

    def _advance_store(self, db: sqlite3.Connection, store: Store, old: str | None, new: str) -> bool:
        try:
            changes = store.changes(old, new)
        except GitError:
            if old is None:
                raise
            return False  # The old tip was pruned.
        files = {}
        for path, blob in changes.items():
            if blob is None or (old and path.startswith(PURGED)):
                return False
            if path.startswith(PURGED):
                id = os.fsencode(path.removeprefix(PURGED)).decode(errors="replace")
                db.execute("INSERT OR IGNORE INTO purged VALUES (?, ?)", (store.scope, id))
            else:
                files[path] = blob
        arrivals = (self._cached_if_missing(store.scope, arrival) for arrival in store.read(files))
        self._ingest(db, store.scope, arrivals, len(files))
        self._set_tip(db, store.scope, new)
        return True

    def _cached_if_missing(self, scope: str, arrival: Event | SkippedFile) -> Event | SkippedFile:
        """The cache that this one replaces may have the only copy of an event, which `doctor --fix` needs."""
        if isinstance(arrival, Event) or arrival.reason != MISSING:
            return arrival
        key = (Path(arrival.path).stem, scope)
        # Our own file too: a second connection sees it as it was before this transaction.
        for file in self.directory.glob("memories-*.sqlite"):
            with suppress(sqlite3.Error, InvalidEventError), closing(sqlite3.connect(file)) as db:
                for (body,) in db.execute("SELECT body FROM events WHERE id = ? AND scope = ?", key):
                    return parse_event(body)
        return arrival

    def _ingest(
        self, db: sqlite3.Connection, scope: str, arrivals: Iterable[Event | SkippedFile], count: int
    ) -> None:
        purged = {id for (id,) in db.execute("SELECT id FROM purged WHERE scope = ?", (scope,))}
        touched: dict[str, str] = {}
        for arrival in track(arrivals, "Reading memories", count, self._progress):
            if isinstance(arrival, SkippedFile):
                db.execute("INSERT OR REPLACE INTO problems VALUES (?, ?, ?)", (scope, *arrival))
            elif arrival.memory not in purged:
                row = (scope, arrival.id, arrival.memory, arrival.body)
                db.execute("INSERT OR REPLACE INTO events VALUES (?, ?, ?, ?, NULL)", row)
                db.execute("DELETE FROM problems WHERE scope = ? AND path = ?", (scope, arrival.path))
                touched[arrival.memory] = min(touched.get(arrival.memory, arrival.recorded), arrival.recorded)
        # Numbers follow the order of writing, which tells search what was saved next to what.
        self._refold(db, scope, sorted(touched, key=touched.__getitem__))

    def _refold(self, db: sqlite3.Connection, scope: str, ids: Sequence[str]) -> None:
        ((change,),) = db.execute("UPDATE meta SET value = value + 1 WHERE name = 'change' RETURNING value")
        for id in track(ids, "Indexing memories", len(ids), self._progress):
            rows = db.execute("SELECT id, body FROM events WHERE memory = ? AND scope = ?", (id, scope))
            record = fold(load_event(*row) for row in rows)
            if record:
                store_record(db, scope, record, change)


def _tips_of(stores: Mapping[str, Store]) -> dict[str, str]:
    tips = {scope: store.tip() for scope, store in stores.items()}
    return {scope: tip for scope, tip in tips.items() if tip}
