"""One look at a checkout: where each changed link's evidence is, what became of it, and why."""

from typing import Literal, NamedTuple

from gitmem.freshness import reasons
from gitmem.freshness.checkouts import Checkout
from gitmem.freshness.code_history import History
from gitmem.freshness.findings import Place, examine, worst
from gitmem.freshness.moves import Moves, is_missing
from gitmem.freshness.verdict_cache import Memo
from gitmem.git.repository import Repository
from gitmem.store.events import Event
from gitmem.store.links import Link
from gitmem.text import one_line

# For how long a ruling stands while its files stay the same: always, on this commit and those that follow,
# on this commit, or not at all, since code that was just cut may be pasted into any file.
Lasts = Literal["always", "onwards", "commit", "moment"]


class Ruling(NamedTuple):
    freshness: str
    reason: str | None
    lasts: Lasts
    tip: str | None
    moved_to: dict[str, str | None]  # Other files that it rests on now, with their blobs.


class Inquiry:
    def __init__(self, repo: Repository, checkout: Checkout, memo: Memo) -> None:
        self.repo, self.checkout, self._memo = repo, checkout, memo
        self._history = History(repo, memo, checkout.tip())
        self._moves = Moves(repo, checkout, memo)

    def places(self, link: Link, event: Event | None) -> list[Place]:
        places = self._at_home(link)
        if any(map(is_missing, places)):
            return self._moves.follow(link, places, self._history.fork(event and event.origin.head))
        return places

    def rule(self, key: str, link: Link, event: Event) -> Ruling:
        """`key` stands for the link and its file's blob here."""
        if (row := self._memo.get(key)) and self._stands(known := Ruling(*row)):
            if known.tip != self._history.tip and known.lasts == "onwards":
                self._memo.put(key, known._replace(tip=self._history.tip))
            return known
        ruling = self.decide(link, event, self.places(link, event))
        if ruling.lasts != "moment":
            self._memo.put(key, ruling)
        return ruling

    def decide(self, link: Link, event: Event, places: list[Place]) -> Ruling:
        place, tip = worst(places), self._history.tip
        moved_to = {other.path: other.blob for other in places if other.path != link.path}
        reason = reasons.describe(link, place)
        if place.finding.state != "stale":
            return Ruling(place.finding.state, reason, "always", tip, moved_to)
        assert reason
        past = self._history.trace(link, event, place)
        if not past.reached:
            return Ruling("elsewhere", reasons.not_here(link, event.origin.branch), "commit", tip, moved_to)
        lasts: Lasts = "commit"
        if past.culprit:
            reason = reasons.blame(reason, self._name(past.culprit))
            lasts = "commit" if is_missing(place) else "onwards"
        elif past.uncommitted:
            staged = self.checkout.selector == ("--cached",)
            reason = reasons.blame(reason, "a staged edit" if staged else "an uncommitted edit")
            lasts = "moment" if place.finding.change == "gone" else "commit"
        return Ruling("stale", reason, lasts, tip, moved_to)

    def _at_home(self, link: Link) -> list[Place]:
        blob = self.checkout.blobs([link.path])[link.path]
        return examine(self._memo, link, link.path, blob, lambda: self.checkout.read(link.path, blob or ""))

    def _stands(self, ruling: Ruling) -> bool:
        if ruling.moved_to and self.checkout.blobs(ruling.moved_to) != ruling.moved_to:
            return False
        if ruling.lasts == "always" or ruling.tip == self._history.tip:
            return True
        return ruling.lasts == "onwards" and self._history.fork(ruling.tip) == ruling.tip

    def _name(self, commit: str) -> str:
        message = (self.repo.read_object(commit) or b"").partition(b"\n\n")[2].decode(errors="replace")
        return f'{commit[:8]} "{one_line(message.partition(chr(10))[0], 50)}"'
