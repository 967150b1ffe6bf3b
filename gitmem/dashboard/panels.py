"""A memory's evidence, ready to draw: its code then and now, and the commit that changed it."""

from functools import lru_cache
from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.dashboard import commits
from gitmem.dashboard.commits import Commit
from gitmem.dashboard.diffs import Layout, lay_out
from gitmem.freshness.excerpts import Evidence
from gitmem.freshness.verdicts import FRESHNESS
from gitmem.upkeep.inbox.decisions import can_confirm


class Panel(NamedTuple):
    evidence: Evidence
    layout: Layout
    reason: str | None  # without the commit
    commit: Commit | None


def panels(ws: Workspace, memory: Memory, stamp: str, most_lines: int) -> list[Panel]:
    """Worst first. Asking git is the dearest part of a page, so they are kept while nothing changes."""
    if memory.is_foreign:
        return []
    return _panels(ws, memory.id, most_lines, (stamp, memory.reason, ws.repo.head()))


@lru_cache(maxsize=200)
def _panels(ws: Workspace, id: str, most_lines: int, valid_for: object) -> list[Panel]:
    view = find(ws, id)
    found = sorted(ws.judge.evidence(view.revision), key=lambda each: -FRESHNESS.index(each.freshness))
    return [Panel(each, lay_out(each, view.memory.text, most_lines), *_cause(ws, each)) for each in found]


def offers_confirm(ws: Workspace, memory: Memory, shown: list[Panel]) -> bool:
    """Searching for code is dear, and needless if every panel shows it."""
    has_its_code = all(panel.evidence.now for panel in shown)
    return memory.freshness in ("stale", "touched") and (has_its_code or can_confirm(ws, memory))


def _cause(ws: Workspace, evidence: Evidence) -> tuple[str | None, Commit | None]:
    reason, now = evidence.reason or "", evidence.now
    blame = commits.BLAME.search(reason)
    blamed = commits.named(ws, [blame[1]]) if blame else []
    if blame and blamed:
        return reason[: blame.start()], blamed[0]
    if evidence.freshness != "touched" or now is None:
        return evidence.reason, None
    committed = ws.repo.git.maybe("rev-parse", "--quiet", "--verify", f"HEAD:{now.path}")
    if committed != ws.judge.checkout.blobs([now.path])[now.path]:
        return f"{reason} (the file has uncommitted edits)", None
    return reason, commits.last_to_change(ws, now.path, now.lines)
