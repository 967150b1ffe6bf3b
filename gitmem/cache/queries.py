"""Finds records in the cache."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from gitmem.cache.store_cache import Cache
from gitmem.store.events import Event, load_event
from gitmem.store.fold import Record, fold

_ANY_OF = "IN (SELECT value FROM json_each(?))"


class Entry(NamedTuple):
    number: int
    scope: str
    record: Record


def select(
    cache: Cache,
    *,
    collection: str | None = "memories",
    scopes: Collection[str] | None = None,
    kinds: Collection[str] | None = None,
    retired: bool = False,
    terms: Sequence[tuple[str, Collection[str]]] = (),
    under: Collection[str] = (),
) -> list[int]:
    """The numbers of matching records, newest first.

    Each of `terms` is a field of `tables._terms` and the values of which a record needs one.
    `under` are linked files or their folders. Without `retired`, those retired in every checkout
    are left out; the rest still need a view.
    """
    # With a term to start from, the plus keeps SQLite from walking the whole collection by age.
    clauses, values = ["1"], list[object]()
    if collection:
        clauses.append("+collection = ?" if terms or under else "collection = ?")
        values.append(collection)
    for column, allowed in (("scope", scopes), ("kind", kinds)):
        if allowed is not None:
            clauses.append(f"{column} {_ANY_OF}")
            values.append(json.dumps(list(allowed)))
    for field, allowed in terms:
        clauses.append(f"number IN (SELECT number FROM terms WHERE field = ? AND value {_ANY_OF})")
        values += [field, json.dumps(list(allowed))]
    if under:
        clauses.append(
            """number IN (SELECT number FROM json_each(?) AS place, terms WHERE field = 'path' AND (
            terms.value = place.value OR terms.value BETWEEN place.value || '/' AND place.value || '0'
            AND terms.value != place.value || '0'))"""
        )
        values.append(json.dumps(list(under)))
    if not retired:
        clauses.append("NOT retired")
    sql = f"SELECT number FROM records WHERE {' AND '.join(clauses)} ORDER BY created DESC, number DESC"
    return [number for (number,) in cache.rows(sql, values)]


def load(cache: Cache, numbers: Sequence[int]) -> list[Entry]:
    """The records with these numbers, in the same order."""
    events: dict[int, tuple[str, list[Event]]] = {}
    for number, scope, id, body in cache.rows(
        f"""SELECT number, records.scope, events.id, body FROM records
        JOIN events ON events.memory = records.id AND events.scope = records.scope WHERE number {_ANY_OF}""",
        [json.dumps(list(numbers))],
    ):
        events.setdefault(number, (scope, []))[1].append(load_event(id, body))
    return [Entry(n, events[n][0], record) for n in numbers if n in events and (record := fold(events[n][1]))]


def starting_with(cache: Cache, prefix: str) -> list[tuple[int, str, str, str]]:
    """Number, scope, id and collection of each record whose id starts with hex digits `prefix`."""
    return cache.rows(
        "SELECT number, scope, id, collection FROM records WHERE id >= ?1 AND id < ?1 || 'g'", [prefix]
    )


def short_ids(cache: Cache, ids: Collection[str]) -> Mapping[str, str]:
    """Eight digits of each id, or as many as tell it apart."""
    widths = dict.fromkeys(ids, 8)
    for id, other in cache.rows(
        """SELECT value, records.id FROM json_each(?), records
        WHERE records.id >= substr(value, 1, 8) AND records.id < substr(value, 1, 8) || 'g' AND records.id != value""",
        [json.dumps(list(ids))],
    ):
        widths[id] = max(widths[id], next(n for n in range(9, 17) if id[:n] != other[:n]))
    return {id: id[:width] for id, width in widths.items()}


def purged_ids(cache: Cache) -> set[str]:
    return {id for (id,) in cache.rows("SELECT id FROM purged")}


def term_values(cache: Cache, field: str) -> list[str]:
    return [value for (value,) in cache.rows("SELECT DISTINCT value FROM terms WHERE field = ?", [field])]
