"""What memories rest on: their evidence then and now, and what a change would outdate."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.moved_code import departures
from gitmem.core.scopes import SCOPES
from gitmem.core.views import active
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit, Staged
from gitmem.freshness.judge import Judge
from gitmem.git.repository import Repository
from gitmem.store.cache import queries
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


def outdated_by(ws: Workspace, revisions: str | None = None) -> list[Memory]:
    """The memories that hold before a range of commits and are stale after it; by default, the staged change."""
    repo = ws.repo
    start, end = _ends(repo, revisions) if revisions is not None else (repo.head().commit, None)
    judge = ws.judge.against(Commit(repo, end) if end else Staged(repo))
    views = active(ws, _concerned(ws, judge, start, end), judge=judge)
    stale = [view for view in views if view.memory.freshness == "stale"]
    before = ws.judge.against(Commit(repo, start)).verdicts([view.revision for view in stale])
    return [view.memory for view, was in zip(stale, before, strict=True) if was.freshness != "stale"]


def _concerned(ws: Workspace, judge: Judge, start: str | None, end: str | None) -> list[int]:
    """The records that link a file which the change touches, or whose code may have moved into one."""
    sides = (start, end) if start and end else ("--cached",)
    changed = ws.repo.git.fields("diff", "--name-only", "--no-renames", "--no-relative", "-z", *sides, "--")
    numbers = {*queries.having(ws.cache, "path", changed), *(one.number for one in departures(ws, judge))}
    return queries.select(ws.cache, scopes=SCOPES, among=numbers)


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
