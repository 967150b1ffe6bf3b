"""What a change to the code does to the memories that rest on it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmem.core.approval import default_branch
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit, Staged
from gitmem.store.cache import queries
from gitmem.store.links import Link


class Shift(NamedTuple):
    went_stale: list[Memory]
    came_back: list[Memory]


def outdated_by_edits(ws: Workspace, views: Sequence[View]) -> list[Memory]:
    """Those of these memories that went stale since the last commit."""
    stale = [view for view in views if view.memory.freshness == "stale"]
    held = _holding_at_head(ws, stale)
    return [view.memory for view in stale if view.number in held or _saved_since_head(ws, view)]


def outdated_by_staging(ws: Workspace, paths: Collection[str]) -> list[Memory]:
    judge = ws.judge.against(Staged(ws.repo))
    numbers, links = _links_in(ws, paths)
    doubtful = {
        number: None for number, state in zip(numbers, judge.glance(links), strict=True) if state != "holds"
    }
    stale = [v for v in active(ws, list(doubtful), judge=judge) if v.memory.freshness == "stale"]
    held = _holding_at_head(ws, stale)
    # A memory about work that is not staged yet still holds in the working tree, and is not outdated.
    recent = [view.number for view in stale if view.number not in held and _saved_since_head(ws, view)]
    held |= {view.number for view in active(ws, recent) if view.memory.freshness == "stale"}
    return [view.memory for view in stale if view.number in held]


def shift_since(ws: Workspace, old: str, paths: Collection[str]) -> Shift:
    """How the memories on these paths fare in the working tree, compared with the commit `old`."""
    judge = ws.judge.against(Commit(ws.repo, old))
    owners, links = _links_in(ws, paths)
    states = zip(owners, judge.glance(links), ws.judge.glance(links), strict=True)
    numbers = list({number: None for number, then, now in states if then != now or now == "missing"})
    before = {view.number: view.memory for view in active(ws, numbers, judge=judge)}
    pairs = [(before[view.number], view.memory) for view in active(ws, numbers) if view.number in before]
    return Shift(
        [now for then, now in pairs if now.freshness == "stale" and not then.withheld],
        [now for then, now in pairs if then.freshness == "stale" and not now.withheld],
    )


def changed_on_branch(ws: Workspace) -> list[str]:
    """The files that differ from where this branch left the default one, uncommitted edits included."""
    git, head = ws.repo.git, ws.repo.head().commit
    if not head or not ws.repo.root:
        return []
    base = git.maybe("merge-base", head, default_branch(ws).commit or head) or head
    changed = git.fields("diff", "--name-only", "--no-renames", "-z", base, "--")
    return changed + git.fields("ls-files", "--others", "--exclude-standard", "--directory", "-z")


def _links_in(ws: Workspace, paths: Collection[str]) -> tuple[list[int], list[Link]]:
    """Every link to these files that any checkout may show, and beside it the number of its record."""
    numbers = queries.select(ws.cache, scopes=SCOPES, terms=[("path", paths)])
    found = [(number, link) for number, link in queries.links_of(ws.cache, numbers) if link.path in paths]
    return [number for number, _ in found], [link for _, link in found]


def _holding_at_head(ws: Workspace, views: Sequence[View]) -> set[int]:
    if not views:
        return set()
    judge = ws.judge.against(Commit(ws.repo, ws.repo.head().commit))
    then = active(ws, [view.number for view in views], judge=judge)
    return {view.number for view in then if not view.memory.withheld}


def _saved_since_head(ws: Workspace, view: View) -> bool:
    """Then it may rest on code that no commit has held."""
    head = ws.repo.head().commit
    return view.memory.written_here and any(v.event.origin.head == head for v in view.revision.versions)
