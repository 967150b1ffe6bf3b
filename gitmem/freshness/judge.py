"""Ties texts to a checkout's code, and says whether they still hold there."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path
from time import process_time
from typing import TYPE_CHECKING, Literal

from gitmem.freshness.blobs import Copies
from gitmem.freshness.checkouts import Checkout, Commit
from gitmem.freshness.citations import Citation
from gitmem.freshness.clues import LinkedFile
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.freshness.verdicts import Verdict
from gitmem.freshness.working_tree import WorkingTree
from gitmem.git.repository import Repository
from gitmem.store.events import Event
from gitmem.store.fold import Revision, Version
from gitmem.store.links import Link
from gitmem.util.errors import LinkError
from gitmem.util.progress import Progress

if TYPE_CHECKING:
    from gitmem.freshness.excerpts import Evidence
    from gitmem.freshness.link_judge import LinkJudge, LinkVerdict
    from gitmem.freshness.linking import Linker
    from gitmem.freshness.regions import Location, RegionJudge

    _Judged = dict[tuple[str, int], LinkVerdict]  # by the event's id and the link's identity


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
        self.cache = VerdictCache(directory)
        self.checkout: Checkout = checkout or (
            WorkingTree(repo, repo.root, self.cache) if repo.root else Commit(repo, repo.head().commit)
        )
        self._events: dict[tuple[str, str], Event] = {}  # that last linked each changed path and blob
        # For each file that code moved to, the linked paths that it left.
        self.sources: dict[str, set[str]] = {}
        self._unsettled: set[str] = set()
        self._until = float("inf")
        self.names_commits = False

    def against(self, checkout: Checkout) -> Judge:
        """A judge of another checkout. It shares this one's cache, and needs no closing."""
        other = Judge(self._repo, self._directory, checkout, progress=self._progress)
        other.cache, other._until = self.cache, self._until
        return other

    def naming_commits(self) -> Judge:
        """This judge, but its reasons name the commit that changed the code. That is slow for many memories."""
        other = copy(self)
        other.names_commits = True
        return other

    def hurry(self, seconds: float) -> None:
        """After this much more CPU time, what does not hold in its own file is withheld without a search."""
        self._until = process_time() + seconds

    def is_late(self) -> bool:
        return process_time() > self._until

    def link(self, citations: Sequence[Citation], text: str, *, allow_ignored: bool) -> tuple[Link, ...]:
        """Link a text to the code as it is here, or raise LinkError."""
        return self._linker.link(citations, text, allow_ignored=allow_ignored)

    def prepare_links(self, wanted: Sequence[tuple[Citation, str]]) -> None:
        """Speed up the many calls of `link` that follow, each with one of these citations and its text."""
        self._linker.prepare(wanted, self._progress)

    def relink(self, links: Sequence[Link], text: str) -> tuple[Link, ...]:
        """Find the same code again in this checkout and link `text` to it, or raise LinkError.

        A link to a note is left out once the note no longer says the text.
        """
        from gitmem.freshness.linking import cite_again, still_quotes

        judge = self._link_judge()
        found = [(link, judge.places(link, self._events.get((link.path, link.blob)))) for link in links]
        cited = [c for link, places in found if not link.is_note for c in cite_again(link, places)]
        again = self.link(cited, text, allow_ignored=True)
        for link, places in found:
            if link.is_note and still_quotes(link, places, text):
                again += (
                    self.link(cite_again(link, places), text, allow_ignored=True)[0].quoting(link.quote),
                )
        return again

    def relink_each(self, links: Sequence[Link], text: str) -> tuple[tuple[Link, ...], list[Link]]:
        """The links whose code is found again, made anew, and the others as they were."""
        found, lost = list[Link](), []
        for link in links:
            try:
                found += [again for again in self.relink([link], text) if again not in found]
            except LinkError:
                lost.append(link)
        return tuple(found), lost

    def is_gone(self, links: Sequence[Link]) -> bool:
        """Whether `relink` would fail to find their code."""
        from gitmem.freshness.linking import cite_again

        judge = self._link_judge()
        try:
            for link in links:
                if not link.is_note:
                    cite_again(link, judge.places(link, self._events.get((link.path, link.blob))))
        except LinkError:
            return True
        return False

    def verdicts(self, revisions: Sequence[Revision], superseded: Collection[str] = ()) -> list[Verdict]:
        """Each has the version of the links that fares best here, with where their code is now.

        Of those whose ids are in `superseded`, it only matters whether they hold. Give them oldest first.
        """
        return [verdict for verdict, _ in self._best_versions(revisions, superseded)]

    def glance(self, links: Sequence[Link]) -> list[Literal["holds", "changed", "missing"]]:
        """How each link fares in its own file. Unlike a verdict, it searches neither other files nor history."""
        from gitmem.freshness.regions import holds, is_missing

        def fate(link: Link, found: list[Location]) -> Literal["holds", "changed", "missing"]:
            # Only a verdict has the anchor of an encrypted file.
            if any(map(is_missing, found)) or (found and link.is_encrypted):
                return "missing"
            return "holds" if holds(found) else "changed"

        return list(map(fate, links, self._where_changed(links)))

    def lines_now(self, links: Sequence[Link]) -> list[list[tuple[int, int]]]:
        """For each link to a symbol, where that stands in the linked file. Nothing if it has left the file."""
        from gitmem.evidence.anchor import parse_anchor

        def lines(link: Link, found: list[Location]) -> list[tuple[int, int]]:
            anchor = None if found else parse_anchor(link.anchor)
            spans = [r.lines for r in anchor.regions] if anchor else [place.finding.lines for place in found]
            return list(filter(None, spans))

        cited = [link for link in links if link.symbol]
        found = map(lines, cited, self._where_changed(cited))
        return [next(found) if link.symbol else [] for link in links]

    def _where_changed(self, links: Sequence[Link]) -> list[list[Location]]:
        """Each link's places in its own file; none if that file is as it was linked."""
        blobs = self.checkout.blobs({link.path for link in links})
        changed = [link for link in links if link.blob != blobs[link.path]]
        found = iter(self._regions().at_home(changed, self.checkout, self._progress) if changed else ())
        return [next(found) if link.blob != blobs[link.path] else [] for link in links]

    def evidence(self, revision: Revision) -> list[Evidence]:
        """Then and now, for each region of the version of the links that fares best here."""
        from gitmem.freshness.excerpts import gather

        ((verdict, event),) = self._best_versions([revision])
        judge = self.naming_commits()._link_judge()
        return [item for link in verdict.links for item in gather(judge, link, event)]

    def changed_lines(self, links: Sequence[Link]) -> list[str]:
        """A few diff lines that show why these links, which have just been judged, are stale."""
        key = key_of("lines", links, self.checkout.blobs([link.path for link in links]))
        if self.cache.get(key) is None:
            from gitmem.freshness.excerpts import gather, summarise

            judge = self._link_judge()
            changed = (link for link in links if (link.path, link.blob) in self._events)
            evidence = (item for k in changed for item in gather(judge, k, self._events[k.path, k.blob]))
            self.cache.put(key, summarise(self._repo, evidence))
        lines = self.cache.get(key)
        self.cache.flush()
        return list(lines)

    def clues(self, links: Sequence[Link]) -> list[set[str]]:
        """For each link, words by which to know a file that its code may have moved to. It parses nothing.

        It is quickest with the links to one blob side by side.
        """
        blobs = self.checkout.blobs({link.path for link in links})

        @lru_cache(maxsize=1)
        def change(path: str, linked: str) -> LinkedFile:
            blob = blobs[path]
            now = self.checkout.read(path, blob) if blob else None
            return LinkedFile(path, Copies(self._repo).read(path, linked), now, deleted=blob is None)

        return [set() if k.blob == blobs[k.path] else change(k.path, k.blob).clues(k) for k in links]

    def take_unsettled(self, edited: set[str]) -> set[str]:
        """The linked paths whose verdicts may differ now though their own files do not, given these edits."""
        unsettled, self._unsettled = self._unsettled, set()
        return unsettled.union(*(self.sources.get(path, ()) for path in edited))

    def close(self) -> None:
        """Release the files that cached verdicts hold open."""
        self.cache.close()

    @cached_property
    def _linker(self) -> Linker:
        from gitmem.freshness.linking import Linker

        return Linker(self._repo, self.checkout, self.cache)

    def _link_judge(self) -> LinkJudge:
        from gitmem.freshness.link_judge import LinkJudge

        return LinkJudge(self._regions(), self.checkout, names_commits=self.names_commits)

    def _regions(self) -> RegionJudge:
        from gitmem.freshness.regions import RegionJudge

        return RegionJudge(self._repo, self.cache, self._until)

    def _best_versions(
        self, revisions: Sequence[Revision], superseded: Collection[str] = ()
    ) -> list[tuple[Verdict, Event]]:
        revisions = [self._linker.with_anchors(one) if _has_encrypted_link(one) else one for one in revisions]
        versions = [version for revision in revisions for version in revision.versions]
        blobs = self.checkout.blobs({link.path for version in versions for link in version.links})
        changed = [
            (
                link,
                event,
                (event.memory if revision.id in superseded else at, position, link.path, link.symbol),
            )
            for at, revision in enumerate(revisions)
            for links, event in revision.versions
            for position, link in enumerate(links)
            if blobs[link.path] != link.blob
        ]
        verdicts = self._link_judge().verdicts(changed, self._progress) if changed else []
        judged = {}
        for (link, event, _), verdict in zip(changed, verdicts, strict=True):
            judged[event.id, id(link)] = verdict
            self._keep_track(link, event, verdict)

        def best(revision: Revision) -> tuple[Verdict, Event]:
            each = ((_worst_link(version, judged), version.event) for version in reversed(revision.versions))
            return min(each, key=lambda pair: pair[0].rank, default=(Verdict("unlinked"), revision.event))

        return [best(revision) for revision in revisions]

    def _keep_track(self, link: Link, event: Event, verdict: LinkVerdict) -> None:
        self._events[link.path, link.blob] = event
        for path in verdict.moved_to:
            self.sources.setdefault(path, set()).add(link.path)
        if verdict.lasts == "moment":
            self._unsettled.add(link.path)


def _has_encrypted_link(revision: Revision) -> bool:
    return any(link.is_encrypted for version in revision.versions for link in version.links)


def _worst_link(version: Version, judged: _Judged) -> Verdict:
    worst, links = Verdict("fresh"), []
    for link in version.links:
        found = judged.get((version.event.id, id(link)))
        if found:
            verdict = Verdict(found.freshness, found.reason, of_note=link.is_note)
            worst = max(worst, verdict, key=lambda one: (one.rank, one.reason is not None, one.of_note))
        if found and found.now:
            now = (Link(path, blob, name, at and (at[0], at[1])) for path, blob, name, at in found.now)
            links.append(link._replace(now=tuple(now)))
        else:
            links.append(link)
    return worst._replace(links=tuple(links))
