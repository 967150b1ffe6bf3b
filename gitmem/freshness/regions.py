"""Where each region of a link is in one version of a file, and what became of it."""

from collections.abc import Callable
from typing import NamedTuple

from gitmem.evidence.anchor import parse_anchor
from gitmem.evidence.verdict import SEVERITY, Finding
from gitmem.freshness.snapshots import Snapshots
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.git.repository import Repository
from gitmem.store.links import Link

Reader = Callable[[str, str], bytes | None]  # from a path and its blob
_NEARLY_ALL = 0.9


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
    return finding.change == "gone" or (finding.change == "evidence" and finding.damage >= _NEARLY_ALL)


class RegionJudge:
    """Judges a link against one version of one file, once: the findings are kept under the blob's id."""

    def __init__(self, repo: Repository, cache: VerdictCache) -> None:
        self.repo, self.cache = repo, cache
        self._last_read: tuple[tuple[str, str], bytes] | None = None

    def places(self, link: Link, path: str, blob: str | None, read: Reader) -> list[Place]:
        """One for each region of the link's anchor, or a single one if it has no usable anchor."""
        findings = self._compare(link, path, blob, read) if blob and blob != link.blob else None
        if findings:
            return [Place(path, blob, finding) for finding in findings]
        anchor = parse_anchor(link.anchor)
        spans = [(r.label, r.lines) for r in anchor.regions] if anchor else [(link.symbol or "", link.lines)]
        if blob == link.blob:
            return [Place(path, blob, Finding("fresh", "none", name, name, lines)) for name, lines in spans]
        if blob is None:
            return [Place(path, None, Finding("stale", "gone", name, damage=1)) for name, _ in spans]
        self.cache.gaps += 1
        return [Place(path, blob, Finding("stale", "file", name), unread=True) for name, _ in spans]

    def _compare(self, link: Link, path: str, blob: str, read: Reader) -> list[Finding] | None:
        """None if the file cannot be read."""
        key = findings_key(link, path, blob)
        rows = self.cache.get(key)
        if rows:
            # JSON has no tuples.
            return [Finding._make(tuple(v) if isinstance(v, list) else v for v in row) for row in rows]
        from gitmem.evidence.judging import correct_by_cells, judge
        from gitmem.evidence.notebooks import is_notebook

        anchor = parse_anchor(link.anchor)
        is_old_notebook = is_notebook(path) and not (anchor and anchor.notebook)
        content = self._content(path, blob, read) if anchor or is_old_notebook else b""
        if content is None:
            return None
        findings = judge(anchor, path, content) if anchor else [Finding("stale", "file", damage=1)]
        then = Snapshots(self.repo).read(link.path, link.blob) if is_old_notebook else None
        if then:
            findings = correct_by_cells(findings, anchor, then, content)
        self.cache.put(key, findings)
        return findings

    def _content(self, path: str, blob: str, read: Reader) -> bytes | None:
        """Links are judged file by file, so the next one most likely needs the same."""
        if self._last_read is None or self._last_read[0] != (path, blob):
            content = read(path, blob)
            if content is None:
                return None
            self._last_read = ((path, blob), content)
        return self._last_read[1]


def findings_key(link: Link, path: str, blob: str) -> str:
    return key_of("findings", link.anchor, link.blob, path, blob)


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
