"""Builds each store of a given size once. An interrupted build goes on where it stopped."""

import os
import shutil
import time
from contextlib import contextmanager
from unittest.mock import patch

import gitmem
from bench.recall import embeddings, locomo
from bench.recall.client import connected
from bench.recall.products import PRODUCTS
from gitmem.core.indexing import current_index
from gitmem.memories import current

BATCH, SESSION = 5000, 50


@contextmanager
def opened(product):
    """gitmem's Python API on a benchmark's store, shielded from the user's own."""
    with (
        patch.dict(os.environ, product.environment(), clear=True),
        gitmem.Memories.open(product.repo, record_use=False) as memories,
    ):
        yield memories


def _copy_gitmem_store(baseline, home):
    """Both versions search the same memories, each with an index of its own."""
    shutil.rmtree(baseline.home)
    shutil.copytree(home, baseline.home, symlinks=True)
    baseline.run(baseline.program(), "reindex")


async def filled(name, size, options):
    """The home of a store with `size` memories, or with as many as a peer took in its time; and how many."""
    product = PRODUCTS[name](options.peers, options.stores / f"{name}-{size}")
    sources = locomo.texts(locomo.read(options.locomo), size)
    texts = list(sources)
    progress = product.home / "progress"
    saved, seconds = map(int, progress.read_text().split()) if progress.exists() else (0, 0)
    if name == "baseline":
        if not saved:
            _copy_gitmem_store(product, (await filled("gitmem", size, options))[0])
        return product.home, size
    if name == "gitmem":
        with (
            embeddings.kept_in(options.stores / "embeddings.sqlite", sources),
            opened(product) as memories,
        ):
            for start in range(saved, size, BATCH):
                numbered = enumerate(texts[start : start + BATCH], start)
                memories.remember_batch(
                    gitmem.Draft(text, session=f"s{n // SESSION}") for n, text in numbered
                )
                progress.write_text(f"{min(size, start + BATCH)} 0")
            # A newer gitmem may have to rebuild its cache.
            with current(memories) as ws:
                current_index(ws).fill()
        return product.home, size
    if saved < size and seconds < options.patience:
        try:
            async with connected(product) as client:
                began = time.monotonic() - seconds
                while saved < size and time.monotonic() - began < options.patience:
                    await client.remember(texts[saved])
                    saved += 1
                    progress.write_text(f"{saved} {time.monotonic() - began + 0.5:.0f}")
        finally:
            product.stop()
    return product.home, saved
