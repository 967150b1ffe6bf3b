"""Where each region of a link is in one version of a file, and what became of it."""

from collections import Counter
from collections.abc import Callable, Sequence
from time import process_time
from typing import NamedTuple

from gitmem.evidence.anchor import Anchor, parse_anchor, without_fingerprints
from gitmem.evidence.notebooks import is_notebook
from gitmem.evidence.verdict import SEVERITY, Finding
from gitmem.freshness.checkouts import Checkout
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.freshness.workers import for_each_file
from gitmem.git.repository import Repository
from gitmem.store.links import Link
from gitmem.util.progress import Progress

Reader = Callable[[str, str], bytes | None]  # from a path and its blob
_NEARLY_ALL = 0.9
_CROWDED = 50  # links to one file


class Place(NamedTuple):
    """Where one region of a link is in a checkout, and what became of it."""

    path: str
    blob: str | None
    finding: Finding
    unread: bool = False  # This clone cannot read the code, so the finding says nothing.


def worst(places: list[Place]) -> int:
    """The index of the region that fares worst."""
    ranks = [(SEVERITY[p.finding.state], not p.unread, p.finding.change != "none") for p in places]
    return ranks.index(max(ranks))


def holds(places: list[Place]) -> bool:
    return all(place.finding.state != "stale" for place in places)


def is_missing(place: Place) -> bool:
    """Whether so little is left that the evidence may have gone somewhere else."""
    finding = place.finding
    return finding.change == "gone" or (finding.change == "evidence" and finding.changed_share >= _NEARLY_ALL)


class RegionJudge:
    """Judges a link against one version of one file, once: the findings are kept under the blob's id."""

    def __init__(self, repo: Repository, cache: VerdictCache, until: float = float("inf")) -> None:
        self.repo, self.cache, self._until = repo, cache, until
        self._last_read: tuple[tuple[str, str], bytes] | None = None

    def is_late(self) -> bool:
        """Whether the CPU time for other files and earlier versions is used up. That counts as a gap."""
        late = process_time() > self._until
        self.cache.gaps += late
        return late

    def at_home(
        self, links: Sequence[Link], checkout: Checkout, progress: Progress | None
    ) -> list[list[Place]]:
        """The places of many links in their own files."""
        groups = _alike_in_crowded_files(links)
        shared = self._each_at_home([stand_in for stand_in, _ in groups], checkout, progress)
        found: dict[int, list[Place]] = {}
        for (_, positions), places in zip(groups, shared, strict=True):
            if all(map(_has_same_digest, places)):
                found |= dict.fromkeys(positions, places)
        rest = [at for at in range(len(links)) if at not in found]
        found.update(
            zip(rest, self._each_at_home([links[at] for at in rest], checkout, progress), strict=True)
        )
        return [found[at] for at in range(len(links))]

    def _each_at_home(
        self, links: Sequence[Link], checkout: Checkout, progress: Progress | None
    ) -> list[list[Place]]:
        """Each file is parsed once, and a backlog on several cores."""
        blobs = checkout.blobs({link.path for link in links})
        keys = [_key(k, k.path, blobs[k.path]) if _is_usual(k, blobs[k.path]) else "" for k in links]
        self.cache.load(keys)
        unknown: dict[str, list[tuple[str, object]]] = {}
        for link, key in zip(links, keys, strict=True):
            if key and self.cache.get(key) is None:
                unknown.setdefault(link.path, []).append((key, link.anchor))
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

    def places(self, link: Link, path: str, blob: str | None, read: Reader) -> list[Place]:
        """One for each region of the link's anchor, or a single one if it has no usable anchor."""
        if blob and blob != link.blob:
            key = _key(link, path, blob)
            if self.cache.get(key) is None:
                self._compare(key, link, path, blob, read)
            places = self._known(key, path, blob)
            if places:
                return places
        anchor = parse_anchor(link.anchor)
        spans = [(r.label, r.lines) for r in anchor.regions] if anchor else [(link.symbol or "", link.lines)]
        if blob == link.blob:
            return [Place(path, blob, Finding("fresh", "none", name, name, lines)) for name, lines in spans]
        if blob is None:
            return [Place(path, None, Finding("stale", "gone", name, changed_share=1)) for name, _ in spans]
        self.cache.gaps += 1
        return [Place(path, blob, Finding("stale", "file", name), unread=True) for name, _ in spans]

    def _known(self, key: str, path: str, blob: str | None) -> list[Place]:
        places = []
        for state, change, symbol, symbol_now, lines, share in self.cache.get(key) or ():
            span = lines and (lines[0], lines[1])  # JSON has no tuples.
            places.append(Place(path, blob, Finding(state, change, symbol, symbol_now, span, share)))
        return places

    def _compare(self, key: str, link: Link, path: str, blob: str, read: Reader) -> None:
        """Put the findings in the cache, unless the file cannot be read."""
        anchor = parse_anchor(link.anchor)
        content = self._content(path, blob, read) if anchor or link.is_encrypted else b""
        if content is not None:
            self.cache.put(key, _findings(anchor, path, content))

    def _content(self, path: str, blob: str, read: Reader) -> bytes | None:
        """Links are judged file by file, so the next one most likely needs the same."""
        if self._last_read is None or self._last_read[0] != (path, blob):
            content = read(path, blob)
            if content is None:
                return None
            self._last_read = ((path, blob), content)
        return self._last_read[1]


def _alike_in_crowded_files(links: Sequence[Link]) -> list[tuple[Link, list[int]]]:
    """The many links to one file share a few regions. For each group: a stand-in, and the links' positions."""
    counts = Counter(link.path for link in links)
    groups: dict[str, tuple[Link, list[int]]] = {}
    for at, link in enumerate(links):
        is_crowded = counts[link.path] >= _CROWDED and not is_notebook(link.path)
        bare = without_fingerprints(link.anchor) if is_crowded else None
        if bare:
            stand_in = Link(link.path, link.blob, anchor=bare)
            groups.setdefault(repr(stand_in), (stand_in, []))[1].append(at)
    return list(groups.values())


def _has_same_digest(place: Place) -> bool:
    """For a stand-in. Then the finding owes nothing to fingerprints, so it is that of the whole group."""
    finding = place.finding
    return finding.state != "stale" and not finding.changed_share and finding.symbol_now == finding.symbol


def _is_usual(link: Link, blob: str | None) -> bool:
    """Whether the file changed, and its content and the anchor are all that the findings depend on."""
    return blob not in (None, link.blob) and link.anchor is not None and not is_notebook(link.path)


def _key(link: Link, path: str, blob: str | None) -> str:
    return key_of("findings", link.anchor, link.blob, path, blob)


def _compare_all(path: str, content: bytes, anchors: list[tuple[str, object]]) -> dict[str, list[Finding]]:
    return {key: _findings(parse_anchor(stored), path, content) for key, stored in anchors}


def _findings(anchor: Anchor | None, path: str, content: bytes) -> list[Finding]:
    from gitmem.evidence.judging import judge

    return judge(anchor, path, content) if anchor else [Finding("stale", "file", changed_share=1)]


def links_now(link: Link, places: list[Place]) -> list[Link]:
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
