"""Judges a link against one version of one file, once: the answer is kept under the blob's id."""

from collections.abc import Callable
from typing import NamedTuple

from gitmem.evidence.anchor import Anchor, parse_anchor
from gitmem.evidence.verdict import SEVERITY, Finding
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.store.links import Link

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


def judge_regions(
    cache: VerdictCache, link: Link, path: str, blob: str | None, read: Callable[[], bytes | None]
) -> list[Place]:
    """One place for each region of the link's anchor, or a single one if it has no usable anchor."""
    anchor = parse_anchor(link.anchor)
    spans = [(r.label, r.lines) for r in anchor.regions] if anchor else [(link.symbol or "", link.lines)]
    if blob == link.blob:
        findings = [Finding("fresh", "none", label, label, lines) for label, lines in spans]
    elif blob is None:
        findings = [Finding("stale", "gone", label, damage=1) for label, _ in spans]
    elif anchor is None:
        findings = [Finding("stale", "file", damage=1)]
    else:
        findings = _compare(cache, key_of("findings", link.anchor, path, blob), anchor, path, read)
    if not findings:
        cache.gaps += 1
        return [Place(path, blob, Finding("stale", "file", label), unread=True) for label, _ in spans]
    return [Place(path, blob, finding) for finding in findings]


def _compare(
    cache: VerdictCache, key: str, anchor: Anchor, path: str, read: Callable[[], bytes | None]
) -> list[Finding]:
    """Empty if the file cannot be read."""
    rows = cache.get(key)
    if rows:
        # JSON has no tuples.
        return [Finding._make(tuple(v) if isinstance(v, list) else v for v in row) for row in rows]
    content = read()
    if content is None:
        return []
    from gitmem.evidence.judging import judge

    findings = judge(anchor, path, content)
    cache.put(key, findings)
    return findings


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
