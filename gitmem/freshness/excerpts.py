"""The evidence of a memory as it was and as it is."""

from collections.abc import Iterable
from typing import NamedTuple

from gitmem.evidence.anchor import parse_anchor
from gitmem.freshness.blobs import Copies
from gitmem.freshness.link_judge import LinkJudge
from gitmem.freshness.linking import is_ignored
from gitmem.freshness.regions import Location
from gitmem.git.repository import Repository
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

    def changes(self) -> list[tuple[str, int]]:
        """The diff's removed and added rows, each with its line in the file as it is now."""
        found, line = [], 0
        for row in self.diff.split("\n") if self.diff else ():
            if row[0] == "@":
                line = int(row.partition("+")[2].partition(",")[0])
            elif row[0] in "+-" and any(map(str.isalnum, row)):
                found.append((row, line))
            line += row[0] in "+ "
        return found

    def bearing(self, row: str) -> int:
        """How much a row of code has to do with the memory's text."""
        from gitmem.evidence.fingerprints import overlap

        anchor = parse_anchor(self.link.anchor)
        return sum(overlap(region, row) for region in anchor.regions) if anchor else 0

    def changed_line(self) -> int | None:
        """The line of the change that bears most on the text. Where the code is gone, the one that it began on."""
        changes, side = self.changes(), self.now or self.then
        if not (self.now and changes):
            return side.lines[0] if side else None
        _, line = max(changes, key=lambda change: (self.bearing(change[0]), change[0][0] == "+"))
        return min(line, self.now.lines[1])


def gather(judge: LinkJudge, link: Link, event: Event) -> list[Evidence]:
    # Anyone can write a link to an ignored file, which may hold secrets; only one made here may show it.
    hidden = link.blob not in Copies(judge.repo) and is_ignored(judge.repo, link.path)
    places, found = judge.places(link, event), []
    for index, place in enumerate(places):
        verdict = judge.decide(link, event, places, index)
        then, now = (None, None) if hidden else _excerpts(judge, link, event, index, place)
        diff = "\n".join(_diff(then, now)) if then else ""
        symbol = place.finding.symbol or None
        found.append(Evidence(link, symbol, verdict.freshness, verdict.reason, then, now, diff))
    return found


def summarise(repo: Repository, found: Iterable[Evidence]) -> list[str]:
    """A few diff lines of the first stale region, for a notice."""
    for evidence in found:
        if evidence.freshness == "stale" and not is_ignored(repo, evidence.link.present.path):
            return [f"{row[0]} {one_line(row[1:], _SUMMARY_WIDTH)}" for row in _most_telling(evidence)]
    return []


def _most_telling(evidence: Evidence) -> list[str]:
    """As many removed as added rows, those that bear most on the text. Without a diff, short code as it is now."""
    if evidence.now and not evidence.then:
        rows = [f" {line}" for line in evidence.now.text.split("\n")]
        return rows if len(rows) <= _SUMMARY_LINES else []
    rows = [row for row, _ in evidence.changes()]
    ranked = sorted(range(len(rows)), key=lambda at: -evidence.bearing(rows[at]))
    sides = [[at for at in ranked if rows[at][0] == sign] for sign in "-+"]
    chosen = sorted((rank, at) for side in sides for rank, at in enumerate(side))[:_SUMMARY_LINES]
    return [rows[at] for at in sorted(at for _, at in chosen)]


def _excerpts(
    judge: LinkJudge, link: Link, event: Event, index: int, place: Location
) -> tuple[Excerpt | None, Excerpt | None]:
    anchor, finding = parse_anchor(link.anchor), place.finding
    whole = anchor is None or finding.change == "file"
    lines = None if anchor is None or whole else anchor.regions[index].lines
    content = Copies(judge.repo).read(link.path, link.blob)
    if content is None and lines:  # A squash drops the version of the file that was linked.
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


def _diff(then: Excerpt, now: Excerpt | None) -> list[str]:
    if now and now.text == then.text:
        return []
    from pygit2 import Patch

    old, new = (f"{side.text}\n".encode() if side else b"" for side in (then, now))
    rows = []
    for hunk in Patch.create_from(old, new).hunks:
        old_start = hunk.old_start + then.lines[0] - 1
        new_start = hunk.new_start + (now.lines[0] - 1 if now else 0)
        rows.append(f"@@ -{old_start},{hunk.old_lines} +{new_start},{hunk.new_lines} @@")
        rows += [line.origin + line.content.removesuffix("\n") for line in hunk.lines]
    return rows
