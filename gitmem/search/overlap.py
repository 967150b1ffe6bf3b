"""Finds the documents that share rare words with a text, without numpy or the model, so hooks can afford it."""

import json
import math
import sqlite3
import struct
from collections import defaultdict
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from gitmem.search.index_file import COUNT_BITS, FILE, FORMAT
from gitmem.util import database

_COMMON = 400  # passages. A term that is in this many tells nothing.
_POSTING = struct.Struct("<I")
_ANY_OF = "IN (SELECT value FROM json_each(?))"


def position(directory: Path) -> int:
    """As `SearchIndex.position`; -1 if there is no index that can be read."""
    try:
        with closing(database.connect(directory / FILE, "")) as db:
            signature, reached = db.execute("SELECT signature, position FROM state").fetchone()
    except (OSError, sqlite3.Error):
        return -1
    return int(reached) if signature.startswith(f"{FORMAT} ") else -1


class Overlap(NamedTuple):
    rarity: dict[str, float]  # of each term that some document has: 1 in one passage, a half in 20
    texts: dict[int, str]  # by number, with their `when` lines


def sharing(directory: Path, terms: Collection[str], group: str, most: int) -> Overlap:
    """The documents that share the most rare terms with these."""
    with closing(database.connect(directory / FILE, "")) as db:
        holders = _holders(db, list(terms))
        rarity = {term: 1 - math.log(len(passages), _COMMON) for term, passages in holders.items()}
        passages = list(set[int]().union(*holders.values()))
        sql = f"SELECT id, number FROM passages WHERE grp = ? AND id {_ANY_OF}"
        owners = dict(db.execute(sql, (group, json.dumps(passages))))
        shared: defaultdict[int, float] = defaultdict(float)
        for term, passages in holders.items():
            for number in {owners[passage] for passage in passages if passage in owners}:
                shared[number] += rarity[term]
        best = sorted(shared, key=shared.__getitem__, reverse=True)[:most]
        sql = f"SELECT number, text FROM documents WHERE number {_ANY_OF}"
        return Overlap(rarity, dict(db.execute(sql, [json.dumps(best)])))


def _holders(db: sqlite3.Connection, terms: list[str]) -> dict[str, list[int]]:
    """The passages that hold each term, unless it is common."""
    packed: defaultdict[str, bytes] = defaultdict(bytes)
    for term, entries in db.execute(
        f"SELECT term, entries FROM postings WHERE term {_ANY_OF}", [json.dumps(terms)]
    ):
        packed[term] += entries
    return {
        term: [posting >> COUNT_BITS for (posting,) in _POSTING.iter_unpack(entries)]
        for term, entries in packed.items()
        if len(entries) < _COMMON * _POSTING.size
    }
