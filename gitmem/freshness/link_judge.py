"""Judges links in one state of a checkout: where the evidence is, what became of it, and why."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

from gitmem.freshness import reasons
from gitmem.freshness.checkouts import Checkout, Staged
from gitmem.freshness.code_history import TRUNKS, History, Past
from gitmem.freshness.moves import Moves, rank
from gitmem.freshness.regions import Location, RegionJudge, holds, is_missing, links_now, worst
from gitmem.freshness.verdict_cache import key_of
from gitmem.freshness.workers import SLOW
from gitmem.store.events import Event
from gitmem.store.links import Link
from gitmem.util.errors import GitError
from gitmem.util.progress import Progress
from gitmem.util.text import one_line

# How long a cached verdict stands while its files stay the same: "onwards" is this commit and those after it.
# Code that was removed is looked for again only when a commit changes a file that may hold it: "until found".
# Code that was just cut may be pasted into any file, so that verdict lasts a "moment" and is not cached.
# So is code from another branch, and also when a commit changes its own file: "until merged".
Lasts = Literal["always", "onwards", "until found", "until merged", "commit", "moment"]
# A link, its event, and its lineage: that is the same for links which a confirmation or correction made of each other.
Question = tuple[Link, Event, Hashable]


class LinkVerdict(NamedTuple):
    freshness: str
    reason: str | None
    lasts: Lasts
    tip: str | None
    moved_to: dict[str, str | None]  # Other files that it rests on now, with their blobs.
    now: list[tuple[str, str, str | None, tuple[int, int] | None]]  # `Link.now`, without anchors.


class LinkJudge:
    def __init__(self, regions: RegionJudge, checkout: Checkout, *, names_commits: bool) -> None:
        self.repo, self.checkout, self._cache = regions.repo, checkout, regions.cache
        self._regions, self._names_commits = regions, names_commits
        self.history = History(regions, checkout.tip())
        self._moves, self._branch = Moves(regions, checkout), self.repo.head().branch

    def places(self, link: Link, event: Event | None) -> list[Location]:
        places = self._moves.judge_in(link, link.path)
        if not any(map(is_missing, places)):
            return places
        gaps = self._cache.gaps
        places = self._moves.follow(link, link.path, self.history.fork(event and event.origin.head))
        if gaps != self._cache.gaps and not self._regions.is_late():
            return [place._replace(unread=True) if is_missing(place) else place for place in places]
        return [self._along_history(link, event, at, p) if event else p for at, p in enumerate(places)]

    def _along_history(self, link: Link, event: Event, index: int, place: Location) -> Location:
        """Small code, or code that changed on its way, is found only by following it commit by commit."""
        home = self.history.last_home(link, event, index) if is_missing(place) else link.path
        if home == link.path:
            return place
        return min(self._moves.follow(link, home, self.history.tip)[index], place, key=rank)

    def verdicts(self, asked: Sequence[Question], progress: Progress | None) -> list[LinkVerdict]:
        """Most links hold where they are. Only the others need a search and the history, and are cached."""
        at_home = self._regions.at_home([link for link, _, _ in asked], self.checkout, progress)
        found, keys = {}, {}
        for at, ((link, event, _), places) in enumerate(zip(asked, at_home, strict=True)):
            if holds(places) and not any(map(is_missing, places)):
                found[at] = self.decide(link, event, places, worst(places))
            else:
                view = (
                    isinstance(self.checkout, Staged),
                    self._branch_that_counts(event),
                    self._names_commits,
                )
                keys[at] = key_of("verdict", event.id, link, places[0].blob, view)
        self._cache.load(keys.values())
        is_slow = sum(self._cache.get(key) is None for key in keys.values()) > SLOW
        newest = {lineage: at for at, (_, _, lineage) in enumerate(asked)}
        try:
            # File by file, so that each earlier version is parsed once, and the newest link first.
            for done, at in enumerate(sorted(keys, key=lambda at: (asked[at][0].path, -at)), 1):
                link, event, lineage = asked[at]
                later = found.get(newest[lineage])
                if later and self._is_left_behind(link, at_home[at], later):
                    reason = reasons.describe(link, at_home[at][worst(at_home[at])])
                    found[at] = LinkVerdict("stale", reason, "commit", self.history.tip, {}, [])
                    continue
                found[at] = self._verdict(keys[at], link, event)
                if progress and is_slow:
                    progress("Finding what changed", done, len(keys))
        finally:
            self._cache.flush()
        return [found[at] for at in range(len(asked))]

    def _is_left_behind(self, link: Link, at_home: list[Location], later: LinkVerdict) -> bool:
        """This checkout has had a later version of the code, so an earlier one can be back only where that is."""
        if later.freshness in ("elsewhere", "unchecked") or holds(at_home):
            return False
        there = [place for path in later.moved_to for place in self._moves.judge_in(link, path)]
        return all(place.finding.state == "stale" for place in there) and not any(
            p.unread for p in at_home + there
        )

    def _branch_that_counts(self, event: Event) -> str | None:
        """Whether something is this branch's own work can depend on its name. None if it cannot."""
        return f"on {self._branch}" if event.origin.branch in (self._branch, *TRUNKS) else None

    def _verdict(self, key: str, link: Link, event: Event) -> LinkVerdict:
        """`key` stands for the link and its file's blob here."""
        row = self._cache.get(key)
        known = row and LinkVerdict(*row)
        if isinstance(known, LinkVerdict) and self._stands(known, link):
            if known.tip != self.history.tip and known.lasts != "always":
                self._cache.put(key, known._replace(tip=self.history.tip))
            return known
        gaps = self._cache.gaps
        try:
            places = self.places(link, event)
            verdict = self.decide(link, event, places, worst(places))
        except GitError as error:  # A clone without trees needs its remote to read history.
            return LinkVerdict("unchecked", one_line(error.message, 200), "moment", None, {}, [])
        if gaps != self._cache.gaps:
            return verdict._replace(lasts="moment")
        if verdict.lasts != "moment":
            self._cache.put(key, verdict)
        return verdict

    def decide(self, link: Link, event: Event, places: list[Location], index: int) -> LinkVerdict:
        """The verdict on the region at `index`."""
        place = places[index]
        moved_to = {other.path: other.blob for other in places if other.path != link.path}
        now = [found[:4] for found in links_now(link, places)]
        reason = reasons.describe(link, place)
        verdict = LinkVerdict(place.finding.state, reason, "always", self.history.tip, moved_to, now)
        if place.unread:
            return verdict._replace(freshness="unchecked")
        if reason is None or place.finding.state != "stale":
            return verdict
        past = self.history.trace(link, event, index, place, find_commit=self._names_commits)
        if not past.reached:
            reason = reasons.not_here(link, event.origin.branch)
            lasts: Lasts = (
                "commit" if self._branch_that_counts(event) or self.history.is_shallow else "until merged"
            )
            return verdict._replace(freshness="elsewhere", reason=reason, lasts=lasts)
        cause, lasts = self._cause(past, place)
        return verdict._replace(reason=reasons.blame(reason, cause) if cause else reason, lasts=lasts)

    def _cause(self, past: Past, place: Location) -> tuple[str | None, Lasts]:
        if past.committed:
            return past.changed_in and self._name(past.changed_in), "until found" if is_missing(
                place
            ) else "onwards"
        if past.uncommitted:
            edit = "a staged edit" if isinstance(self.checkout, Staged) else "an uncommitted edit"
            return edit, "moment" if place.finding.change == "gone" else "commit"
        return None, "commit"

    def _stands(self, verdict: LinkVerdict, link: Link) -> bool:
        if verdict.moved_to and self.checkout.blobs(verdict.moved_to) != verdict.moved_to:
            return False
        if verdict.lasts == "always" or verdict.tip == self.history.tip:
            return True
        if verdict.lasts == "commit" or not verdict.tip or not self.history.fork(verdict.tip):
            return False
        if verdict.lasts == "until merged":
            if link.path in self.history.changed_between(verdict.tip):
                return False
        elif self.history.fork(verdict.tip) != verdict.tip:
            return False
        return verdict.lasts == "onwards" or not self._moves.may_have_arrived(link, verdict.tip)

    def _name(self, commit: str) -> str:
        message = (self.repo.read_object(commit) or b"").partition(b"\n\n")[2].decode(errors="replace")
        subject = one_line(message.partition("\n")[0], 50)
        return f'{commit[:8]} "{subject}"'
