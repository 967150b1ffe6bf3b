"""What the cache holds for review: the default branch's entries, and what follows from them."""

import json
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from gitmem.store.cache.store_cache import Cache
from gitmem.store.cache.tables import SYNCS
from gitmem.store.events import Event, load_event

_ANY_OF = "IN (SELECT value FROM json_each(?))"
_TEAM_IDS = "SELECT id FROM records WHERE scope = 'team'"
_ENTRY_IDS = "SELECT id FROM entries"


class Row(NamedTuple):
    """One entry on the default branch."""

    id: str
    entry: dict[str, Any] | None  # None if it cannot be read, or its memory was purged
    problem: tuple[str, str] | None = None  # a message and a hint


class Update(NamedTuple):
    note: str
    rows: Mapping[str, Row | None]  # by place; None removes one
    is_whole: bool  # Every other row goes.


def update_entries(cache: Cache, name: str, read: Callable[[str | None], Update]) -> None:
    """`read` is given the note `name`. No other process changes either until its update is in."""

    def update(db: sqlite3.Connection) -> set[str]:
        note, rows, is_whole = read(cache.note(name))
        cache.set_note(name, note)
        sql = "SELECT place, id, entry, problem FROM entries"
        if is_whole:
            old = set(db.execute(sql))
        else:
            old = set(db.execute(f"{sql} WHERE place {_ANY_OF}", (json.dumps(list(rows)),)))
        new = {(place, row.id, _json(row.entry), _json(row.problem)) for place, row in rows.items() if row}
        db.executemany("DELETE FROM entries WHERE place = ?", (row[:1] for row in old - new))
        db.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", new - old)
        return _to_refold(db, {row[1] for row in old ^ new})

    cache.revise(update)


def _to_refold(db: sqlite3.Connection, ids: set[str]) -> set[str]:
    """The rows of a memory with one event do not depend on its entry, so it is only marked as changed."""
    sql = f"SELECT memory FROM events WHERE +scope = 'team' AND memory {_ANY_OF} GROUP BY memory HAVING count(*) = 1"
    plain = [id for (id,) in db.execute(sql, (json.dumps(list(ids)),))]
    if plain:
        ((change,),) = db.execute("UPDATE meta SET value = value + 1 WHERE name = 'change' RETURNING value")
        db.execute(
            f"UPDATE records SET change = ? WHERE scope = 'team' AND id {_ANY_OF}",
            (change, json.dumps(plain)),
        )
    return ids.difference(plain)


def entries(cache: Cache, ids: Collection[str]) -> list[tuple[str, str, dict[str, Any] | None]]:
    """The place, id and fields of each entry with one of these ids."""
    sql = f"SELECT place, id, entry FROM entries WHERE id {_ANY_OF} ORDER BY place"
    rows = cache.rows(sql, [json.dumps(list(ids))])
    return [(place, id, entry and json.loads(entry)) for place, id, entry in rows]


def has_entries(cache: Cache) -> bool:
    return bool(cache.rows("SELECT 1 FROM entries WHERE entry IS NOT NULL LIMIT 1"))


def entry_ids(cache: Cache) -> set[str]:
    return _ids(cache, "SELECT id FROM entries WHERE id != ''")


def entry_problems(cache: Cache) -> list[tuple[str, str]]:
    rows = cache.rows("SELECT problem FROM entries WHERE problem IS NOT NULL ORDER BY place")
    return [tuple(json.loads(problem)) for (problem,) in rows]


def repeated_ids(cache: Cache) -> set[str]:
    return _ids(cache, "SELECT id FROM entries WHERE entry IS NOT NULL GROUP BY id HAVING count(*) > 1")


def unknown_ids(cache: Cache) -> set[str]:
    """Those of entries that no memory has."""
    sql = f"{_ENTRY_IDS} WHERE entry IS NOT NULL AND id {_ANY_OF}"
    return _ids(cache, sql, _difference(cache, _ENTRY_IDS, _TEAM_IDS))


def changed_ids(cache: Cache, change: int) -> set[str]:
    """The team's memories that changed after `change`, or that a `sync` since then names."""
    sql = """SELECT id FROM records WHERE change > ?1 AND +scope = 'team' AND +collection = 'memories'
        UNION SELECT value FROM terms WHERE +field = 'line'
        AND number IN (SELECT number FROM records WHERE change > ?1 AND +collection = ?2)"""
    return _ids(cache, sql, change, SYNCS)


def events_of_unlisted(cache: Cache, others: Collection[str]) -> dict[str, str]:
    """The memory of each event, for the active memories with no entry and for these `others`."""
    active = f"{_TEAM_IDS} AND id {_ANY_OF} AND +collection = 'memories' AND NOT retired"
    unlisted = _ids(cache, active, _difference(cache, _TEAM_IDS, _ENTRY_IDS))
    sql = f"SELECT id, memory FROM events WHERE +scope = 'team' AND memory {_ANY_OF}"
    return dict(cache.rows(sql, [json.dumps([*unlisted, *others])]))


def outcomes(cache: Cache, ids: Collection[str] | None = None) -> dict[str, list[Any]]:
    """What became of the changes that `sync` listed and that never landed, by memory."""
    sql = f"SELECT id, outcome FROM outcomes WHERE ? OR id {_ANY_OF}"
    return {
        id: json.loads(found) for id, found in cache.rows(sql, [ids is None, json.dumps(list(ids or ()))])
    }


def set_outcomes(cache: Cache, found: Mapping[str, Sequence[Any]]) -> None:
    def update(db: sqlite3.Connection) -> set[str]:
        old = set(db.execute("SELECT id, outcome FROM outcomes"))
        new = {(id, json.dumps(outcome)) for id, outcome in found.items()}
        db.executemany("DELETE FROM outcomes WHERE id = ?", (row[:1] for row in old - new))
        db.executemany("INSERT INTO outcomes VALUES (?, ?)", new - old)
        return {id for id, _ in old ^ new}

    cache.revise(update)


def provisional_events(cache: Cache, ids: Collection[str]) -> list[Event]:
    """The events of these memories that only this cache has."""
    sql = f"SELECT id, body FROM events WHERE provisional AND memory {_ANY_OF}"
    return [load_event(*row) for row in cache.rows(sql, [json.dumps(list(ids))])]


def set_provisional(cache: Cache, ids: Collection[str], events: Sequence[Event]) -> None:
    """These events take the place of the provisional ones of these memories."""

    def update(db: sqlite3.Connection) -> set[str]:
        db.execute(f"DELETE FROM events WHERE provisional AND memory {_ANY_OF}", (json.dumps(list(ids)),))
        rows = ((event.id, event.memory, event.body) for event in events)
        db.executemany("INSERT OR IGNORE INTO events VALUES ('team', ?, ?, ?, 1)", rows)
        return {*ids, *(event.memory for event in events)}

    cache.revise(update)


def _ids(cache: Cache, sql: str, *parameters: object) -> set[str]:
    return {id for (id,) in cache.rows(sql, parameters)}


def _difference(cache: Cache, these: str, those: str) -> str:
    """As a JSON list. With ORDER BY, SQLite walks two indexes side by side instead of looking up each id."""
    return json.dumps(list(_ids(cache, f"{these} EXCEPT {those} ORDER BY id")))


def _json(value: object) -> str | None:
    return None if value is None else json.dumps(value)
