"""A memory's evidence, ready to draw. Asking git about it is the dearest part of a page, so it is kept."""

from functools import lru_cache
from typing import NamedTuple

from gitmem.dashboard.census import FRESHNESS
from gitmem.dashboard.diffs import Layout, lay_out
from gitmem.dashboard.exhibits import Exhibit, exhibits
from gitmem.memories import Memories


class Panel(NamedTuple):
    exhibit: Exhibit
    layout: Layout


@lru_cache(maxsize=200)
def panels(memories: Memories, id: str, text: str, state: object, most_lines: int) -> list[Panel]:
    """Worst first. `state` stands for the memory and its code."""
    found = sorted(exhibits(memories, id), key=lambda exhibit: -FRESHNESS.index(exhibit.evidence.freshness))
    return [Panel(exhibit, lay_out(exhibit.evidence, text, most_lines)) for exhibit in found]
