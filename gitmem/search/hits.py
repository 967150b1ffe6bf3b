"""Turns ranked passages into one hit for each document."""

import json
from bisect import bisect_right
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from gitmem.search import passages
from gitmem.search.catalog import NUMBER
from gitmem.search.late import TokenMatches
from gitmem.search.ranking import Ranking
from gitmem.search.storage import Storage
from gitmem.search.terms import terms

SHORT = 150  # A preview shows such a passage whole.


class SearchHit(NamedTuple):
    number: int
    score: float  # from 0 to 1, and comparable between queries
    similarity: float | None  # a cosine; None without the model
    parts: dict[str, float]  # they add up to the score
    text: str
    span: passages.Span  # the part of it that matched
    has_when: bool  # a `when` line counted too


def collect(storage: Storage, ranking: Ranking, limit: int, rarity: Mapping[str, float]) -> list[SearchHit]:
    """Each document counts with its best passage. `rarity` holds the terms of the query."""
    ids = ranking.ids.tolist()
    numbers = storage.catalog.column(NUMBER)[ranking.ids].tolist()
    parts = np.stack(list(ranking.parts.values()), axis=1)
    scores = parts.sum(axis=1).tolist()
    chosen: dict[int, int] = {}
    for place in sorted(range(len(ids)), key=lambda place: (-scores[place], -ids[place])):
        if len(chosen) < limit:
            chosen.setdefault(numbers[place], place)
    rows = storage.db.execute(
        """SELECT id, text, start, end FROM passages JOIN documents USING (number)
           WHERE id IN (SELECT value FROM json_each(?))""",
        (json.dumps([ids[place] for place in chosen.values()]),),
    )
    spans = {
        passage: (text, _focus(passage, text, (start, end), rarity, ranking.tokens))
        for passage, text, start, end in rows
    }
    return [
        SearchHit(
            number,
            scores[place],
            None if ranking.cosines is None else float(ranking.cosines[place]),
            dict(zip(ranking.parts, parts[place].tolist(), strict=True)),
            *spans[ids[place]],
            storage.catalog.has_when(ids[place]),
        )
        for number, place in chosen.items()
    ]


def _focus(
    passage: int, text: str, span: passages.Span, rarity: Mapping[str, float], tokens: TokenMatches | None
) -> passages.Span:
    """The sentence of a passage that answers most of the query."""
    if span[1] - span[0] <= SHORT or not rarity:
        return span
    sentences = passages.sentences(text, span)
    if len(sentences) == 1:
        return span
    votes = tokens.votes(passage) if tokens else []
    if not votes:
        return max(sentences, key=lambda s: sum(rarity[t] for t in rarity.keys() & terms(text[slice(*s)])))
    starts, merits = [start - span[0] for start, _ in sentences], [0.0] * len(sentences)
    for place, weight in votes:
        merits[bisect_right(starts, place) - 1] += weight
    return sentences[merits.index(max(merits))]
