"""Ties texts to a checkout's code, and says whether they still hold there."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.freshness.checkouts import Checkout, Commit, Staged, WorkingTree
from gitmem.freshness.citations import Citation
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.freshness.verdicts import Verdict
from gitmem.git.repository import Repository
from gitmem.progress import Progress
from gitmem.store.events import Event
from gitmem.store.fold import Revision, Version
from gitmem.store.links import Link

if TYPE_CHECKING:
    from gitmem.freshness.excerpts import Evidence
    from gitmem.freshness.link_judge import LinkJudge, LinkVerdict

    _Judged = dict[tuple[str, int], LinkVerdict]  # by the event's id and the link's identity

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
        self._cache = VerdictCache(directory)
        self.checkout: Checkout = checkout or (
            WorkingTree(repo, repo.root, self._cache) if repo.root else Commit(repo, repo.head().commit)
        )
        self._events: dict[tuple[str, str], Event] = {}  # that last linked each changed path and blob
        self._moved_to: dict[str, set[str]] = {}  # for each link whose evidence is now in other files
        self.sources: dict[str, set[str]] = {}  # for each of those files, the linked paths that lead there
        self._unsettled: set[str] = set()

    def against(self, checkout: Checkout) -> Judge:
        """A judge of another checkout. It shares this one's cache, and needs no closing."""
        other = Judge(self._repo, self._directory, checkout, progress=self._progress)
        other._cache = self._cache
        return other

    def link(self, citations: Sequence[Citation], text: str, *, allow_ignored: bool) -> tuple[Link, ...]:
        """Link a text to the code as it is here, or raise LinkError."""
        from gitmem.freshness.linking import make_links

        return make_links(
            self._repo, self.checkout, self._cache, citations, text, allow_ignored=allow_ignored
        )

    def files_named(self, text: str, cwd: Path) -> list[str]:
        """The tracked files that a text names, as links written from `cwd`."""
        from gitmem.freshness.mentions import tracked_files_named

        root = self._repo.root or cwd
        return [
            Path(os.path.relpath(root / p, cwd)).as_posix() for p in tracked_files_named(self._repo, text)
        ]

    def relink(self, links: Sequence[Link], text: str) -> tuple[Link, ...]:
        """Find the same code again in this checkout and link `text` to it, or raise LinkError."""
        from gitmem.freshness.linking import cite_again

        judge = self._link_judge()
        cited = [cite_again(k, judge.places(k, self._events.get((k.path, k.blob)))[0]) for k in links]
        return self.link(cited, text, allow_ignored=True)

    def verdicts(self, revisions: Sequence[Revision]) -> list[Verdict]:
        versions = [version for revision in revisions for version in revision.versions]
        blobs = self.checkout.blobs({link.path for version in versions for link in version.links})
        changed = [(k, v.event) for v in versions for k in v.links if blobs[k.path] != k.blob]
        judged = self._judge_links(changed, blobs) if changed else {}

        def best(revision: Revision) -> Verdict:
            each = (_worst_link(version, judged) for version in reversed(revision.versions))
            return min(each, key=lambda verdict: verdict.rank, default=Verdict("unlinked"))

        return [best(revision) for revision in revisions]

    def evidence(self, revision: Revision) -> list[Evidence]:
        """Then and now, for each region of the version of the links that fares best here."""
        from gitmem.freshness.excerpts import gather

        (verdict,) = self.verdicts([revision])
        judge = self._link_judge()
        events = [version.event for version in revision.versions if version.links is verdict.links]
        return [item for link in verdict.links for item in gather(judge, link, events[0])]

    def changed_lines(self, links: Sequence[Link]) -> list[str]:
        """A few diff lines that show why these links, which have just been judged, are stale."""
        blobs = self.checkout.blobs([link.path for link in links])
        moved = self.checkout.blobs(sorted(self.moved_to(links)))
        key = key_of("lines", links, blobs, moved)
        lines = self._cache.get(key)
        if lines is None:
            from gitmem.freshness.excerpts import summarise

            lines = summarise(self._link_judge(), [(k, self._events.get((k.path, k.blob))) for k in links])
            self._cache.put(key, lines)
            self._cache.flush()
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
        self._cache.close()

    def _link_judge(self) -> LinkJudge:
        from gitmem.freshness.link_judge import LinkJudge

        return LinkJudge(self._repo, self.checkout, self._cache)

    def _judge_links(self, changed: list[tuple[Link, Event]], blobs: dict[str, str | None]) -> _Judged:
        judge = self._link_judge()
        view = (isinstance(self.checkout, Staged), self._repo.head().branch)
        keys = [key_of("verdict", event.id, link, blobs[link.path], view) for link, event in changed]
        self._cache.load(keys)
        progress = self._progress if sum(self._cache.get(key) is None for key in keys) > _SLOW else None
        judged = {}
        for done, (key, (link, event)) in enumerate(zip(keys, changed, strict=True), 1):
            judged[event.id, id(link)] = verdict = judge.verdict(key, link, event)
            self._note(link, event, verdict)
            if progress and (done % _SLOW == 0 or done == len(keys)):
                progress("Checking memories", done, len(keys))
        self._cache.flush()
        return judged

    def _note(self, link: Link, event: Event, verdict: LinkVerdict) -> None:
        self._events[link.path, link.blob] = event
        if verdict.moved_to or self._moved_to:
            self._moved_to[ascii(link)] = set(verdict.moved_to)
        for path in verdict.moved_to:
            self.sources.setdefault(path, set()).add(link.path)
        if verdict.lasts == "moment":
            self._unsettled.add(link.path)


def _worst_link(version: Version, judged: _Judged) -> Verdict:
    worst = Verdict("fresh", None, version.links)
    for link in version.links:
        found = judged.get((version.event.id, id(link)))
        if found:
            verdict = Verdict(found.freshness, found.reason, version.links)
            worst = verdict if verdict.rank > worst.rank or worst.reason is None else worst
    return worst
