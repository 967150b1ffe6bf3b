"""How many memories held, were stale and were retired on each day."""

from bisect import bisect_right
from datetime import date, timedelta
from typing import NamedTuple

from gitmem.core.memory import Memory
from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.dashboard import commits
from gitmem.store.cache import queries

_FEWEST_BARS, _MOST_BARS = 13, 36
_STEPS_IN_DAYS = (1, 2, 7, 14, 30, 91, 365)


class Day(NamedTuple):
    day: date
    holding: int
    stale: int
    retired: int


def over_time(ws: Workspace, memories: list[Memory], today: date) -> list[Day]:
    here = [memory for memory in memories if memory.freshness != "elsewhere"]
    saved = sorted(memory.created[:10] for memory in here)
    retired = sorted(memory.updated[:10] for memory in here if memory.state != "active")
    outdated = _days_of_going_stale(
        ws, [m for m in here if (m.state, m.freshness) == ("active", "stale")], today
    )
    days = []
    for day in _days_to_show(date.fromisoformat(saved[0]) if saved else today, today):
        every, stale, gone = (bisect_right(dates, day.isoformat()) for dates in (saved, outdated, retired))
        days.append(Day(day, every - stale - gone, stale, gone))
    return days


def _days_of_going_stale(ws: Workspace, stale: list[Memory], today: date) -> list[str]:
    """Verdicts are never stored, so a memory counts as stale from the commit that made it so."""
    wanted = {memory.id for memory in stale}
    numbers = [number for number, id in queries.ids_by_number(ws.cache).items() if id in wanted]
    reasons = {v.memory.id: v.memory.reason for v in views(ws, numbers, judge=ws.judge.naming_commits())}
    blames = [commits.BLAME.search(reasons.get(memory.id) or "") for memory in stale]
    ids = [blame[1] if blame else "" for blame in blames]
    times = {commit.id[:8]: commit.time for commit in commits.named(ws, set(ids) - {""})}
    now = today.isoformat()
    return sorted(max(m.created, min(now, times.get(id, now)))[:10] for m, id in zip(stale, ids, strict=True))


def _days_to_show(first: date, today: date) -> list[date]:
    span = (today - first).days
    step = next((step for step in _STEPS_IN_DAYS if span < step * _MOST_BARS), _STEPS_IN_DAYS[-1])
    bars = min(max(span // step, _FEWEST_BARS), _MOST_BARS)
    return [today - timedelta(days=back * step) for back in range(bars, -1, -1)]
