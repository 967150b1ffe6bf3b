"""Late interaction: each token of the query, weighted by its rarity, looks for its best match in a passage."""

import json
import sqlite3
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gitmem.search.catalog import Ids
from gitmem.search.encoder import WORD, Embedding, Floats, unit
from gitmem.search.terms import terms

STOP_WORD_RARITY = 1.0
LAST_LATIN = "\u024f"

AT_ONCE = 128  # tokens; unpacked, they still fit in the processor's cache
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(np.float32)


class Meaning(NamedTuple):
    sentence: Floats
    tokens: Floats
    weights: Floats  # of the tokens; they add up to 1


def weigh(query: str, embedding: Embedding, rarity: Mapping[str, float]) -> Meaning:
    """Give each token its word's rarity in this store, and lean the sentence vector towards the rare ones."""
    rarities = {
        word.start(): max((rarity.get(term, 0) for term in terms(word[0])), default=STOP_WORD_RARITY)
        for word in WORD.finditer(query)
    }
    # A word that the model spells in many pieces should count for more, but not many times more.
    pieces = Counter(embedding.places)
    weights = np.array([rarities[place] / pieces[place] ** 0.5 for place in embedding.places], np.float32)
    weights /= max(weights.sum(), 1e-9)
    return Meaning(unit(embedding.sentence + unit(weights @ embedding.tokens)), embedding.tokens, weights)


def non_latin_share(query: str) -> float:
    letters = [character for character in query if character.isalpha()]
    return sum(letter > LAST_LATIN for letter in letters) / max(len(letters), 1)


class TokenMatches(NamedTuple):
    found: Floats  # for each of the ids: how well the passage covers the query
    focus: Floats  # and how much of the passage is about the query
    similarities: Floats  # a row for each token of the query, a column for each token of each passage
    weights: Floats  # of the rows
    columns: dict[int, tuple[int, bytes]]  # by passage: its first column, and its tokens' places

    def votes(self, passage: int) -> list[tuple[int, float]]:
        """For each token of the query: where in the passage its best match stands, and what that is worth."""
        if passage not in self.columns:
            return []
        first, packed = self.columns[passage]
        places = np.frombuffer(packed, "<u2")
        own = self.similarities[:, first : first + len(places)]
        worths = own.max(axis=1) * self.weights
        return list(zip(places[own.argmax(axis=1)].tolist(), worths.tolist(), strict=True))


def match(db: sqlite3.Connection, meaning: Meaning, ids: Ids) -> TokenMatches:
    """`ids` are in ascending order."""
    stored = db.execute(
        """SELECT passage, signs, places FROM tokens
           WHERE passage IN (SELECT value FROM json_each(?)) AND length(places) ORDER BY passage""",
        (json.dumps(ids.tolist()),),
    ).fetchall()
    found, focus = np.zeros((2, len(ids)), np.float32)
    if not (stored and len(meaning.tokens)):
        return TokenMatches(found, focus, np.zeros((0, 0), np.float32), meaning.weights, {})
    passages, signs, places = zip(*stored, strict=True)
    starts = np.cumsum([0, *(len(packed) // 2 for packed in places)])
    packed = np.frombuffer(b"".join(signs), np.uint8).reshape(starts[-1], -1)
    similarities = _similarities(meaning.tokens, packed)
    closest = np.maximum.reduceat(similarities, starts[:-1], axis=1).clip(0, 1)
    # The root favours a passage that touches every word over one that matches a single word exactly.
    at = np.searchsorted(ids, passages)
    found[at] = (meaning.weights @ np.sqrt(closest)) ** 2
    focus[at] = (np.add.reduceat(similarities.max(axis=0), starts[:-1]) / np.diff(starts)).clip(0, 1)
    columns = zip(starts.tolist(), places, strict=False)
    return TokenMatches(
        found, focus, similarities, meaning.weights, dict(zip(passages, columns, strict=True))
    )


def _similarities(tokens: Floats, signs: NDArray[np.uint8]) -> Floats:
    """Estimated cosines. With a row for each of `tokens`, numpy finds the maxima several times as quickly."""
    dimensions = tokens.shape[1]
    # A unit vector's product with its own signs is near sqrt(2d / pi), so this scale estimates a cosine.
    query = np.ascontiguousarray(tokens.T) * np.float32((np.pi / 2 / dimensions) ** 0.5)
    products = np.empty((len(tokens), len(signs)), np.float32)
    for start in range(0, len(signs), AT_ONCE):
        some = signs[start : start + AT_ONCE]
        bits = _BITS_OF_BYTE.take(some, axis=0).reshape(len(some), -1)[:, :dimensions]
        products[:, start : start + AT_ONCE] = (bits @ query).T
    similarities: Floats = 2 * products - query.sum(axis=0)[:, None]
    return similarities
