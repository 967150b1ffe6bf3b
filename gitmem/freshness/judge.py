"""Ties texts to a checkout's code, and says whether they still hold there."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.errors import LinkError
from gitmem.freshness.checkouts import Checkout, Commit, WorkingTree
from gitmem.freshness.citations import Citation
from gitmem.freshness.verdict_cache import Memo, key_of
from gitmem.freshness.verdicts import Verdict
from gitmem.git.repository import Repository
from gitmem.progress import Progress
from gitmem.store.events import Event
from gitmem.store.fold import Revision, Version
from gitmem.store.links import Link

if TYPE_CHECKING:
    from gitmem.freshness.excerpts import Evidence
    from gitmem.freshness.inquiry import Inquiry, Ruling

_SLOW = 20  # links to judge afresh


class Judge:
    def __init__(
        self,
        repo: Repository,
        directory: Path,
        checkout: Checkout | None = None,
        *,
        progress: Progress | None = None,
    ) -> None:
        """`directory` is for what can be worked out again. The default checkout is the working tree."""
        self._repo = repo
        self._directory = directory
        self._progress = progress
        self._memo = Memo(directory)
        self.checkout: Checkout = checkout or (
            WorkingTree(repo, repo.root, self._memo) if repo.root else Commit(repo, repo.head().commit)
        )
        self._events: dict[tuple[str, str], Event] = {}  # that last linked each changed path and blob
        self._moved_to: dict[str, set[str]] = {}  # for each link whose evidence is now in other files
        self.sources: dict[str, set[str]] = {}  # for each of those files, the linked paths that lead there
        self._unsettled: set[str] = set()

    def against(self, checkout: Checkout) -> Judge:
        """A judge of another checkout. It shares this one's cache, and needs no closing."""
        other = Judge(self._repo, self._directory, checkout, progress=self._progress)
        other._memo = self._memo
        return other

    def link(self, citations: Sequence[Citation], text: str, *, allow_ignored: bool) -> tuple[Link, ...]:
        """Link a text to the code as it is here, or raise LinkError."""
        from gitmem.freshness.linking import make_links

        return make_links(self._repo, self.checkout, self._memo, citations, text, allow_ignored=allow_ignored)

    def files_named(self, text: str, cwd: Path) -> list[str]:
        """The tracked files that a text names, as links written from `cwd`."""
        from gitmem.freshness.mentions import files_named

        root = self._repo.root or cwd
        return [Path(os.path.relpath(root / path, cwd)).as_posix() for path in files_named(self._repo, text)]

    def relink(self, links: Sequence[Link], text: str) -> tuple[Link, ...]:
        """Find the same code again in this checkout and link `text` to it, or raise LinkError."""
        inquiry, cited = self._inquiry(), []
        for link in links:
            path, blob, finding = inquiry.places(link, self._events.get((link.path, link.blob)))[0]
            lost = finding.change in ("gone", "unreadable") and finding.symbol and not finding.symbol_now
            if blob is None or (lost and (link.symbol or link.lines)):
                raise LinkError(
                    f"{link} is gone from this checkout.", hint="Link the code that took its place."
                )
            renamed = finding.symbol_now not in ("", finding.symbol)
            symbol = link.symbol and (finding.symbol_now if renamed else link.symbol)
            lines = link.lines and (link.lines if blob == link.blob else finding.lines)
            if link.lines and not lines:
                symbol = finding.symbol_now or None  # The lines are gone, but not what held them.
            cited.append(Citation(path, symbol, lines))
        return self.link(cited, text, allow_ignored=True)

    def verdicts(self, revisions: Sequence[Revision]) -> list[Verdict]:
        versions = [version for revision in revisions for version in revision.versions]
        blobs = self.checkout.blobs({link.path for version in versions for link in version.links})
        changed = [(k, v.event) for v in versions for k in v.links if blobs[k.path] != k.blob]
        rulings = self._rulings(changed, blobs) if changed else {}

        def best(revision: Revision) -> Verdict:
            judged = (_verdict(version, rulings) for version in reversed(revision.versions))
            return min(judged, key=lambda verdict: verdict.rank, default=Verdict("unlinked"))

        return [best(revision) for revision in revisions]

    def evidence(self, revision: Revision) -> list[Evidence]:
        """Then and now, for each region of the version of the links that fares best here."""
        from gitmem.freshness.excerpts import gather

        (verdict,) = self.verdicts([revision])
        inquiry = self._inquiry()
        events = [version.event for version in revision.versions if version.links is verdict.links]
        return [item for link in verdict.links for item in gather(inquiry, link, events[0])]

    def changed_lines(self, links: Sequence[Link]) -> list[str]:
        """A few diff lines that show why these links, which have just been judged, are stale."""
        blobs = self.checkout.blobs([link.path for link in links])
        moved = self.checkout.blobs(sorted(self.moved_to(links)))
        key = key_of("lines", links, blobs, moved)
        if (lines := self._memo.get(key)) is None:
            from gitmem.freshness.excerpts import summarise

            changed = [(link, self._events.get((link.path, link.blob))) for link in links]
            self._memo.put(key, lines := summarise(self._inquiry(), changed))
            self._memo.flush()
        return list(lines)

    def moved_to(self, links: Sequence[Link]) -> set[str]:
        """The other files that these links, which have just been judged, now have their evidence in."""
        return {path for link in links if self._moved_to for path in self._moved_to.get(ascii(link), ())}

    def take_unsettled(self, edited: set[str]) -> set[str]:
        """The linked paths whose verdicts may differ now though their own files do not, given these edits."""
        unsettled, self._unsettled = self._unsettled, set()
        return unsettled.union(*(self.sources.get(path, ()) for path in edited))

    def close(self) -> None:
        """Release the files that cached verdicts hold open."""
        self._memo.close()

    def _inquiry(self) -> Inquiry:
        from gitmem.freshness.inquiry import Inquiry

        return Inquiry(self._repo, self.checkout, self._memo)

    def _rulings(
        self, changed: list[tuple[Link, Event]], blobs: dict[str, str | None]
    ) -> dict[tuple[str, int], Ruling]:
        inquiry = self._inquiry()
        view = (self.checkout.selector[:1] == ("--cached",), self._repo.head().branch)
        keys = [key_of("ruling", event.id, link, blobs[link.path], view) for link, event in changed]
        self._memo.load(keys)
        rulings = {}
        progress = self._progress if sum(self._memo.get(key) is None for key in keys) > _SLOW else None
        for done, (key, (link, event)) in enumerate(zip(keys, changed, strict=True), 1):
            rulings[event.id, id(link)] = ruling = inquiry.rule(key, link, event)
            if progress and (done % _SLOW == 0 or done == len(keys)):
                progress("Checking memories", done, len(keys))
            self._events[link.path, link.blob] = event
            if ruling.moved_to or self._moved_to:
                self._moved_to[ascii(link)] = set(ruling.moved_to)
            for path in ruling.moved_to:
                self.sources.setdefault(path, set()).add(link.path)
            if ruling.lasts == "moment":
                self._unsettled.add(link.path)
        self._memo.flush()
        return rulings


def _verdict(version: Version, rulings: dict[tuple[str, int], Ruling]) -> Verdict:
    verdict = Verdict("fresh", None, version.links)
    for link in version.links:
        if ruling := rulings.get((version.event.id, id(link))):
            other = Verdict(ruling.freshness, ruling.reason, version.links)
            verdict = other if other.rank > verdict.rank or verdict.reason is None else verdict
    return verdict
