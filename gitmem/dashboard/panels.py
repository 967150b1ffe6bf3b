"""A memory's evidence, ready to draw: its code then and now, and the commit that changed it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.dashboard.diffs import Layout, lay_out
from gitmem.freshness.excerpts import Evidence
from gitmem.freshness.verdicts import FRESHNESS
from gitmem.upkeep.inbox.decisions import can_confirm

BLAME = re.compile(r' in ([0-9a-f]{8}) ".*')  # how a verdict's reason ends, if a commit caused it


class BlamedCommit(NamedTuple):
    id: str
    author: str
    time: str
    subject: str


class Panel(NamedTuple):
    evidence: Evidence
    layout: Layout
    reason: str | None  # without the commit
    commit: BlamedCommit | None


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


def _cause(ws: Workspace, evidence: Evidence) -> tuple[str | None, BlamedCommit | None]:
    reason, now = evidence.reason or "", evidence.now
    blame = BLAME.search(reason)
    blamed = commits_named(ws, [blame[1]]) if blame else []
    if blame and blamed:
        return reason[: blame.start()], blamed[0]
    if evidence.freshness != "touched" or now is None:
        return evidence.reason, None
    committed = ws.repo.git.maybe("rev-parse", "--quiet", "--verify", f"HEAD:{now.path}")
    if committed != ws.judge.checkout.blobs([now.path])[now.path]:
        return f"{reason} (the file has uncommitted edits)", None
    return reason, _last_to_change(ws, now.path, now.lines)


def commits_named(ws: Workspace, ids: Iterable[str]) -> list[BlamedCommit]:
    listed = "\n".join(ids)
    return _log(ws, "--no-walk", "--ignore-missing", "--stdin", input=listed.encode()) if listed else []


def _last_to_change(ws: Workspace, path: str, lines: tuple[int, int]) -> BlamedCommit | None:
    return next(iter(_log(ws, "-1", f"-L{lines[0]},{lines[1]}:{path}")), None)


def _log(ws: Workspace, *args: str, input: bytes = b"") -> list[BlamedCommit]:
    done = ws.repo.git.call("log", "--no-patch", "--format=%H%x00%an%x00%ct%x00%s", *args, input=input)
    commits = []
    for row in done.stdout.decode(errors="replace").split("\n"):
        with suppress(ValueError, OverflowError):
            id, author, seconds, subject = row.split("\0")
            commits.append(
                BlamedCommit(id, author, datetime.fromtimestamp(int(seconds), UTC).isoformat(), subject)
            )
    return commits
