"""Judges a link against one version of one file, once: the answer is kept under the blob's id."""

from collections.abc import Callable
from typing import NamedTuple

from gitmem.evidence.anchor import parse_anchor
from gitmem.evidence.verdict import SEVERITY, Finding
from gitmem.freshness.verdict_cache import Memo, key_of
from gitmem.store.links import Link


class Place(NamedTuple):
    """Where one region of a link is in a checkout, and what became of it."""

    path: str
    blob: str | None
    finding: Finding


def worst(places: list[Place]) -> Place:
    return max(places, key=lambda place: (SEVERITY[place.finding.state], place.finding.change != "none"))


def holds(places: list[Place]) -> bool:
    return all(place.finding.state != "stale" for place in places)


def revive(row: list[object]) -> Finding:
    finding = Finding(*row)  # type: ignore[arg-type]
    return finding._replace(lines=finding.lines and (finding.lines[0], finding.lines[1]))


def examine(
    memo: Memo, link: Link, path: str, blob: str | None, read: Callable[[], bytes | None]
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
    elif rows := memo.get(key := key_of("findings", link.anchor, path, blob)):
        findings = [revive(row) for row in rows]
    elif (content := read()) is None:
        findings = [Finding("stale", "file", label, damage=1) for label, _ in spans]
    else:
        from gitmem.evidence.judging import judge

        findings = judge(anchor, path, content)
        memo.put(key, [list(finding) for finding in findings])
    return [Place(path, blob, finding) for finding in findings]
