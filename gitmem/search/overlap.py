"""Finds the documents that share rare words with a text, without numpy or the model, so hooks can afford it."""

import json
import math
import sqlite3
import struct
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from gitmem.search.index_file import COUNT_BITS, FILE, FORMAT
from gitmem.util import database

_COMMON = 400  # passages. A term in one passage counts 1, in 20 a half, and in this many nothing.
_USUAL_TERMS = 20  # in a passage. A longer one shares more by chance, and a shorter one less.
_FEWEST_TERMS = 8  # A shorter passage gains no more.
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


def scores(directory: Path, weights: Mapping[str, float], group: str) -> dict[int, float]:
    """By document: about how many rare terms it shares with the query, whose terms have these weights."""
    with closing(database.connect(directory / FILE, "")) as db:
        holders = _holders(db, list(weights))
        passages = list(set[int]().union(*holders.values()))
        sql = f"SELECT id, number, length FROM passages WHERE grp = ? AND id {_ANY_OF}"
        rows = db.execute(sql, (group, json.dumps(passages))).fetchall()
    known = {passage: (number, length) for passage, number, length in rows}
    found: defaultdict[int, float] = defaultdict(float)
    for term, passages in holders.items():
        worth = weights[term] * (1 - math.log(len(passages), _COMMON))
        # A term counts once for a document, in the shortest passage that has it.
        lengths = dict(sorted((known[passage] for passage in passages if passage in known), reverse=True))
        for number, length in lengths.items():
            found[number] += worth * math.sqrt(_USUAL_TERMS / max(length, _FEWEST_TERMS))
    return found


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
