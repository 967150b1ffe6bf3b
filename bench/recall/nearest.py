"""How much of the exact ten nearest vectors each index finds, in the largest store."""

import time
from importlib.util import find_spec
from statistics import fmean, median
from unittest.mock import patch

import numpy as np

from bench.recall import locomo
from bench.recall.client import ms_since, scratch
from bench.recall.stores import filled, opened
from gitmem.core.indexing import current_index
from gitmem.memories import current
from gitmem.search import encoder, forest
from gitmem.search.model import fetch_model
from gitmem.search.ranking import CANDIDATES
from gitmem.search.storage import Storage
from gitmem.search.vectors import best


async def against_exact(options):
    home, size = await filled("gitmem", max(options.sizes), options)
    model = encoder.load(fetch_model())
    queries = [model.embed(query).sentence for query in locomo.queries(locomo.read(options.locomo), 200)]
    with scratch("gitmem", options, copy_of=home) as product, opened(product) as memories:
        with current(memories) as ws:
            storage = Storage(current_index(ws).directory, ws.index.model)
        with storage.reading():
            every = storage.catalog.embedded()
        vectors, ids = storage.vectors(model), np.flatnonzero(every)
        few = every & (np.random.default_rng(0).random(len(every)) < 0.02)
        with patch.object(forest, "SMALLEST", np.inf):
            yield {"index": "1-bit scan", "memories": size} | _measure(vectors, queries, every)
            yield {"index": "1-bit scan, 2% pass a filter", "memories": size} | _measure(
                vectors, queries, few
            )
        if find_spec("annoy"):
            vectors.forest.build(ids, vectors.read(ids))
            with patch.object(forest, "SMALLEST", 0):
                yield {"index": "annoy", "memories": size} | _measure(vectors, queries, every)
                yield {"index": "annoy, 2% pass a filter", "memories": size} | _measure(vectors, queries, few)


def _measure(vectors, queries, among):
    ids = np.flatnonzero(among)
    matrix, shares, times = vectors.read(ids), [], []
    for query in queries:
        start = time.perf_counter()
        found = vectors.nearest(query, among, CANDIDATES)
        times.append(ms_since(start))
        shares.append(np.isin(best(matrix @ query, ids, 10), found).mean())
    return {"recall@10": f"{fmean(shares):.4f}", "p50 ms": median(times)}
