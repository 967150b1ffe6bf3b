"""Finds the pairs of memories that are close in meaning, in about linear time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gitmem.core.indexing import with_index
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.util.errors import GitmemError
from gitmem.util.progress import track

Floats = NDArray[np.float32]
Places = NDArray[np.intp]

NEIGHBOURS = 5
_COMPARED_WHOLE = 3000
_CELL_SIZE, _CELLS_EACH = 100, 4
_ROWS_AT_ONCE = 500


class NoVectorsError(GitmemError):
    code = "no-vectors"


class Pair(NamedTuple):
    older: View
    newer: View
    similarity: float


def close_numbers(
    ws: Workspace, numbers: Sequence[int], low: float, high: float = 2, *, around: Sequence[int] | None = None
) -> dict[tuple[int, int], float]:
    """Each record's nearest few with a cosine from `low` to `high`; with `around`, only those records'."""
    numbers = list(dict.fromkeys([*numbers, *(around or ())]))
    if len(numbers) < 2:
        return {}
    embedded = with_index(ws, lambda index: index.sentence_vectors(numbers))
    if embedded is None:
        raise NoVectorsError(
            "Comparing memories needs the embedding model, which is not here.",
            hint="`git mem doctor` says why.",
        )
    found, vectors = embedded
    everything = np.arange(len(found))
    if around is not None:
        blocks = [(np.flatnonzero(np.isin(found, around)), everything)]
    else:
        blocks = [(everything, everything)] if len(found) <= _COMPARED_WHOLE else _cells(vectors)
    nearest: dict[int, dict[int, float]] = {}
    for rows, columns in track(blocks, "Comparing memories", len(blocks), ws.progress):
        for row, column, cosine in _nearest(vectors, rows, columns, low, high):
            nearest.setdefault(row, {})[column] = cosine
    named = found.tolist()
    return {
        (min(named[row], named[column]), max(named[row], named[column])): min(cosines[column], 1.0)
        for row, cosines in nearest.items()
        for column in sorted(cosines, key=cosines.__getitem__)[-NEIGHBOURS:]
    }


def holding(ws: Workspace, close: dict[tuple[int, int], float]) -> list[Pair]:
    """The pairs of which recall would return both, closest first."""
    numbers = sorted({number for pair in close for number in pair})
    held = {view.number: view for view in active(ws, numbers) if not view.memory.withheld}
    return [
        Pair(*_by_age(held[a], held[b]), round(cosine, 3))
        for (a, b), cosine in sorted(close.items(), key=lambda item: (-item[1], item[0]))
        if a in held and b in held
    ]


def _by_age(a: View, b: View) -> tuple[View, View]:
    return (a, b) if a.revision.event.since <= b.revision.event.since else (b, a)


def _nearest(
    vectors: Floats, rows: Places, columns: Places, low: float, high: float
) -> Iterator[tuple[int, int, float]]:
    among = vectors[columns].T
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = rows[start : start + _ROWS_AT_ONCE]
        cosines = vectors[some] @ among
        cosines[(cosines > high) | (some[:, None] == columns)] = -1
        every = np.arange(len(some))
        for _ in range(NEIGHBOURS):
            best = cosines.argmax(axis=1)
            values = cosines[every, best]
            kept = values >= low
            if not kept.any():
                break
            yield from zip(
                some[kept].tolist(), columns[best[kept]].tolist(), values[kept].tolist(), strict=True
            )
            cosines[every, best] = -1


def _cells(vectors: Floats) -> list[tuple[Places, Places]]:
    """Cluster the vectors. Each is compared with those at home in one of its nearest few cells."""
    centres = vectors[
        np.random.default_rng(0).choice(len(vectors), len(vectors) // _CELL_SIZE, replace=False)
    ]
    for _ in range(2):
        home = (vectors @ centres.T).argmax(axis=1)
        sums = np.stack([vectors[home == cell].sum(axis=0) for cell in np.unique(home)])
        centres = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    closeness = vectors @ centres.T
    home = closeness.argmax(axis=1)
    probed = np.argsort(-closeness, axis=1)[:, :_CELLS_EACH]
    return [
        (np.flatnonzero((probed == cell).any(axis=1)), np.flatnonzero(home == cell))
        for cell in np.unique(home)
    ]
