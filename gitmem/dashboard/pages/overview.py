"""The store in numbers, and its exchange with the team."""

from datetime import UTC, date, datetime
from functools import lru_cache

from starlette.responses import Response

from gitmem import Memories
from gitmem.dashboard.charts import Day, axis, over_time
from gitmem.dashboard.memory_index import MemoryIndex
from gitmem.dashboard.visits import Reply, Visit, action, page
from gitmem.delivery.deliveries import recent_sessions
from gitmem.delivery.replies import describe_told
from gitmem.freshness.verdicts import FRESHNESS
from gitmem.memories import current
from gitmem.sharing import transfer
from gitmem.sharing.summary import Summary, purge_news, summarize, waiting_news
from gitmem.sharing.transfer import Transfer
from gitmem.upkeep.stats import Deliveries, deliveries
from gitmem.util.text import counted

_LISTED = 6


def show(visit: Visit) -> Response:
    days = _days(visit.memories, visit.state.memory_index, datetime.now(UTC).date())
    summary, delivered = _activity(visit.memories, visit.state.version)
    with current(visit.memories) as ws:
        sessions = recent_sessions(ws.repo.common_dir)
    return visit.render(
        "overview.html",
        FRESHNESS=FRESHNESS,
        days=days,
        up=axis([0, 1, *(day.holding + day.stale + day.retired for day in days)], whole=True),
        delivered=delivered,
        sessions=sessions,
        describe_told=describe_told,
        sharing=summary,
        notices=([summary.failure] if summary.failure else [])
        + waiting_news(summary.waiting)
        + purge_news(summary.purged, summary.held),
    )


# A password prompt would wait unseen in the terminal.
def push(visit: Visit) -> Reply:
    with visit.project.workspace_apart() as ws:
        done = transfer.push(ws, prompts=False)
    sent = (
        f"Pushed {counted(len(done.sent))} to {done.remote}." if done.sent else "There was nothing to push."
    )
    return Reply(f"{sent} {_pulled(done)}".strip())


def pull(visit: Visit) -> Reply:
    with visit.project.workspace_apart(intake=False) as ws:
        done = transfer.pull(ws, prompts=False)
    return Reply(_pulled(done) or f"{done.remote} has nothing new.")


def _pulled(done: Transfer) -> str:
    news = len({*done.received, *done.purged})
    return f"Pulled {counted(news)} from {done.remote}." if news else ""


@lru_cache(maxsize=1)
def _days(memories: Memories, index: MemoryIndex, today: date) -> list[Day]:
    with current(memories) as ws:
        return over_time(ws, index.memories, today)


@lru_cache(maxsize=4)
def _activity(memories: Memories, version: str) -> tuple[Summary, Deliveries]:
    with current(memories) as ws:
        return summarize(ws), deliveries(ws, _LISTED)


ROUTES = [
    page("/{project}/overview", show),
    action("/{project}/do/push", push),
    action("/{project}/do/pull", pull),
]
