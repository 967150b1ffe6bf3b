"""Where each region of a link is in one version of a file, and what became of it."""

import functools
from collections.abc import Callable, Sequence
from time import process_time
from typing import Any, NamedTuple

from gitmem.evidence.anchor import SEVERITY, Anchor, Finding, parse_anchor, without_fingerprints
from gitmem.freshness.checkouts import Checkout
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.freshness.workers import for_each_file
from gitmem.git.partial import promisor
from gitmem.git.repository import Repository
from gitmem.store.links import Link
from gitmem.util import limits
from gitmem.util.progress import Progress

Reader = Callable[[str, str], bytes | None]  # from a path and its blob
# A key, a stored anchor, and the file as it was linked.
_Asked = tuple[str, dict[str, Any] | None, bytes | None]
_NEARLY_ALL = 0.9


class Location(NamedTuple):
    """Where one region of a link is in a checkout, and what became of it."""

    path: str
    blob: str | None
    finding: Finding
    unread: bool = False  # This clone cannot read the code, so the finding says nothing.


def worst(places: list[Location]) -> int:
    """The index of the region that fares worst."""
    ranks = [(SEVERITY[p.finding.state], not p.unread, p.finding.change != "none") for p in places]
    return ranks.index(max(ranks))


def holds(places: list[Location]) -> bool:
    return all(place.finding.state != "stale" for place in places)


def is_missing(place: Location) -> bool:
    """Whether so little is left that the evidence may have gone somewhere else."""
    finding = place.finding
    return finding.change == "gone" or (finding.change == "evidence" and finding.changed_share >= _NEARLY_ALL)


class RegionJudge:
    """Judges a link against one version of one file, once: the findings are kept under the blob's id."""

    def __init__(self, repo: Repository, cache: VerdictCache, until: float = float("inf")) -> None:
        self.repo, self.cache, self._until = repo, cache, until
        # Links are judged file by file, so the next one most likely needs the same.
        self._content = functools.lru_cache(maxsize=1)(lambda read, path, blob: read(path, blob))

    def is_late(self) -> bool:
        """Whether the CPU time for other files and earlier versions is used up. That counts as a gap."""
        late = process_time() > self._until
        self.cache.gaps += late
        return late

    def at_home(
        self, links: Sequence[Link], checkout: Checkout, progress: Progress | None
    ) -> list[list[Location]]:
        """The places of many links in their own files. Each is parsed once, and a backlog on several cores."""
        blobs = checkout.blobs({link.path for link in links})
        keys = [
            _key(k, k.path, blobs[k.path]) if k.anchor and blobs[k.path] not in (None, k.blob) else ""
            for k in links
        ]
        self.cache.load(keys)
        unknown: dict[str, list[_Asked]] = {}
        linked = functools.cache(self.as_linked)
        for link, key in zip(links, keys, strict=True):
            if key and self.cache.get(key) is None:
                unknown.setdefault(link.path, []).append((key, link.anchor, linked(link.blob)))
        contents = {path: checkout.read(path, blobs[path] or "") for path in unknown}
        jobs = [(path, content, unknown[path]) for path, content in contents.items() if content is not None]
        try:
            for _, found in for_each_file(_compare_all, jobs, "Checking memories", progress):
                for key, findings in found.items():
                    self.cache.put(key, findings)
        finally:
            self.cache.flush()  # A hook that gives up leaves less for the next command.
        return [
            self._known(key, link.path, blobs[link.path])
            or self.places(link, link.path, blobs[link.path], checkout.read)
            for link, key in zip(links, keys, strict=True)
        ]

    def as_linked(self, blob: str) -> bytes | None:
        """The linked file, if it is at hand as text: a partial clone would fetch it, and a filter may hide it."""
        content = None if self._is_partial else self.repo.read_object(blob, limits.LINKED_FILE_BYTES)
        return None if content is None or b"\0" in content else content

    @functools.cached_property
    def _is_partial(self) -> bool:
        return promisor(self.repo) is not None

    def places(self, link: Link, path: str, blob: str | None, read: Reader) -> list[Location]:
        """One for each region of the link's anchor, or a single one if it has no usable anchor."""
        if blob and blob != link.blob:
            key = _key(link, path, blob)
            if self.cache.get(key) is None:
                anchor = parse_anchor(link.anchor)
                content = self._content(read, path, blob) if anchor or link.is_encrypted else b""
                if content is not None:
                    self.cache.put(key, _findings(anchor, path, content))
            places = self._known(key, path, blob)
            if places:
                return places
        anchor = parse_anchor(link.anchor)
        spans = [(r.label, r.lines) for r in anchor.regions] if anchor else [(link.symbol or "", link.lines)]
        if blob == link.blob:
            return [
                Location(path, blob, Finding("fresh", "none", name, name, lines)) for name, lines in spans
            ]
        if blob is None:
            return [
                Location(path, None, Finding("stale", "gone", name, changed_share=1)) for name, _ in spans
            ]
        self.cache.gaps += 1
        return [Location(path, blob, Finding("stale", "file", name), unread=True) for name, _ in spans]

    def _known(self, key: str, path: str, blob: str | None) -> list[Location]:
        places = []
        for state, change, symbol, symbol_now, lines, share in self.cache.get(key) or ():
            span = lines and (lines[0], lines[1])  # JSON has no tuples.
            places.append(Location(path, blob, Finding(state, change, symbol, symbol_now, span, share)))
        return places


def _key(link: Link, path: str, blob: str | None) -> str:
    return key_of("findings", link.anchor, link.blob, path, blob)


def _compare_all(path: str, content: bytes, asked: list[_Asked]) -> dict[str, list[Finding]]:
    found = _by_changed_parts(path, content, asked)
    return {key: found.get(key) or _findings(parse_anchor(stored), path, content) for key, stored, _ in asked}


def _by_changed_parts(path: str, content: bytes, asked: list[_Asked]) -> dict[str, list[Finding] | None]:
    """Empty if one of the links needs the whole file's outline anyway, or if that is less to read."""
    from gitmem.evidence.changed_part import ChangedPart
    from gitmem.evidence.reading import is_text, read_top_level

    earlier = {then for _, _, then in asked}
    statements = read_top_level(path, content) if all(then and is_text(then) for then in earlier) else []
    parts = {then: ChangedPart(path, then, content, statements) for then in earlier if then and statements}
    if not parts or sum(part.size for part in parts.values()) > len(content):
        return {}
    anchors = []
    for key, stored, then in asked:
        anchor, part = parse_anchor(without_fingerprints(stored)), parts[then or b""]
        if anchor is None or not all(map(part.misses, anchor.regions)):
            return {}
        anchors.append((key, anchor, part))
    return {key: part.findings(anchor) for key, anchor, part in anchors}


def _findings(anchor: Anchor | None, path: str, content: bytes) -> list[Finding]:
    from gitmem.evidence.judging import judge

    return judge(anchor, path, content) if anchor else [Finding("stale", "file", changed_share=1)]


def links_now(link: Link, places: list[Location]) -> list[Link]:
    """The link as one would write it now, for each file that holds its code. Empty if nothing has moved."""
    if places[0].blob in (None, link.blob) and all(place.path == link.path for place in places):
        return []
    found: dict[str, Link] = {}
    for path, blob, finding, _ in places:
        if blob and path not in found:
            renamed = link.symbol and finding.symbol_now not in ("", finding.symbol)
            symbol = finding.symbol_now if renamed else link.symbol
            found[path] = Link(path, blob, symbol, link.lines and _lines_now(link, finding))
    same = Link(link.path, places[0].blob or "", link.symbol, link.lines)
    return [] if list(found.values()) == [same] else list(found.values())


def _lines_now(link: Link, finding: Finding) -> tuple[int, int] | None:
    """A region spans whole statements, which may be more or less than the lines that were cited."""
    anchor = parse_anchor(link.anchor)
    return link.lines if anchor is None or finding.lines in (None, anchor.regions[0].lines) else finding.lines
