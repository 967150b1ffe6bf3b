"""BM25 over postings kept as packed arrays.

FTS5 scores matches row by row, which a common word makes slow in a large store. Here a term's postings
arrive in a few blobs and numpy scores them at once.
"""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np

from gitmem.search.catalog import LENGTH, Catalog
from gitmem.search.encoder import Floats
from gitmem.search.index_file import COUNT_BITS

BLOCK = 1024
"""Passages to a blob: it bounds what a write must rewrite."""
MOST_COUNTED = 2**COUNT_BITS - 1
SATURATION, LENGTH_PENALTY = 0.9, 0.4
SHORTEST_PART, SHORTEST_COMPOUND, MOST_COMPOUNDS = 4, 7, 16
COMPOUND_WEIGHT = 0.5


def add(db: sqlite3.Connection, passages: Mapping[int, list[str]]) -> None:
    entries: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for passage, terms in passages.items():
        for term, count in Counter(terms).items():
            entries[term, passage // BLOCK].append(passage << COUNT_BITS | min(count, MOST_COUNTED))
    db.executemany(
        """INSERT INTO postings VALUES (?, ?, ?)
           ON CONFLICT (term, block) DO UPDATE SET entries = CAST(entries || excluded.entries AS BLOB)""",
        ((*key, np.array(packed, "<u4").tobytes()) for key, packed in entries.items()),
    )
    db.executemany(
        "INSERT OR IGNORE INTO compounds VALUES (?, ?)",
        ((term, term[::-1]) for term, _ in entries if len(term) >= SHORTEST_COMPOUND and term.isalpha()),
    )


def match(db: sqlite3.Connection, catalog: Catalog, terms: Iterable[str]) -> tuple[Floats, dict[str, float]]:
    """Each passage's score, near 1 when it holds every term of the query; and each term's rarity."""
    lengths = catalog.column(LENGTH)
    usual_length = max(float(lengths.sum()) / max(catalog.size - 1, 1), 1)
    scores = np.zeros(catalog.size, np.float32)
    rarity = {}
    for term in dict.fromkeys(terms):
        counts = np.zeros(catalog.size, np.float32)
        for form, weight in [*((c, COMPOUND_WEIGHT) for c in _compounds(db, term)), (term, 1.0)]:
            blobs = db.execute("SELECT entries FROM postings WHERE term = ?", (form,))
            entries = np.frombuffer(b"".join(blob for (blob,) in blobs), "<u4")
            counts[entries >> COUNT_BITS] = (entries & MOST_COUNTED) * weight
        ids = np.flatnonzero(counts > 0)
        rarity[term] = math.log(1 + (catalog.size - len(ids)) / (max(len(ids), 1) + 0.5))
        damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths[ids] / usual_length)
        scores[ids] += rarity[term] * counts[ids] * (1 + SATURATION) / (counts[ids] + damping)
    scores /= sum(rarity.values()) or 1
    return scores, rarity


def _compounds(db: sqlite3.Connection, term: str) -> list[str]:
    """Longer words that end or start with the term, as "Rangliste" does with "Liste"."""
    if len(term) < SHORTEST_PART:
        return []
    rows = db.execute(
        """SELECT term FROM compounds
           WHERE (reversed > ?1 AND reversed < ?1 || x'f48fbfbf' OR term > ?2 AND term < ?2 || x'f48fbfbf')
           AND length(term) >= length(?2) + 3 LIMIT ?3""",
        (term[::-1], term, MOST_COMPOUNDS),
    )
    return [compound for (compound,) in rows]
