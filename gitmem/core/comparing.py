"""What memories rest on: their evidence then and now, and what a change does to them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import RULE, Memory
from gitmem.core.moved_code import departures
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Checkout, Commit, Staged
from gitmem.freshness.judge import Judge
from gitmem.freshness.verdicts import WITHHELD
from gitmem.git.repository import Repository
from gitmem.store.cache import queries
from gitmem.store.fold import Revision, Version
from gitmem.util.errors import InputError

if TYPE_CHECKING:
    from gitmem.freshness.excerpts import Evidence

_RANGE_HINT = "Give a range as git does, such as `main..HEAD` or `main...HEAD`."


class Comparison(NamedTuple):
    memory: Memory
    evidence: list[Evidence]  # empty if it has no links in this repository


def compare(ws: Workspace, id: str) -> Comparison:
    """A memory's evidence as it was when it was saved or confirmed, and as it is in the working tree."""
    view = find(ws, id)
    if view.memory.is_foreign:
        return Comparison(view.memory, [])
    judge = ws.guest_judge(view.scope) or ws.judge
    return Comparison(view.memory, judge.evidence(view.revision))


class RuleHit(NamedTuple):
    """A rule whose evidence a change altered, and where."""

    memory: Memory
    path: str
    line: int | None  # after the change; None if the file is gone, or is not text


class Effects(NamedTuple):
    outdated: list[Memory]  # they held before the change, and are stale after it
    rules: list[RuleHit]


def effects_of_staging(ws: Workspace, linked: Collection[str] | None = None) -> Effects:
    return effects_of(ws, ws.repo.head().commit, Staged(ws.repo), linked)


def effects_of_range(ws: Workspace, revisions: str) -> Effects:
    start, end = _ends(ws.repo, revisions)
    return effects_of(ws, start, Commit(ws.repo, end))


def effects_of(
    ws: Workspace, base: str | None, end: Checkout, linked: Collection[str] | None = None
) -> Effects:
    """What the change from the commit `base` to a commit, the staged files or the working tree does.

    A caller that knows which `linked` files the change can concern spares the search for them.
    """
    after = ws.judge if end is ws.judge.checkout else ws.judge.against(end)
    if linked is None:
        diff = ("diff", "--name-only", "--no-renames", "--no-relative", "-z")
        changed = ws.repo.git.fields(*diff, *end.selector, *filter(None, [base]), "--")
        linked = {*changed, *(departure.path for departure in departures(ws, after))}
    change = _CodeChange(ws, base, after)
    return change.effects(active(ws, change.suspects(linked), judge=after))


def effects_of_edits(ws: Workspace, judged: Sequence[View]) -> Effects:
    """What the uncommitted edits do to these memories."""
    return _CodeChange(ws, ws.repo.head().commit, ws.judge).effects(judged)


class _CodeChange:
    def __init__(self, ws: Workspace, base: str | None, after: Judge) -> None:
        self._ws, self._after = ws, after
        self._before = ws.judge.against(Commit(ws.repo, base))
        self._base = self._before.checkout.tip()

    def suspects(self, paths: Collection[str]) -> list[int]:
        """The records worth judging. A verdict that does not hold costs a search of other files and of history."""
        cache = self._ws.cache
        numbers = queries.select(cache, scopes=SCOPES, terms=[("path", paths)])
        links = [(number, link) for number, link in queries.links_of(cache, numbers) if link.path in paths]
        states = self._after.glance([link for _, link in links])
        failing = [
            (number, link) for (number, link), now in zip(links, states, strict=True) if now != "holds"
        ]
        states = self._before.glance([link for _, link in failing])
        new = {number for (number, _), then in zip(failing, states, strict=True) if then != "changed"}
        for number, _, record in queries.load(cache, list({number for number, _ in failing} - new)):
            if record.kind == RULE or any(map(self._is_recent, record.live)):
                new.add(number)
        return [number for number in numbers if number in new]

    def effects(self, judged: Sequence[View]) -> Effects:
        failing = [view for view in judged if view.memory.state == "active" and _fails(view.memory)]
        held = self._held(failing)
        outdated = [view.memory for view in failing if view.memory.withheld and view.number in held]
        hits = (self._hit(view, view.number in held) for view in failing if not view.memory.withheld)
        return Effects(outdated, list(filter(None, hits)))

    def _held(self, failing: Sequence[View]) -> set[int]:
        """Those that held at the base, or that were saved on the way from there."""
        ws = self._ws
        then = active(ws, [view.number for view in failing], judge=self._before)
        held = {view.number for view in then if not (view.memory.withheld or _fails(view.memory))}
        recent = [
            view.number for view in failing if view.number not in held and self._is_recent(view.revision)
        ]
        # One that holds in the working tree is about work that is still to be staged or committed.
        return held | {view.number for view in active(ws, recent) if _fails(view.memory)}

    def _is_recent(self, revision: Revision) -> bool:
        return any(version.event.origin.head in self._commits for version in revision.versions)

    @cached_property
    def _commits(self) -> set[str | None]:
        base, tip = self._base, self._after.checkout.tip()
        later = self._ws.repo.git.text("rev-list", tip, f"^{base}") if base and tip and tip != base else ""
        return {base, *later.split()}

    def _hit(self, view: View, held: bool) -> RuleHit | None:
        revision = view.revision if held else self._relinked(view)
        for evidence in self._after.evidence(revision) if revision else ():
            if evidence.freshness in WITHHELD:
                path = evidence.now.path if evidence.now else evidence.link.present.path
                is_there = self._after.checkout.blobs([path])[path]
                return RuleHit(view.memory, path, evidence.changed_line() if is_there else None)
        return None

    def _relinked(self, view: View) -> Revision | None:
        """Earlier changes altered this rule's evidence already, so it is found again as it stood at the base."""
        paths = {*view.memory.paths_now, *(link.path for link in view.memory.links)}
        if self._before.checkout.blobs(paths) == self._after.checkout.blobs(paths):
            return None
        (verdict,) = self._before.verdicts([view.revision])
        code = [link for link in verdict.links if not (link.is_note or verdict.holds)]
        links, _ = self._before.relink_each(code, view.memory.text)
        event = view.revision.event
        event = event._replace(origin=event.origin._replace(head=self._base))
        return view.revision._replace(versions=[Version(links, event)])


def _fails(memory: Memory) -> bool:
    """Whether its code may have changed where it counts. Such a rule is only `touched`."""
    return not memory.expired and (
        memory.freshness == "stale" or (memory.kind, memory.freshness) == (RULE, "touched")
    )


def _ends(repo: Repository, revisions: str) -> tuple[str, str]:
    """`A..B` compares two commits; `A...B`, or `A` alone for `A...HEAD`, starts where they parted."""
    first, dots, second = revisions.partition("..." if "..." in revisions else "..")
    ends = []
    for name in (first or "HEAD", second or "HEAD"):
        commit = repo.git.maybe("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if commit is None:
            raise InputError(f"There is no commit {name!r} in this repository.", hint=_RANGE_HINT)
        ends.append(commit)
    start = ends[0] if dots == ".." else repo.git.maybe("merge-base", *ends)
    if start is None:
        raise InputError(
            f"The two ends of {revisions} share no commit.",
            hint="In a shallow clone, run `git fetch --unshallow`, or compare the ends with `A..B`.",
        )
    return start, ends[1]
