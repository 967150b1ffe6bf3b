"""With the `[annoy]` extra, a very large index finds its candidates in a forest of trees."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from gitmem.search.catalog import Ids, Mask
from gitmem.search.encoder import Floats

SMALLEST = 250_000  # Below about this many passages, the scan is quicker, and it finds more.
TREES, VISITS = 32, 12_000
GROWTH = 1.1


class Forest:
    """It covers the passages below an id, which stands in its file's name. Later ones are scanned."""

    def __init__(self, directory: Path, generation: str, dimensions: int) -> None:
        self._directory = directory
        self._prefix = f"{generation}-forest-"
        self._dimensions = dimensions
        self._trees: Any = None
        self._covered = 0

    def narrow(self, vector: Floats, among: Mask, count: int) -> Mask:
        """The part of `among` that is worth scoring."""
        # The trees know nothing of filters, so they would hide most of what a narrow one lets through.
        if len(among) < SMALLEST or np.count_nonzero(among) < len(among) // 2 or not self._load():
            return among
        found = np.array(self._trees.get_nns_by_vector(vector.tolist(), 4 * count, VISITS), np.intp)
        found = found[found < len(among)]
        narrowed = among.copy()
        narrowed[: self._covered] = False
        narrowed[found] = among[found]
        return narrowed

    def is_due(self, size: int) -> bool:
        return size >= max(SMALLEST, self._newest() * GROWTH) and find_spec("annoy") is not None

    def build(self, ids: Ids, vectors: Floats) -> None:
        trees = self._new()
        for passage, vector in zip(ids.tolist(), vectors, strict=True):
            trees.add_item(passage, vector.tolist())
        trees.build(TREES, 1)
        older = list(self._directory.glob(f"{self._prefix}*"))
        unfinished = self._directory / f"unfinished-{os.getpid()}.vectors"
        trees.save(str(unfinished))
        trees.unload()
        for path in older:
            with suppress(OSError):
                path.unlink()
        unfinished.replace(self._path(int(ids[-1]) + 1))

    def _load(self) -> bool:
        newest = self._newest()
        if newest > self._covered:
            # The scan serves if the extra was removed, or the file was replaced just now.
            with suppress(ImportError, OSError):
                trees = self._new()
                trees.load(str(self._path(newest)))
                self._trees, self._covered = trees, newest
        return self._trees is not None

    def _new(self) -> Any:
        from annoy import AnnoyIndex

        return AnnoyIndex(self._dimensions, "angular")

    def _newest(self) -> int:
        names = (path.stem.removeprefix(self._prefix) for path in self._directory.glob(f"{self._prefix}*"))
        return max(map(int, names), default=0)

    def _path(self, covered: int) -> Path:
        return self._directory / f"{self._prefix}{covered}.vectors"
