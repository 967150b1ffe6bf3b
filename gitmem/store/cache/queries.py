"""Every question that is put to the cache. SQL on its tables stands only in this package."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from gitmem.store.cache.store_cache import Cache
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import Event, load_event
from gitmem.store.fold import Record, fold
from gitmem.store.links import Link

_ANY_OF = "IN (SELECT value FROM json_each(?))"
# In any other type of event, nobody has checked what `links` holds.
_WITH_LINKS = [name for name, type in EVENT_TYPES.items() if {"links", "links?"} & type.shape.keys()]


class StoredRecord(NamedTuple):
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
    among: Collection[int] | None = None,
) -> list[int]:
    """The numbers of matching records, newest first.

    Each of `terms` is a field of `tables._terms` and the values of which a record needs one.
    `under` are linked files or their folders. Without `retired`, those retired in every checkout
    are left out; the rest still need a view.
    """
    # With a term to start from, the plus keeps SQLite from walking the whole collection by age.
    clauses, values = ["1"], list[object]()
    if collection:
        clauses.append("+collection = ?" if terms or under or among is not None else "collection = ?")
        values.append(collection)
    for column, allowed in (("scope", scopes), ("kind", kinds), ("number", among)):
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
    return _column(cache, sql, *values)


def load(cache: Cache, numbers: Sequence[int]) -> list[StoredRecord]:
    """The records with these numbers, in the same order."""
    events: dict[int, tuple[str, list[Event]]] = {}
    for number, scope, id, body in cache.rows(
        f"""SELECT number, records.scope, events.id, body FROM records
        JOIN events ON events.memory = records.id AND events.scope = records.scope WHERE number {_ANY_OF}""",
        [json.dumps(list(numbers))],
    ):
        events.setdefault(number, (scope, []))[1].append(load_event(id, body))
    records = {number: fold(events[number][1]) for number in events}
    entries = {
        number: StoredRecord(number, events[number][0], record)
        for number, record in records.items()
        if record
    }
    return [entries[number] for number in numbers if number in entries]


def links_of(cache: Cache, numbers: Collection[int]) -> list[tuple[int, Link]]:
    """Every link that these records ever had, each with its record's number. Far quicker than `load`."""
    sql = f"""SELECT number, json_extract(CAST(body AS TEXT), '$.data.links') FROM records
        JOIN events ON events.memory = records.id AND events.scope = records.scope
        WHERE number {_ANY_OF} AND json_extract(CAST(body AS TEXT), '$.type') {_ANY_OF}"""
    rows = cache.rows(sql, [json.dumps(list(numbers)), json.dumps(_WITH_LINKS)])
    return [(number, Link.from_stored(link)) for number, links in rows if links for link in json.loads(links)]


def starting_with(cache: Cache, prefix: str) -> list[tuple[int, str, str, str]]:
    """Number, scope, id and collection of each record whose id starts with hex digits `prefix`."""
    return cache.rows(
        "SELECT number, scope, id, collection FROM records WHERE id >= ?1 AND id < ?1 || 'g'", [prefix]
    )


def numbers_of(cache: Cache, ids: Iterable[str]) -> list[int]:
    """The records that have these bare ids, or prefixes of them, in any store."""
    return [row[0] for id in ids for row in starting_with(cache, id)]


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
    return set(_column(cache, "SELECT id FROM purged"))


def term_values(cache: Cache, field: str) -> list[str]:
    # DISTINCT would walk every row of the field. This jumps from each value to the next.
    sql = """WITH RECURSIVE found(value) AS (
        SELECT min(value) FROM terms WHERE field = ?1
        UNION ALL SELECT (SELECT min(value) FROM terms WHERE field = ?1 AND value > found.value)
        FROM found WHERE value IS NOT NULL
    ) SELECT value FROM found WHERE value IS NOT NULL"""
    return _column(cache, sql, field)


def having(cache: Cache, field: str, values: Collection[str] | None = None) -> list[int]:
    """The records of any collection, retired or not, that have one of these terms; with None, any of them."""
    if values is None:
        return _column(cache, "SELECT DISTINCT number FROM terms WHERE field = ?", field)
    return select(cache, collection=None, retired=True, terms=[(field, values)]) if values else []


def terms_of(cache: Cache, field: str, numbers: Collection[int]) -> list[tuple[int, str]]:
    sql = f"SELECT number, value FROM terms WHERE field = ? AND number {_ANY_OF}"
    return cache.rows(sql, [field, json.dumps(list(numbers))])


def with_several_successors(cache: Cache) -> list[int]:
    return _column(
        cache, "SELECT number FROM terms WHERE field = 'successor' GROUP BY number HAVING count(*) > 1"
    )


def linked_paths(cache: Cache) -> list[tuple[str, int]]:
    """Each linked path with how many memories link it; that of the newest memory first."""
    return cache.rows(
        "SELECT value, count(*) FROM terms WHERE field = 'path' GROUP BY value ORDER BY max(number) DESC"
    )


def changed_since(cache: Cache, change: int) -> list[int]:
    """The records written after `cache.change` had this value."""
    return _column(cache, "SELECT number FROM records WHERE change > ?", change)


def to_index(cache: Cache, change: int) -> list[tuple[int, bool, bool]]:
    """Each record written since `change`: its number, whether it is retired, and whether it has a file."""
    sql = "SELECT number, retired, id IN (SELECT id FROM files) FROM records WHERE change > ?"
    return sorted(cache.rows(sql, [change]))


def created_by(cache: Cache, time: str) -> list[int]:
    return _column(cache, "SELECT number FROM records WHERE created <= ?", time)


def team_memories(cache: Cache, ids: Collection[str]) -> list[int]:
    sql = f"SELECT number FROM records WHERE id {_ANY_OF} AND scope = 'team' AND +collection = 'memories'"
    return _column(cache, sql, json.dumps(list(ids)))


def containing(cache: Cache, text: str) -> list[int]:
    """The records that have this text anywhere in any event."""
    sql = """SELECT DISTINCT number FROM events
        JOIN records ON records.id = memory AND records.scope = events.scope WHERE instr(body, ?)"""
    return _column(cache, sql, json.dumps(text, ensure_ascii=False)[1:-1].encode())


def ids_by_number(cache: Cache) -> dict[int, str]:
    return dict(cache.rows("SELECT number, id FROM records"))


def last_number(cache: Cache, collection: str) -> int:
    """Zero if the collection is empty."""
    return _number(cache, "SELECT max(number) FROM records WHERE collection = ?", collection)


def is_purged(cache: Cache, id: str) -> bool:
    return bool(cache.rows("SELECT 1 FROM purged WHERE id = ?", [id]))


def skipped_files(cache: Cache) -> list[tuple[str, str, str]]:
    """Scope, path and reason of each file on a ref that cannot be read."""
    return cache.rows("SELECT scope, path, reason FROM problems")


def count_records(cache: Cache) -> int:
    return _number(cache, "SELECT count(*) FROM records")


def count_unretired(cache: Cache) -> int:
    return _number(cache, "SELECT count(*) FROM records WHERE collection = 'memories' AND NOT retired")


def count_proposals(cache: Cache) -> int:
    return len(select(cache, collection="proposals", scopes=["private"]))


def count_terms(cache: Cache, field: str) -> int:
    return _number(cache, "SELECT count(*) FROM terms WHERE field = ?", field)


def count_events(cache: Cache, scope: str | None = None) -> int:
    return _number(cache, "SELECT count(*) FROM events WHERE ?1 IS NULL OR scope = ?1", scope)


def count_event_bytes(cache: Cache) -> int:
    return _number(cache, "SELECT sum(length(body)) FROM events")


def _column(cache: Cache, sql: str, *parameters: object) -> list[Any]:
    return [value for (value,) in cache.rows(sql, parameters)]


def _number(cache: Cache, sql: str, *parameters: object) -> int:
    return _column(cache, sql, *parameters)[0] or 0
