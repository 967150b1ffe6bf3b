"""One process's open view of an index folder."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gitmem.search import index_file
from gitmem.search.catalog import Catalog, Ids
from gitmem.search.encoder import Embedding, Encoder
from gitmem.search.vectors import Vectors, pack_signs


class Outdated(Exception):
    """The vectors are another model's, or another process has started the index again."""


class Storage:
    def __init__(self, directory: Path, model: str) -> None:
        self.directory = directory
        self.db = index_file.connect(directory, model)
        self.generation: str = self.db.execute("SELECT generation FROM state").fetchone()[0]
        self.catalog = Catalog()
        self._inode = (directory / index_file.FILE).stat().st_ino
        self._vectors: Vectors | None = None

    def is_current(self) -> bool:
        path = self.directory / index_file.FILE
        if not path.exists() or path.stat().st_ino != self._inode:
            return False
        return bool(self.db.execute("SELECT generation FROM state").fetchone()[0] == self.generation)

    @property
    def position(self) -> int:
        return int(self.db.execute("SELECT position FROM state").fetchone()[0])

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One read transaction, with the catalog level with it."""
        self.db.execute("BEGIN")
        with self.db:
            self.catalog.catch_up(self.db, self.db.execute("SELECT change FROM state").fetchone()[0])
            yield

    def vectors(self, model: Encoder) -> Vectors:
        if self._vectors is None:
            (weights,) = self.db.execute("SELECT weights FROM state").fetchone()
            if weights not in (None, model.weights):
                raise Outdated
            self._vectors = Vectors(self.directory, self.generation, model.dimensions)
        return self._vectors

    def unembedded_texts(self, ids: Ids) -> dict[int, str]:
        rows = self.db.execute(
            """SELECT id, text, start, end FROM passages JOIN documents USING (number)
               WHERE id IN (SELECT value FROM json_each(?)) AND NOT embedded AND grp != ''""",
            (json.dumps(ids.tolist()),),
        )
        return {passage: text[start:end] for passage, text, start, end in rows}

    def add_embeddings(self, model: Encoder, embeddings: Mapping[int, Embedding]) -> None:
        """Call it inside a write transaction."""
        self.vectors(model).write({passage: found.sentence for passage, found in embeddings.items()})
        self.db.execute("UPDATE state SET weights = ?", (model.weights,))
        change = index_file.next_change(self.db)
        for passage, (_, tokens, places) in embeddings.items():
            row = (passage, pack_signs(tokens).tobytes(), np.array(places, "<u2").tobytes())
            self.db.execute("REPLACE INTO tokens VALUES (?, ?, ?)", row)
            self.db.execute("UPDATE passages SET embedded = 1, change = ? WHERE id = ?", (change, passage))
