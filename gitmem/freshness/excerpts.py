"""The evidence of a memory as it was and as it is."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.evidence.anchor import parse_anchor
from gitmem.freshness.findings import Place
from gitmem.freshness.inquiry import Inquiry
from gitmem.freshness.linking import is_ignored
from gitmem.freshness.snapshots import Snapshots
from gitmem.store.events import Event
from gitmem.store.links import Link
from gitmem.text import one_line

_SUMMARY_LINES = 4
_SUMMARY_WIDTH = 100


class Excerpt(NamedTuple):
    path: str
    lines: tuple[int, int]
    text: str


class Evidence(NamedTuple):
    """One region of one link."""

    link: Link
    symbol: str | None
    freshness: str
    reason: str | None
    then: Excerpt | None  # None if it is not text, or this clone never had that version.
    now: Excerpt | None  # None if it is gone, or not text.
    diff: str  # Unified hunks with the files' own line numbers; empty if nothing differs or `then` is None.


def gather(inquiry: Inquiry, link: Link, event: Event) -> list[Evidence]:
    # Anyone can write a link to an ignored file, which may hold secrets; only one made here may show it.
    hidden = link.blob not in Snapshots(inquiry.repo) and is_ignored(inquiry.repo, link.path)
    places, found = inquiry.places(link, event), []
    for index, place in enumerate(places):
        ruling = inquiry.decide(link, event, [place])
        then, now = (None, None) if hidden else _excerpts(inquiry, link, index, place)
        diff = "\n".join(_diff(then, now, context=3)) if then else ""
        found.append(
            Evidence(link, place.finding.symbol or None, ruling.freshness, ruling.reason, then, now, diff)
        )
    return found


def summarise(inquiry: Inquiry, links: Sequence[tuple[Link, Event | None]]) -> list[str]:
    """The few changed lines that have most in common with what changed first, for a notice."""
    for link, event in links:
        for index, place in enumerate(inquiry.places(link, event)):
            if place.finding.state == "stale" and place.blob and not is_ignored(inquiry.repo, place.path):
                then, now = _excerpts(inquiry, link, index, place)
                if then is None and now and place.finding.lines:
                    rows = [f" {line}" for line in now.text.split("\n")]
                    return _shorten(rows if len(rows) <= _SUMMARY_LINES else [])
                rows = [row for row in _diff(then, now, context=0) if row[0] != "@"] if then else []
                return _shorten(_most_telling(rows, link, index))
    return []


def _most_telling(rows: list[str], link: Link, index: int) -> list[str]:
    """As many removed as added lines, those that share the most with the evidence first."""
    from gitmem.evidence.fingerprints import overlap

    anchor = parse_anchor(link.anchor)
    rows = [row for row in rows if any(map(str.isalnum, row))]
    ranked = sorted(
        range(len(rows)), key=lambda at: -overlap(anchor.regions[index], rows[at]) if anchor else 0
    )
    sides = [[at for at in ranked if rows[at][0] == sign] for sign in "-+"]
    chosen = sorted((rank, at) for side in sides for rank, at in enumerate(side))[:_SUMMARY_LINES]
    return [rows[at] for at in sorted(at for _, at in chosen)]


def _shorten(rows: list[str]) -> list[str]:
    return [f"{row[0]} {one_line(row[1:], _SUMMARY_WIDTH)}" for row in rows]


def _excerpts(
    inquiry: Inquiry, link: Link, index: int, place: Place
) -> tuple[Excerpt | None, Excerpt | None]:
    anchor, finding = parse_anchor(link.anchor), place.finding
    whole = anchor is None or finding.change == "file"
    lines = None if anchor is None or whole else anchor.regions[index].lines
    then = _excerpt(link.path, Snapshots(inquiry.repo).read(link.blob), lines)
    if place.blob is None or not (whole or finding.lines):
        return then, None
    return then, _excerpt(
        place.path, inquiry.checkout.read(place.path, place.blob), None if whole else finding.lines
    )


def _excerpt(path: str, content: bytes | None, lines: tuple[int, int] | None) -> Excerpt | None:
    from gitmem.evidence.reading import decode, is_text

    if content is None or not is_text(content):
        return None
    rows = decode(content).removesuffix("\n").split("\n")
    first, last = lines or (1, len(rows))
    return Excerpt(path, (first, min(last, len(rows))), "\n".join(rows[first - 1 : last]))


def _diff(then: Excerpt, now: Excerpt | None, *, context: int) -> list[str]:
    if now and now.text == then.text:
        return []
    from pygit2 import Patch

    old, new = (f"{side.text}\n".encode() if side else b"" for side in (then, now))
    rows = []
    for hunk in Patch.create_from(old, new, context_lines=context).hunks:
        old_start = hunk.old_start + then.lines[0] - 1
        new_start = hunk.new_start + (now.lines[0] - 1 if now else 0)
        rows.append(f"@@ -{old_start},{hunk.old_lines} +{new_start},{hunk.new_lines} @@")
        rows += [line.origin + line.content.removesuffix("\n") for line in hunk.lines]
    return rows
