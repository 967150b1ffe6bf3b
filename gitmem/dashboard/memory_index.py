"""The whole store, sorted and counted once, so that a page costs the same at any size."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from gitmem.core.memory import Memory
from gitmem.core.recall import best_numbers
from gitmem.core.scopes import SCOPES
from gitmem.freshness.verdicts import FRESHNESS
from gitmem.memories import Memories, current
from gitmem.store.cache import queries
from gitmem.util import limits

FACETS = ("freshness", "kind", "tag", "scope", "author", "state")
_SHORTEST_PART = 3  # letters. Fewer are part of nearly every memory, so they must be a whole word.


class Branch(NamedTuple):
    """A file or folder that memories link to."""

    name: str
    path: str
    memories: int
    is_folder: bool
    children: list["Branch"]  # only on the way to the chosen path


class Found(NamedTuple):
    memories: list[Memory]  # the part that was asked for
    total: int
    facets: dict[str, list[tuple[str, int]]]  # what each value would leave, given the other filters
    tree: list[Branch]
    notice: str | None


class MemoryIndex:
    """A set of memories is an integer with one bit for each, so that filters and counts are one `&`."""

    def __init__(self, memories: list[Memory]) -> None:
        self.memories = memories
        self._bits: dict[tuple[str, str], int] = {}

    @cached_property
    def active(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.state == "active"]

    @cached_property
    def version(self) -> int:
        return hash(tuple(memory.etag for memory in self.memories))

    @cached_property
    def freshness(self) -> dict[str, int]:
        return dict(self.counts("freshness", self.having("state", "active")))

    def having(self, field: str, value: str) -> int:
        if value not in self._places[field]:
            return 0
        if (field, value) not in self._bits:
            self._bits[field, value] = self.bits(self._places[field][value])
        return self._bits[field, value]

    def bits(self, places: Iterable[int]) -> int:
        digits = bytearray(b"0" * (len(self.memories) + 1))
        for place in places:
            digits[~place] = ord("1")
        return int(digits, 2)

    def counts(self, field: str, among: int) -> list[tuple[str, int]]:
        counted = [(value, (self.having(field, value) & among).bit_count()) for value in self._places[field]]
        order = {"freshness": FRESHNESS, "scope": SCOPES}.get(field)
        counted.sort(key=lambda pair: (order.index(pair[0]) if order else -pair[1], pair[0]))
        return [pair for pair in counted if pair[1]]

    def tree(self, among: int, chosen: str, folder: str = "") -> list[Branch]:
        branches = []
        for top in self._folders.get(folder, ()):
            count = (self.having("file", top) & among).bit_count()
            if count:
                path = self._past_lone_folders(top)
                children = self.tree(among, chosen, path) if f"{chosen}/".startswith(f"{top}/") else []
                name = path.removeprefix(folder).lstrip("/")
                branches.append(Branch(name, path, count, path in self._folders, children))
        return sorted(branches, key=lambda branch: (not branch.is_folder, branch.name))

    def _past_lone_folders(self, path: str) -> str:
        """A folder that holds nothing but another shares its row, as in `src/app`."""
        inner = self._folders.get(path, [])
        return self._past_lone_folders(inner[0]) if len(inner) == 1 and inner[0] in self._folders else path

    def containing(self, words: Sequence[str]) -> list[int]:
        """Finds what is half typed, which neither stems nor vectors do."""
        texts = self._texts
        places: Iterable[int] = range(len(texts))
        for word in words:
            pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
            is_part = len(word) >= _SHORTEST_PART
            places = [p for p in places if word in texts[p] and (is_part or pattern.search(texts[p]))]
        return list(places)

    @cached_property
    def place_of(self) -> dict[str, int]:
        return {memory.id: place for place, memory in enumerate(self.memories)}

    @cached_property
    def _texts(self) -> list[str]:
        return [" ".join((m.id, m.text, *m.tags, *map(str, m.links))).casefold() for m in self.memories]

    @cached_property
    def _places(self) -> dict[str, dict[str, list[int]]]:
        places: dict[str, dict[str, list[int]]] = {field: {} for field in (*FACETS, "file")}
        for field in ("freshness", "kind", "scope", "author", "state"):
            for place, memory in enumerate(self.memories):
                places[field].setdefault(getattr(memory, field), []).append(place)
        for place, memory in enumerate(self.memories):
            for tag in memory.tags:
                places["tag"].setdefault(tag, []).append(place)
            for path in memory.paths_now:
                while path:
                    places["file"].setdefault(path, []).append(place)
                    path = path.rpartition("/")[0]
        return places

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: dict[str, list[str]] = {}
        for path in self._places["file"]:
            folders.setdefault(path.rpartition("/")[0], []).append(path)
        return folders


def browse(
    memories: Memories, index: MemoryIndex, query: str, filters: Mapping[str, str], part: slice
) -> Found:
    """Newest first, or best first with a query. `filters` has values for `FACETS` and for `file`."""
    chosen = {field: index.having(field, value) for field, value in {"state": "active", **filters}.items()}
    ranked, notice = _search(memories, index, query) if query else (None, None)
    matching = (1 << len(index.memories)) - 1 if ranked is None else index.bits(ranked)

    def among(but: str = "") -> int:
        bits = matching
        for field, allowed in chosen.items():
            bits &= allowed if field != but else bits
        return bits

    passing = f"{among():0{len(index.memories)}b}"[::-1]
    if ranked is None:
        places = (found.start() for found in re.finditer("1", passing))
    else:
        places = (place for place in ranked if passing[place] == "1")
    return Found(
        [index.memories[place] for place in islice(places, part.start, part.stop)],
        among().bit_count(),
        {field: index.counts(field, among(but=field)) for field in FACETS},
        index.tree(among(but="file"), filters.get("file", "")),
        notice,
    )


def _search(memories: Memories, index: MemoryIndex, query: str) -> tuple[list[int], str | None]:
    """Those that hold the very words come first. The filters come after, so it takes all that recall can give."""
    with current(memories) as ws:
        numbers, notice = best_numbers(ws, query, limits.RESULTS), ws.index.notice
        ids = queries.ids_by_number(ws.cache)
    by_meaning = [index.place_of[ids[n]] for n in numbers if ids.get(n) in index.place_of]
    literal = index.containing(query.casefold().split())
    both = set(by_meaning).intersection(literal)
    ranked = dict.fromkeys([*(place for place in by_meaning if place in both), *literal, *by_meaning])
    if len(numbers) == limits.RESULTS:
        return list(ranked), f"Of the matches by meaning, only the best {limits.RESULTS:,} are included."
    return list(ranked), notice
