"""A memory's evidence with the commits that changed it, and the store's freshness over time."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.lookup import find
from gitmem.core.workspace import Workspace
from gitmem.dashboard.census import Census
from gitmem.freshness.excerpts import Evidence as Evidence
from gitmem.freshness.excerpts import Excerpt as Excerpt
from gitmem.memories import Memories, current

_CULPRIT = re.compile(r' in ([0-9a-f]{8}) ".*')
_BARS = 36
_STEPS_IN_DAYS = (1, 2, 7, 14, 30, 91, 365)


class Commit(NamedTuple):
    id: str
    author: str
    time: str
    subject: str


class Exhibit(NamedTuple):
    evidence: Evidence
    what: str | None  # the reason, without the commit
    commit: Commit | None


class Day(NamedTuple):
    day: date
    holding: int
    stale: int
    retired: int


def exhibits(memories: Memories, id: str) -> list[Exhibit]:
    with current(memories) as ws:
        view = find(ws, id)
        if view.memory.is_foreign:
            return []
        return [_exhibit(ws, evidence) for evidence in ws.judge.evidence(view.revision)]


_DAYS: WeakKeyDictionary[Census, tuple[date, list[Day]]] = WeakKeyDictionary()


def over_time(memories: Memories, counted: Census) -> list[Day]:
    """Verdicts are never stored, so a memory counts as stale from the commit that made it so."""
    with current(memories) as ws:
        today = datetime.now(UTC).date()
        if counted in _DAYS and _DAYS[counted][0] == today:
            return _DAYS[counted][1]
        stale = [(m, _CULPRIT.search(m.reason or "")) for m in counted.active if m.freshness == "stale"]
        times = {commit.id[:8]: commit.time for commit in _commits(ws, {c[1] for _, c in stale if c})}
        now = today.isoformat()
        days = _days(
            today,
            sorted(m.created[:10] for m in counted.memories if m.freshness != "elsewhere"),
            sorted(max(m.created, min(now, times.get(c[1], now) if c else now))[:10] for m, c in stale),
            sorted(
                m.updated[:10] for m in counted.memories if m.state != "active" and m.freshness != "elsewhere"
            ),
        )
        _DAYS[counted] = (today, days)
        return days


def _days(today: date, saved: list[str], outdated: list[str], retired: list[str]) -> list[Day]:
    span = (today - date.fromisoformat(saved[0])).days if saved else 0
    step = next((step for step in _STEPS_IN_DAYS if span < step * _BARS), _STEPS_IN_DAYS[-1])
    days = []
    for back in range(min(max(span // step, 13), _BARS), -1, -1):
        day = today - timedelta(days=back * step)
        every, stale, gone = (bisect_right(dates, day.isoformat()) for dates in (saved, outdated, retired))
        days.append(Day(day, every - stale - gone, stale, gone))
    return days


def _exhibit(ws: Workspace, evidence: Evidence) -> Exhibit:
    reason, now = evidence.reason or "", evidence.now
    if (culprit := _CULPRIT.search(reason)) and (commits := _commits(ws, [culprit[1]])):
        return Exhibit(evidence, reason[: culprit.start()], commits[0])
    if evidence.freshness != "touched" or now is None:
        return Exhibit(evidence, evidence.reason, None)
    committed = ws.repo.git.maybe("rev-parse", "--quiet", "--verify", f"HEAD:{now.path}")
    if committed != ws.judge.checkout.blobs([now.path])[now.path]:
        return Exhibit(evidence, f"{reason} (the file has uncommitted edits)", None)
    last = _log(ws, "-1", f"-L{now.lines[0]},{now.lines[1]}:{now.path}")
    return Exhibit(evidence, reason, last[0] if last else None)


def _commits(ws: Workspace, ids: Iterable[str]) -> list[Commit]:
    listed = "\n".join(ids)
    return _log(ws, "--no-walk", "--ignore-missing", "--stdin", input=listed.encode()) if listed else []


def _log(ws: Workspace, *args: str, input: bytes = b"") -> list[Commit]:
    plain = ("--no-patch", "--format=%H%x00%an%x00%ct%x00%s")
    commits = []
    for row in (
        ws.repo.git.call("log", *plain, *args, input=input).stdout.decode(errors="replace").split("\n")
    ):
        with suppress(ValueError, OverflowError):
            id, author, seconds, subject = row.split("\0")
            commits.append(Commit(id, author, datetime.fromtimestamp(int(seconds), UTC).isoformat(), subject))
    return commits
