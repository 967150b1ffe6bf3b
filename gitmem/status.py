"""A summary of the store, and of what needs a decision."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.all_memories import all_memories
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.delivery.deliveries import Delivery, SessionTold, last_delivery, recent_sessions
from gitmem.review.awaiting import awaiting, is_in_use
from gitmem.review.problems import Problem, outdated, problems
from gitmem.sharing.summary import Summary, summarize
from gitmem.store.cache import queries
from gitmem.upkeep.stats.decisions import waiting


class Skipped(NamedTuple):
    scope: str
    path: str
    reason: str


class OnBranch(NamedTuple):
    branch: str
    memories: Sequence[str]


class InReview(NamedTuple):
    """The ids of the memories that `awaiting.Awaiting` describes."""

    proposed: Sequence[str] = ()
    listed: Sequence[str] = ()
    unlisted: Sequence[str] = ()
    left_out: Sequence[str] = ()  # only this clone's own, since it is for their author to try again
    abandoned: Sequence[str] = ()
    on_branches: Sequence[OnBranch] = ()


class Status(NamedTuple):
    active: int
    retired: int
    freshness: dict[str, int]
    scopes: dict[str, int]
    conflicts: int
    proposals: int  # from a model
    suggest_prune: bool
    last_delivery: Delivery | None  # to an agent, by a hook or the `context` tool
    skipped: list[Skipped]  # files on a ref that are not valid events
    sharing: Summary
    section: list[Problem]  # with review's files
    sessions_told: list[SessionTold]  # what the last agent sessions got unasked
    review: InReview
    is_reviewed: bool  # whether the project reviews its memories


def status(ws: Workspace) -> Status:
    memories = all_memories(ws)
    active = [memory for memory in memories if memory.state == "active"]
    waits = waiting(ws)
    return Status(
        active=len(active),
        retired=len(memories) - len(active),
        freshness=dict(Counter(memory.freshness for memory in active)),
        scopes=dict(Counter(memory.scope for memory in active)),
        conflicts=sum(bool(memory.conflicts) for memory in memories),
        proposals=waits.proposals,
        suggest_prune=waits.suggest_prune,
        last_delivery=last_delivery(ws.repo.common_dir),
        skipped=[Skipped(*row) for row in queries.skipped_files(ws.cache)],
        sharing=summarize(ws),
        section=problems(ws) + outdated(ws),
        sessions_told=recent_sessions(ws.repo.common_dir),
        review=_in_review(ws),
        is_reviewed=is_in_use(ws),
    )


def _in_review(ws: Workspace) -> InReview:
    found = awaiting(ws)
    return InReview(
        proposed=_ids(found.proposed),
        listed=_ids(found.listed),
        unlisted=_ids(found.unlisted),
        left_out=[memory.id for memory in found.left_out if memory.written_here],
        abandoned=_ids(found.abandoned),
        on_branches=[OnBranch(branch, _ids(memories)) for branch, memories in found.on_branches.items()],
    )


def _ids(memories: list[Memory]) -> list[str]:
    return [memory.id for memory in memories]
