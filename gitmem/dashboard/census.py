"""The whole store, sorted and counted once, so that a page costs the same at any size."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.cache import queries
from gitmem.core.all_memories import all_memories
from gitmem.core.memory import KINDS as KINDS
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES as SCOPES
from gitmem.core.workspace import Workspace
from gitmem.freshness.verdicts import FRESHNESS as FRESHNESS
from gitmem.git import remotes
from gitmem.git.repository import Head
from gitmem.memories import Memories, current

FACETS = ("freshness", "kind", "tag", "scope", "author", "state")
_BY_MEANING = 30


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


class Census:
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
    def waiting(self) -> dict[str, list[Memory]]:
        """What needs a decision, by reason. A memory waits for one reason at a time."""
        queues: dict[str, list[Memory]] = {"proposed": [], "stale": [], "touched": [], "unapproved": []}
        for memory in self.active:
            if memory.conflicts or memory.freshness == "elsewhere":
                continue
            if memory.proposed:
                queues["proposed"].append(memory)
            elif memory.freshness in queues:
                queues[memory.freshness].append(memory)
            elif not memory.trusted:
                queues["unapproved"].append(memory)
        return queues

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
        for path in self._folders.get(folder, ()):
            if count := (self.having("file", path) & among).bit_count():
                opened = f"{chosen}/".startswith(f"{path}/")
                while len(inner := self._folders.get(path, [])) == 1 and inner[0] in self._folders:
                    path = inner[0]
                name, children = (
                    path.removeprefix(folder).lstrip("/"),
                    self.tree(among, chosen, path) if opened else [],
                )
                branches.append(Branch(name, path, count, path in self._folders, children))
        return sorted(branches, key=lambda branch: (not branch.is_folder, branch.name))

    def containing(self, words: Sequence[str]) -> list[int]:
        """Finds what is half typed, which neither stems nor vectors do."""
        texts = self._texts
        places: Iterable[int] = range(len(texts))
        for word in words:
            places = [place for place in places if word in texts[place]]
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


class Glance(NamedTuple):
    """What the frame of every page needs."""

    census: Census
    head: Head
    default_scope: str
    collections: set[str]  # those in use
    version: str  # differs whenever a memory or its verdict does
    page_version: str  # also when their use does, or the remote


def glance(memories: Memories) -> Glance:
    with current(memories) as ws:
        counted, head = census(ws), ws.repo.head()
        collections = {name for name in ("archive", "lab") if queries.last_number(ws.cache, name)}
        version = hash((counted.version, ws.cache.generation, ws.cache.change, head))
        remote = remotes.chosen(ws.repo)
        local = ws.local.version()
        page_version = hash((version, local, remote, remote and ws.repo.resolve(remote.tracking)))
        return Glance(counted, head, ws.scopes.default(), collections, str(version), str(page_version))


_CENSUSES: WeakKeyDictionary[Workspace, Census] = WeakKeyDictionary()


def census(ws: Workspace) -> Census:
    memories = all_memories(ws)
    if ws not in _CENSUSES or _CENSUSES[ws].memories is not memories:
        _CENSUSES[ws] = Census(memories)
    return _CENSUSES[ws]


def browse(memories: Memories, counted: Census, query: str, filters: Mapping[str, str], part: slice) -> Found:
    """Newest first, or best first with a query. `filters` has values for `FACETS` and for `file`."""
    chosen = {field: counted.having(field, value) for field, value in {"state": "active", **filters}.items()}
    ranked, notice = _search(memories, counted, query) if query else (None, None)
    matching = (1 << len(counted.memories)) - 1 if ranked is None else counted.bits(ranked)

    def among(but: str = "") -> int:
        bits = matching
        for field, allowed in chosen.items():
            bits &= allowed if field != but else bits
        return bits

    passing = f"{among():0{len(counted.memories)}b}"[::-1]
    if ranked is None:
        places = (found.start() for found in re.finditer("1", passing))
    else:
        places = (place for place in ranked if passing[place] == "1")
    return Found(
        [counted.memories[place] for place in islice(places, part.start, part.stop)],
        among().bit_count(),
        {field: counted.counts(field, among(but=field)) for field in FACETS},
        counted.tree(among(but="file"), filters.get("file", "")),
        notice,
    )


def _search(memories: Memories, counted: Census, query: str) -> tuple[list[int], str | None]:
    """Those that hold the very words come first."""
    recalled = memories.recall(query, limit=_BY_MEANING, all=True)
    by_meaning = [counted.place_of[m.id] for m in recalled.memories if m.id in counted.place_of]
    literal = counted.containing(query.casefold().split())
    both = set(by_meaning).intersection(literal)
    return list(
        dict.fromkeys([*(p for p in by_meaning if p in both), *literal, *by_meaning])
    ), recalled.notice
