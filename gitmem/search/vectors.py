"""Sentence vectors in two memory-mapped files: signs to scan, and 8-bit values to re-score the nearest.

A row is written before the database marks its passage as embedded, so a killed writer leaves only rows
that nobody reads.
"""

import mmap
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gitmem.search.catalog import Ids, Mask
from gitmem.search.encoder import Floats
from gitmem.search.forest import Forest

RESCORED = 1000
SCANNED_AT_ONCE = 4096
_WRITE_IN_PLACE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
EXACT_SHARE = 0.03  # Scoring so few exactly costs about as much as scanning the signs of all.


def pack_signs(vectors: Floats) -> NDArray[np.uint8]:
    """One bit for each dimension, padded to whole 64-bit words."""
    bits = np.zeros((*vectors.shape[:-1], -(-vectors.shape[-1] // 64) * 64), np.bool_)
    bits[..., : vectors.shape[-1]] = vectors > 0
    return np.packbits(bits, axis=-1)


def best(scores: Floats, ids: Ids, count: int) -> Ids:
    """The `count` ids with the highest scores, in no order."""
    return ids if len(ids) <= count else ids[np.argpartition(scores, -count)[-count:]]


class RowFile:
    """A file of rows of one type, addressed by passage id."""

    def __init__(self, path: Path, row: np.dtype[np.void]) -> None:
        self._path = path
        self._row = row
        self._mapped = np.zeros(0, row)

    def write(self, rows: Mapping[int, bytes]) -> None:
        with open(os.open(self._path, _WRITE_IN_PLACE, 0o666), "wb") as file:
            for passage, row in rows.items():
                file.seek(passage * self._row.itemsize)
                file.write(row)

    def read(self, size: int) -> NDArray[np.void]:
        if len(self._mapped) < size:
            if not self._path.exists() or os.path.getsize(self._path) < size * self._row.itemsize:
                raise EOFError(self._path)
            with self._path.open("rb") as file:
                mapped = mmap.mmap(file.fileno(), size * self._row.itemsize, access=mmap.ACCESS_READ)
            self._mapped = np.frombuffer(mapped, self._row)
        return self._mapped[:size]


class Vectors:
    def __init__(self, directory: Path, generation: str, dimensions: int) -> None:
        self.dimensions = dimensions
        signs = np.dtype([("words", "u8", (-(-dimensions // 64),))])
        values = np.dtype([("scale", "<f4"), ("values", "i1", (dimensions,))])
        self._signs = RowFile(directory / f"{generation}-signs.vectors", signs)
        self._values = RowFile(directory / f"{generation}-values.vectors", values)
        self.forest = Forest(directory, generation, dimensions)

    def write(self, vectors: Mapping[int, Floats]) -> None:
        self._signs.write({passage: pack_signs(vector).tobytes() for passage, vector in vectors.items()})
        self._values.write({passage: _quantize(vector) for passage, vector in vectors.items()})

    def read(self, ids: Ids) -> Floats:
        rows = self._values.read(int(ids.max(initial=-1)) + 1).take(ids)
        vectors: Floats = rows["values"].astype(np.float32) * rows["scale"][:, None]
        return vectors

    def cosines(self, vector: Floats, ids: Ids) -> Floats:
        rows = self._values.read(int(ids.max(initial=-1)) + 1).take(ids)
        cosines: Floats = (rows["values"].astype(np.float32) @ vector) * rows["scale"]
        return cosines

    def nearest(self, vector: Floats, among: Mask, count: int) -> Ids:
        """In no order. The filter comes first, so that a narrow one loses nothing."""
        ids = np.flatnonzero(self.forest.narrow(vector, among, count))
        if len(ids) > max(RESCORED, count, len(among) * EXACT_SHARE):
            signs = self._signs.read(int(ids[-1]) + 1)["words"][ids[0] :]
            distances = _distances(signs, pack_signs(vector).view(np.uint64))[ids - ids[0]]
            ids = ids[distances <= np.searchsorted(np.bincount(distances).cumsum(), max(RESCORED, count))]
        return best(self.cosines(vector, ids), ids, count)


def _distances(rows: NDArray[Any], query: NDArray[np.uint64]) -> NDArray[np.uint16]:
    """How many bits of each row differ. In flat pieces, which is twice as fast as column by column."""
    words, repeated = rows.reshape(-1), np.tile(query, min(len(rows), SCANNED_AT_ONCE))
    counts = np.empty(len(words), np.uint8)
    for start in range(0, len(words), len(repeated)):
        piece = words[start : start + len(repeated)]
        np.bitwise_count(piece ^ repeated[: len(piece)], out=counts[start : start + len(piece)])
    distances = np.zeros(len(rows), np.uint16)
    for column in counts.reshape(rows.shape).T:
        distances += column
    return distances


def _quantize(vector: Floats) -> bytes:
    values = np.round(vector * (127 / max(float(np.abs(vector).max()), 1e-9)))
    scale = 1 / max(float(np.linalg.norm(values)), 1)
    return np.array(scale, "<f4").tobytes() + values.astype(np.int8).tobytes()
