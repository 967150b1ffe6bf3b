"""The search index: a folder that any number of processes read and write."""

import os
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gitmem.search import index_file, lexical, passages, ranking
from gitmem.search.catalog import NUMBER, Ids
from gitmem.search.encoder import Embedding, Encoder, Floats, Supply, unit
from gitmem.search.hits import SearchHit, collect
from gitmem.search.late import non_latin_share, weigh
from gitmem.search.model import DEFAULT_MODEL
from gitmem.search.passages import Searchable
from gitmem.search.ranking import CUTOFF
from gitmem.search.storage import Outdated, Storage
from gitmem.search.terms import terms
from gitmem.search.vectors import best
from gitmem.util.database import is_damage, transaction
from gitmem.util.errors import GitmemError
from gitmem.util.progress import Progress

__all__ = ["CUTOFF", "IndexLostError", "SearchHit", "SearchIndex", "Searchable"]

SMALL_BACKLOG = 256  # A search embeds this many passages before it answers; of more, only one batch.
BATCH = 16
_PARALLEL_BATCH = 128  # Threads wait for each other, and for the write, at the end of each step.
_MOST_THREADS = 4
_Map = Callable[[Callable[[str], Embedding], Iterable[str]], Iterable[Embedding]]


class IndexLostError(GitmemError):
    """The index is empty again, and its position is 0."""

    code = "index-lost"


class SearchIndex:
    """For one thread at a time."""

    def __init__(
        self, directory: Path, model: str | None, progress: Progress | None = None, *, brief: bool = False
    ) -> None:
        """`brief` is for a hook, which searches once: it loads the model quickly, and never downloads it."""
        self.directory = directory
        self.model = model or DEFAULT_MODEL
        self._progress = progress
        self._supply = Supply(self.model, directory, progress, brief=brief)
        self._storage: Storage | None = None
        self._recent: dict[str, Embedding] = {}

    @property
    def position(self) -> int:
        """What `update` was last given; 0 when the index is new, was damaged or had another model."""
        try:
            with self._open() as storage:
                return storage.position
        except IndexLostError:
            return 0

    @property
    def backlog(self) -> int:
        """How many passages the last search lacked vectors for, although there is a model."""
        return len(self._storage.catalog.unembedded()) if self._storage and not self._supply.trouble else 0

    @property
    def notice(self) -> str | None:
        if self._supply.trouble:
            return f"Searched by words only. {self._supply.trouble}"
        if not self.backlog:
            return None
        return (
            f"Still indexing: {self.backlog:,} texts are found by words only. `git mem reindex` finishes it."
        )

    @contextmanager
    def expecting(self, text: str) -> Iterator[None]:
        """Embed a text while the block waits for git and the disk. The block must not search."""
        model = self._supply.loaded
        if not model:
            yield
            return
        texts = [text[start:end] for start, end in passages.split(text)]
        worker = threading.Thread(target=self._embed, args=(model, texts))
        worker.start()
        try:
            yield
        finally:
            worker.join()

    def update(self, documents: Iterable[Searchable], position: int) -> None:
        """Add or change documents. It never loads the model."""
        with self._open() as storage, transaction(storage.db):
            if position < storage.position:
                return
            added = passages.upsert(storage.db, documents, index_file.next_change(storage.db))
            storage.db.execute("UPDATE state SET position = ?", (position,))
            known = {added[text]: embedding for text, embedding in self._recent.items() if text in added}
            if known and self._supply.loaded:
                storage.add_embeddings(self._supply.loaded, known)

    def search(
        self, query: str, *, groups: Collection[str], allowed: Collection[int] | None = None, limit: int
    ) -> list[SearchHit]:
        with self._open() as storage:
            model = self._ready(storage, query)
            with storage.reading():
                among = storage.catalog.select(groups, allowed)
                words, rarity = lexical.match(storage.db, storage.catalog, terms(query))
                if model and among.any():
                    meaning = weigh(query, self._embed(model, [query])[0], rarity)
                    doubt = non_latin_share(query) if model.latin_only else 0
                    vectors = storage.vectors(model)
                    found = ranking.by_words_and_meaning(
                        storage, vectors, words, meaning, among, limit, doubt
                    )
                else:
                    found = ranking.by_words(words, among, limit)
                return collect(storage, found, limit, rarity)

    def similar(self, text: str, *, groups: Collection[str], limit: int) -> list[SearchHit]:
        """The nearest texts by meaning; by words, if there is no model that can read this one."""
        with self._open() as storage:
            model = self._supply.get()
            if model:
                embeddings = self._embed(model, [text[start:end] for start, end in passages.split(text)])
                self._ready(storage, "")
            with storage.reading():
                among = storage.catalog.select(groups) & storage.catalog.texts()
                if not model or (model.latin_only and non_latin_share(text) > ranking.UNREADABLE):
                    words, _ = lexical.match(storage.db, storage.catalog, terms(text))
                    return collect(storage, ranking.by_words(words, among, limit), limit, {})
                vector = unit(np.sum([embedding.sentence for embedding in embeddings], axis=0))
                vectors = storage.vectors(model)
                ids = vectors.nearest(vector, among & storage.catalog.embedded(), 4 * limit)
                cosines = vectors.cosines(vector, ids)
                return collect(
                    storage, ranking.Ranking(ids, {"meaning": cosines.clip(0, 1)}, cosines), limit, {}
                )

    def fill(self) -> None:
        """Embed every passage that has no vectors yet."""
        with self._open() as storage:
            with storage.reading():
                missing = storage.catalog.unembedded()
            model = self._supply.get(insist=True) if len(missing) else None
            if model:
                # Shuffled, so that processes which fill at the same time share the work.
                with _map_for(len(missing)) as (each, step):
                    self._fill(storage, model, np.random.default_rng().permutation(missing), each, step)
                with storage.reading():
                    ids = np.flatnonzero(storage.catalog.embedded())
                vectors = storage.vectors(model)
                if vectors.forest.is_due(len(ids)):
                    vectors.forest.build(ids, vectors.read(ids))

    def sentence_vectors(self, numbers: Collection[int]) -> tuple[Ids, Floats] | None:
        """Those of the numbers that are indexed, ascending, and a unit vector for each; None without a model."""
        self.fill()
        with self._open() as storage, storage.reading():
            model = self._supply.get()
            if not model:
                return None
            among = storage.catalog.select(None, numbers) & storage.catalog.texts()
            ids = np.flatnonzero(among & storage.catalog.embedded())
            ids = ids[np.argsort(storage.catalog.column(NUMBER)[ids], kind="stable")]
            found, starts = np.unique(storage.catalog.column(NUMBER)[ids], return_index=True)
            return found.astype(np.intp), unit(np.add.reduceat(storage.vectors(model).read(ids), starts))

    def close(self) -> None:
        if self._storage:
            self._storage.db.close()
            self._storage = None

    @contextmanager
    def _open(self) -> Iterator[Storage]:
        lost = IndexLostError("The search index had to be started again.", hint="Try once more.")
        try:
            if self._storage and not self._storage.is_current():
                self.close()
                raise lost
            self._storage = self._storage or Storage(self.directory, self.model)
            # On some processors, OpenBLAS reports an invalid value for a small product of valid ones.
            with np.errstate(invalid="ignore"):
                yield self._storage
        except (sqlite3.DatabaseError, EOFError, Outdated) as error:
            if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
                raise
            self.close()
            index_file.discard(self.directory, "*")
            raise lost from error

    def _ready(self, storage: Storage, query: str) -> Encoder | None:
        """The model, once it has embedded what is missing or, if that is a lot, what the query needs most."""
        model = self._supply.get()
        if not model:
            return None
        with storage.reading():
            missing = storage.catalog.unembedded()
            if len(missing) > SMALL_BACKLOG:
                words, _ = lexical.match(storage.db, storage.catalog, terms(query))
                missing = best(words[missing], missing, BATCH) if query else missing[-1:]
        self._fill(storage, model, missing)
        return model

    def _fill(self, storage: Storage, model: Encoder, ids: Ids, each: _Map = map, step: int = BATCH) -> None:
        for start in range(0, len(ids), step):
            texts = storage.unembedded_texts(ids[start : start + step])
            found = each(lambda text: self._recent.get(text) or model.embed(text), texts.values())
            embeddings = dict(zip(texts, found, strict=True))
            with transaction(storage.db):
                if not storage.is_current():
                    raise IndexLostError(
                        "The search index was started again meanwhile.", hint="Try once more."
                    )
                storage.add_embeddings(model, embeddings)
            if self._progress and len(ids) > BATCH:
                self._progress("Indexing", min(start + step, len(ids)), len(ids))

    def _embed(self, model: Encoder, texts: list[str]) -> list[Embedding]:
        """Keeps the last texts' embeddings: a save, or a search with another filter, needs them again."""
        self._recent = {text: self._recent.get(text) or model.embed(text) for text in texts}
        return [self._recent[text] for text in texts]


@contextmanager
def _map_for(passages: int) -> Iterator[tuple[_Map, int]]:
    """A command that someone waits for embeds on several cores. Work in the background leaves them to the user."""
    if passages <= BATCH or threading.current_thread() is not threading.main_thread():
        yield map, BATCH
        return
    # One text at a time in each: in a batch, a quantized model's vectors would depend on the other texts.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as threads:
        yield threads.map, _PARALLEL_BATCH
