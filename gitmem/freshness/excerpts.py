"""The evidence of a memory as it was and as it is."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.evidence.anchor import parse_anchor
from gitmem.freshness.link_judge import LinkJudge
from gitmem.freshness.linking import is_ignored
from gitmem.freshness.regions import Place
from gitmem.freshness.snapshots import Snapshots
from gitmem.store.events import Event
from gitmem.store.links import Link
from gitmem.util.text import one_line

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

    def changed_line(self) -> int | None:
        """The line, as the file is now, of the change that has the most to do with the memory's text."""
        from gitmem.evidence.fingerprints import overlap

        if not (self.then and self.now):
            side = self.then or self.now
            return side.lines[0] if side else None
        anchor, line, changed = parse_anchor(self.link.anchor), 0, []
        for row in self.diff.split("\n") if self.diff else ():
            if row[0] == "@":
                line = int(row.partition("+")[2].partition(",")[0])
            elif row[0] in "+-":
                shared = sum(overlap(region, row) for region in anchor.regions) if anchor else 0
                changed.append((-shared, row[0] == "-", line))
            line += row[0] in "+ "
        first, last = self.now.lines
        return min(min(changed)[-1], last) if changed else first


def gather(judge: LinkJudge, link: Link, event: Event) -> list[Evidence]:
    # Anyone can write a link to an ignored file, which may hold secrets; only one made here may show it.
    hidden = link.blob not in Snapshots(judge.repo) and is_ignored(judge.repo, link.path)
    places, found = judge.places(link, event), []
    for index, place in enumerate(places):
        verdict = judge.decide(link, event, places, index)
        then, now = (None, None) if hidden else _excerpts(judge, link, event, index, place)
        diff = "\n".join(_diff(then, now, context=3)) if then else ""
        symbol = place.finding.symbol or None
        found.append(Evidence(link, symbol, verdict.freshness, verdict.reason, then, now, diff))
    return found


def summarise(judge: LinkJudge, links: Sequence[tuple[Link, Event | None]]) -> list[str]:
    """A few diff lines of the first stale region, for a notice."""
    for link, event in links:
        for index, place in enumerate(judge.places(link, event)):
            if place.finding.state == "stale" and place.blob and not is_ignored(judge.repo, place.path):
                rows = _summary(judge, link, event, index, place)
                return [f"{row[0]} {one_line(row[1:], _SUMMARY_WIDTH)}" for row in rows]
    return []


def _summary(judge: LinkJudge, link: Link, event: Event | None, index: int, place: Place) -> list[str]:
    then, now = _excerpts(judge, link, event, index, place)
    if then:
        rows = [row for row in _diff(then, now, context=0) if row[0] != "@" and any(map(str.isalnum, row))]
        return _most_telling(rows, link, index)
    rows = [f" {line}" for line in now.text.split("\n")] if now and place.finding.lines else []
    return rows if len(rows) <= _SUMMARY_LINES else []


def _most_telling(rows: list[str], link: Link, index: int) -> list[str]:
    """As many removed as added lines, those that share the most with the evidence first."""
    from gitmem.evidence.fingerprints import overlap

    anchor = parse_anchor(link.anchor)
    ranked = list(range(len(rows)))
    if anchor:
        ranked.sort(key=lambda at: -overlap(anchor.regions[index], rows[at]))
    sides = [[at for at in ranked if rows[at][0] == sign] for sign in "-+"]
    chosen = sorted((rank, at) for side in sides for rank, at in enumerate(side))[:_SUMMARY_LINES]
    return [rows[at] for at in sorted(at for _, at in chosen)]


def _excerpts(
    judge: LinkJudge, link: Link, event: Event | None, index: int, place: Place
) -> tuple[Excerpt | None, Excerpt | None]:
    anchor, finding = parse_anchor(link.anchor), place.finding
    whole = anchor is None or finding.change == "file"
    lines = None if anchor is None or whole else anchor.regions[index].lines
    content = Snapshots(judge.repo).read(link.path, link.blob)
    if content is None and event and lines:  # A squash drops the version of the file that was linked.
        content, lines = judge.history.first_holding(link, event, index)
    then = _excerpt(link.path, content, lines)
    if place.blob is None or not (whole or finding.lines):
        return then, None
    content = judge.checkout.read(place.path, place.blob)
    return then, _excerpt(place.path, content, None if whole else finding.lines)


def _excerpt(path: str, content: bytes | None, lines: tuple[int, int] | None) -> Excerpt | None:
    from gitmem.evidence.reading import read_excerpt

    found = read_excerpt(path, content, lines) if content else None
    return Excerpt(path, *found) if found else None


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
