"""Judges links in one state of a checkout: where the evidence is, what became of it, and why."""

from typing import Literal, NamedTuple

from gitmem.freshness import reasons
from gitmem.freshness.checkouts import Checkout, Staged
from gitmem.freshness.code_history import History, Past
from gitmem.freshness.moves import Moves
from gitmem.freshness.regions import Place, is_missing, worst
from gitmem.freshness.verdict_cache import VerdictCache
from gitmem.git.repository import Repository
from gitmem.store.events import Event
from gitmem.store.links import Link
from gitmem.text import one_line

# How long a cached verdict stands while its files stay the same: "onwards" is this commit and those after it.
# Code that was just cut may be pasted into any file, so that verdict lasts a "moment" and is not cached.
Lasts = Literal["always", "onwards", "commit", "moment"]


class LinkVerdict(NamedTuple):
    freshness: str
    reason: str | None
    lasts: Lasts
    tip: str | None
    moved_to: dict[str, str | None]  # Other files that it rests on now, with their blobs.


class LinkJudge:
    def __init__(self, repo: Repository, checkout: Checkout, cache: VerdictCache) -> None:
        self.repo, self.checkout, self._cache = repo, checkout, cache
        self._history = History(repo, cache, checkout.tip())
        self._moves = Moves(repo, checkout, cache)

    def places(self, link: Link, event: Event | None) -> list[Place]:
        places = self._moves.judge_in(link, link.path)
        if any(map(is_missing, places)):
            return self._moves.follow(link, places, self._history.fork(event and event.origin.head))
        return places

    def verdict(self, key: str, link: Link, event: Event) -> LinkVerdict:
        """`key` stands for the link and its file's blob here."""
        row = self._cache.get(key)
        known = row and LinkVerdict(*row)
        if isinstance(known, LinkVerdict) and self._stands(known):
            if known.tip != self._history.tip and known.lasts == "onwards":
                self._cache.put(key, known._replace(tip=self._history.tip))
            return known
        verdict = self.decide(link, event, self.places(link, event))
        if verdict.lasts != "moment":
            self._cache.put(key, verdict)
        return verdict

    def decide(self, link: Link, event: Event, places: list[Place]) -> LinkVerdict:
        place, tip = worst(places), self._history.tip
        moved_to = {other.path: other.blob for other in places if other.path != link.path}
        reason = reasons.describe(link, place)
        if reason is None or place.finding.state != "stale":
            return LinkVerdict(place.finding.state, reason, "always", tip, moved_to)
        past = self._history.trace(link, event, place)
        if not past.reached:
            return LinkVerdict(
                "elsewhere", reasons.not_here(link, event.origin.branch), "commit", tip, moved_to
            )
        cause, lasts = self._cause(past, place)
        return LinkVerdict("stale", reasons.blame(reason, cause) if cause else reason, lasts, tip, moved_to)

    def _cause(self, past: Past, place: Place) -> tuple[str | None, Lasts]:
        if past.changed_in:
            return self._name(past.changed_in), "commit" if is_missing(place) else "onwards"
        if past.uncommitted:
            edit = "a staged edit" if isinstance(self.checkout, Staged) else "an uncommitted edit"
            return edit, "moment" if place.finding.change == "gone" else "commit"
        return None, "commit"

    def _stands(self, verdict: LinkVerdict) -> bool:
        if verdict.moved_to and self.checkout.blobs(verdict.moved_to) != verdict.moved_to:
            return False
        if verdict.lasts == "always" or verdict.tip == self._history.tip:
            return True
        return verdict.lasts == "onwards" and self._history.fork(verdict.tip) == verdict.tip

    def _name(self, commit: str) -> str:
        message = (self.repo.read_object(commit) or b"").partition(b"\n\n")[2].decode(errors="replace")
        subject = one_line(message.partition("\n")[0], 50)
        return f'{commit[:8]} "{subject}"'
