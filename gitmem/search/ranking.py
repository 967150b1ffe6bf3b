"""Picks candidates by words and by meaning, and adds up what speaks for each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gitmem.search import late
from gitmem.search.catalog import IS_WHEN, NEXT, PREVIOUS, Catalog, Ids, Mask
from gitmem.search.encoder import Floats
from gitmem.search.late import Meaning
from gitmem.search.storage import Storage
from gitmem.search.vectors import Vectors, best

CUTOFF = 0.26
CANDIDATES = 40
WORDS, MEANING, TOKENS, FOCUS = 0.09, 0.37, 0.44, 0.13  # the weights of a score's parts
WORDS_ALONE, WORDS_FLOOR = (
    0.8,
    0.33,
)  # for every word matched: the score with no model, and the least with one
TOPIC, TOPIC_SHARPNESS, OWN_SIMILARITY = 0.33, 12.0, 0.3
DISTRUST, UNREADABLE = 0.9, 0.5  # of the model, when a query's script is foreign to it
# Of a text and its `when` line. They add up to less than 1, because two tries also match more by chance.
BETTER_OF_TWO, WORSE_OF_TWO = 0.6, 0.34
LEADERS = 6  # the best matches, whose neighbours become candidates too
# How far a match lifts the passages one and two steps away. What follows it often answers it.
NEIGHBOURS = {PREVIOUS: (0.8, 0.5), NEXT: (0.45, 0.45)}


class Ranking(NamedTuple):
    ids: Ids
    parts: dict[str, Floats]  # they add up to the score
    cosines: Floats | None = None
    tokens: late.TokenMatches | None = None


def by_words(words: Floats, among: Mask, limit: int) -> Ranking:
    ids = _best_by_words(words, among, CANDIDATES + limit)
    return Ranking(ids, {"words": _alone(words[ids])})


def by_words_and_meaning(
    storage: Storage, vectors: Vectors, words: Floats, meaning: Meaning, among: Mask, limit: int, doubt: float
) -> Ranking:
    """`doubt` is the share of the query that the model cannot read."""
    catalog, embedded = storage.catalog, storage.catalog.embedded()
    ids = _candidates(catalog, vectors, words, meaning, among, max(CANDIDATES, limit + limit // 2))
    sentences = _read(vectors, ids, embedded)
    cosines = sentences @ meaning.sentence
    tokens = late.match(storage.db, meaning, ids)
    trust = embedded[ids] * np.float32(1 - DISTRUST * doubt)
    covered = np.minimum(words[ids], 1)
    parts = {
        "words": trust * WORDS * covered + (1 - trust) * _alone(covered),
        "meaning": trust * MEANING * cosines.clip(0, 1),
        "tokens": trust * (TOKENS * tokens.found + FOCUS * tokens.focus),
    }
    texts = catalog.column(IS_WHEN)[ids] == 0
    whens = np.flatnonzero(~texts)
    _blend_when_lines(parts, whens)
    covered[whens - 1] = np.maximum(covered[whens - 1], covered[whens])

    parts = {name: part[texts] for name, part in parts.items()}
    scores = parts["words"] + parts["meaning"] + parts["tokens"]
    parts["topic"] = trust[texts] * _topic(scores, sentences[texts])
    scores += parts["topic"]
    # The model never sees tags or paths, and can overlook one word in a long text.
    shortfall = np.maximum(WORDS_FLOOR * covered[texts] - scores, 0)
    parts["words"] += shortfall
    parts["session"] = _session(scores + shortfall, ids[texts], catalog)
    return Ranking(ids[texts], parts, cosines[texts], None if doubt > UNREADABLE else tokens)


def _candidates(
    catalog: Catalog, vectors: Vectors, words: Floats, meaning: Meaning, among: Mask, count: int
) -> Ids:
    """Ascending: the best by a rough score, the leaders' neighbours, and the `when` lines of all those."""
    embedded = catalog.embedded()
    ids = _union(
        _best_by_words(words, among, count), vectors.nearest(meaning.sentence, among & embedded, count)
    )
    rough = words[ids] + _read(vectors, ids, embedded) @ meaning.sentence
    leaders = _text_of(best(rough, ids, LEADERS), catalog)
    beside = np.concatenate([near for near, _ in _neighbours(leaders, catalog)])
    return _with_when_lines(
        _union(_text_of(best(rough, ids, count), catalog), beside[among[beside]]), catalog
    )


def _text_of(ids: Ids, catalog: Catalog) -> Ids:
    """A `when` line belongs to the passage just before it. Any other passage stands for itself."""
    return ids - catalog.column(IS_WHEN)[ids]


def _with_when_lines(ids: Ids, catalog: Catalog) -> Ids:
    following = ids[ids + 1 < catalog.size] + 1
    return _union(ids, following[catalog.column(IS_WHEN)[following] > 0])


def _blend_when_lines(parts: dict[str, Floats], whens: Ids) -> None:
    """Give each text a share of the score of its `when` line. `whens` are those lines' places in `parts`."""
    scores = parts["words"] + parts["meaning"] + parts["tokens"]
    when_is_better = scores[whens] > scores[whens - 1]
    better, worse = np.where(when_is_better, (whens, whens - 1), (whens - 1, whens))
    for part in parts.values():
        part[whens - 1] = BETTER_OF_TWO * part[better] + WORSE_OF_TWO * part[worse]


def _topic(scores: Floats, sentences: Floats) -> Floats:
    """Move each score towards those of similar passages: a chance match stands alone, a real one seldom."""
    peers = best(scores, np.arange(len(scores)), CANDIDATES)
    likeness = sentences @ sentences[peers].T
    # A passage that resembles no other, as in a small store, keeps its own score.
    likeness[peers, np.arange(len(peers))] = OWN_SIMILARITY
    weights = np.exp(TOPIC_SHARPNESS * likeness)
    shift: Floats = TOPIC * (weights @ scores[peers] / weights.sum(axis=1) - scores)
    return shift


def _session(scores: Floats, ids: Ids, catalog: Catalog) -> Floats:
    """Lift a passage towards a better one saved just before or after it, but never past it."""
    lift = np.zeros_like(scores)
    for neighbours, weight in _neighbours(ids, catalog):
        places = np.searchsorted(ids, neighbours).clip(max=len(ids) - 1)
        theirs = np.where(ids[places] == neighbours, scores[places], 0)
        # In proportion to its own score, so that an unrelated neighbour stays out.
        lift = np.maximum(lift, weight * (theirs - scores) * scores / np.maximum(theirs, 1e-6))
    return lift


def _neighbours(ids: Ids, catalog: Catalog) -> Iterator[tuple[Ids, float]]:
    """For each step: the passage that it leads to from each of the ids, or 0; and its weight."""
    for side, weights in NEIGHBOURS.items():
        near = ids
        for weight in weights:
            near = catalog.column(side)[near].astype(np.intp)
            yield near, weight


def _alone(words: Floats) -> Floats:
    """The score when only words can speak, scaled so that the same cut-off serves."""
    scores: Floats = np.sqrt(np.minimum(words, 1)) * np.float32(WORDS_ALONE)
    return scores


def _best_by_words(words: Floats, among: Mask, count: int) -> Ids:
    ids = np.flatnonzero(among & (words > 0))
    return best(words[ids], ids, count)


def _union(some: Ids, others: Ids) -> Ids:
    # np.union1d would import numpy.ma, which a cold start cannot afford.
    return np.array(sorted({*some.tolist(), *others.tolist()}), np.intp)


def _read(vectors: Vectors, ids: Ids, embedded: Mask) -> Floats:
    sentences = np.zeros((len(ids), vectors.dimensions), np.float32)
    sentences[embedded[ids]] = vectors.read(ids[embedded[ids]])
    return sentences
