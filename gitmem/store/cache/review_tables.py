"""What the cache holds for review: the committed files, and the events that only follow from them.

Each row has a source: the default branch, or a part of one worktree's view.
"""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from gitmem.store.cache.store_cache import Cache
from gitmem.store.events import Event, load_event

DEFAULT = "default"
_ANY_OF = "IN (SELECT value FROM json_each(?))"
_TEAM = "SELECT id FROM records WHERE +scope = 'team' AND +collection = 'memories'"


class FileRow(NamedTuple):
    id: str
    file: dict[str, Any] | None  # None if it is deleted, or cannot be read
    problem: str | None


class SourceFiles(NamedTuple):
    source: str
    by_path: Mapping[str, FileRow | None]  # None removes one
    is_whole: bool = True  # Every other row of the source goes.


def update_files(cache: Cache, read: Callable[[], Sequence[SourceFiles]]) -> None:
    """No other process changes the cache between `read` and the update."""

    def update(db: sqlite3.Connection) -> set[str]:
        changed: set[str] = set()
        for source, rows, is_whole in read():
            sql = f"SELECT source, path, id, file, problem FROM files WHERE source = ? AND (? OR path {_ANY_OF})"
            old = set(db.execute(sql, (source, is_whole, json.dumps(list(rows)))))
            new = {
                (source, path, row.id, row.file and json.dumps(row.file), row.problem)
                for path, row in rows.items()
                if row
            }
            db.executemany("DELETE FROM files WHERE source = ? AND path = ?", (row[:2] for row in old - new))
            db.executemany("INSERT INTO files VALUES (?, ?, ?, ?, ?)", new - old)
            ids = {row[2] for row in old ^ new}
            changed |= _to_refold(db, ids) if source == DEFAULT else ids
        return changed

    cache.revise(update)


def _to_refold(db: sqlite3.Connection, ids: set[str]) -> set[str]:
    """A memory with one event has the labels of the default branch's file, so it is only counted as changed."""
    sql = f"SELECT memory FROM events WHERE +scope = 'team' AND memory {_ANY_OF} GROUP BY memory HAVING count(*) = 1"
    plain = [id for (id,) in db.execute(sql, (json.dumps(list(ids)),))]
    if plain:
        ((change,),) = db.execute("UPDATE meta SET value = value + 1 WHERE name = 'change' RETURNING value")
        sql = f"UPDATE records SET change = ? WHERE scope = 'team' AND id {_ANY_OF}"
        db.execute(sql, (change, json.dumps(plain)))
    return ids.difference(plain)


def touch(cache: Cache, ids: Collection[str]) -> None:
    """Count these memories as changed, so that whatever was worked out from them is worked out again."""
    if ids:
        cache.revise(lambda db: ids)


def files(cache: Cache, sources: Sequence[str], ids: Collection[str]) -> list[tuple[str, str, Any]]:
    """The source, id and fields of each."""
    sql = f"SELECT source, id, file FROM files WHERE id {_ANY_OF} AND +source {_ANY_OF} ORDER BY path"
    rows = cache.rows(sql, [json.dumps(list(ids)), json.dumps(sources)])
    return [(source, id, file and json.loads(file)) for source, id, file in rows]


def file_ids(cache: Cache, source: str) -> set[str]:
    return _ids(cache, "SELECT id FROM files WHERE source = ?", source)


def has_default_files(cache: Cache) -> bool:
    return bool(cache.rows("SELECT 1 FROM files WHERE source = ? LIMIT 1", [DEFAULT]))


def unreadable_files(cache: Cache) -> list[str]:
    sql = "SELECT problem FROM files WHERE source = ? AND problem NOTNULL ORDER BY path"
    return [problem for (problem,) in cache.rows(sql, [DEFAULT])]


def doubtful_ids(cache: Cache) -> set[str]:
    """Those that the default branch has twice, or whose text there no memory has."""
    repeated = "SELECT id FROM files WHERE source = ?1 GROUP BY id HAVING count(*) > 1"
    unknown = """SELECT id FROM files WHERE source = ?1 AND file NOTNULL AND NOT EXISTS (
        SELECT 1 FROM events WHERE memory = files.id AND scope = 'team'
        AND json_extract(CAST(body AS TEXT), '$.data.text') = json_extract(file, '$.text'))"""
    return _ids(cache, f"{repeated} UNION {unknown}", DEFAULT)


def changed_ids(cache: Cache, change: int) -> set[str]:
    """The team's memories that changed after `change`."""
    return _ids(cache, f"{_TEAM} AND change > ?", change)


def ids_without_memory(cache: Cache) -> set[str]:
    # With ORDER BY, SQLite walks two indexes side by side instead of looking up each id.
    return _ids(cache, "SELECT id FROM files EXCEPT SELECT id FROM records WHERE scope = 'team' ORDER BY id")


def provisional_events(cache: Cache, ids: Collection[str]) -> dict[str, dict[str, list[Event]]]:
    """The events of these memories that only this cache has, by source and memory."""
    found: dict[str, dict[str, list[Event]]] = {}
    sql = f"SELECT provisional, memory, id, body FROM events WHERE provisional NOTNULL AND memory {_ANY_OF}"
    for source, memory, id, body in cache.rows(sql, [json.dumps(list(ids))]):
        found.setdefault(source, {}).setdefault(memory, []).append(load_event(id, body))
    return found


def set_provisional(
    cache: Cache, source: str, ids: Collection[str], events: Mapping[str, Sequence[Event]]
) -> None:
    """These take the place of that source's events for the memories `ids`. None loses its last event."""

    def update(db: sqlite3.Connection) -> set[str]:
        sql = f"SELECT id, memory, body FROM events WHERE provisional = ? AND memory {_ANY_OF}"
        old = set(db.execute(sql, (source, json.dumps(list(ids)))))
        new = {(event.id, event.memory, event.body) for own in events.values() for event in own}
        others = "SELECT 1 FROM events WHERE memory = ? AND scope = 'team' AND provisional IS NOT ?"
        gone = [
            row for row in old - new if events.get(row[1]) or db.execute(others, (row[1], source)).fetchone()
        ]
        db.executemany("DELETE FROM events WHERE id = ? AND scope = 'team'", (row[:1] for row in gone))
        insert = "INSERT OR IGNORE INTO events VALUES ('team', ?, ?, ?, ?)"
        added = [row for row in new - old if db.execute(insert, (*row, source)).rowcount]
        return {memory for _, memory, _ in (*gone, *added)}

    cache.revise(update)


def _ids(cache: Cache, sql: str, *parameters: object) -> set[str]:
    return {id for (id,) in cache.rows(sql, parameters)}
