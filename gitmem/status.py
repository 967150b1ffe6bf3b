"""A summary of the store, and of what needs a decision."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.all_memories import all_memories
from gitmem.core.workspace import Workspace
from gitmem.delivery.deliveries import Delivery, SessionTold, last_delivery, recent_sessions
from gitmem.review import waiting as in_review
from gitmem.review.committed import folders
from gitmem.review.problems import Problem, problems
from gitmem.sharing.summary import Summary, summarize
from gitmem.store.cache import queries
from gitmem.upgrade import lists
from gitmem.upkeep.inbox.queue import inbox

PRUNE_ABOVE = 1000  # active memories


class Skipped(NamedTuple):
    scope: str
    path: str
    reason: str


class OnBranch(NamedTuple):
    branch: str
    memories: Sequence[str]


class InReview(NamedTuple):
    """The ids of the memories that wait, by the states of `review.waiting`."""

    marked: Sequence[str] = ()
    listed: Sequence[str] = ()  # on this branch
    on_branches: Sequence[OnBranch] = ()
    not_merged: Sequence[str] = ()
    proposed: Sequence[str] = ()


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
    inbox: dict[str, int]  # how many cards each queue has


def status(ws: Workspace) -> Status:
    memories = all_memories(ws)
    active = [memory for memory in memories if memory.state == "active"]
    found = inbox(ws)
    return Status(
        active=len(active),
        retired=len(memories) - len(active),
        freshness=dict(Counter(memory.freshness for memory in active)),
        scopes=dict(Counter(memory.scope for memory in active)),
        conflicts=sum(bool(memory.conflicts) for memory in memories),
        proposals=queries.count_proposals(ws.cache),
        suggest_prune=len(active) > PRUNE_ABOVE,
        last_delivery=last_delivery(ws.repo.common_dir),
        skipped=[Skipped(*row) for row in queries.skipped_files(ws.cache)],
        sharing=summarize(ws),
        section=review_problems(ws),
        sessions_told=recent_sessions(ws.repo.common_dir),
        review=_in_review(found.in_review),
        is_reviewed=folders(ws).has_review,
        inbox=found.counts(),
    )


def review_problems(ws: Workspace) -> list[Problem]:
    upgrade = [Problem(lists.STEP, lists.HOW)] if lists.has_list(ws) else []
    return upgrade + problems(ws)


def _in_review(found: list[in_review.Waiting]) -> InReview:
    def ids(state: str, branch: str | None = None) -> list[str]:
        return [each.memory.id for each in found if (each.state, each.branch) == (state, branch)]

    branches = dict.fromkeys(each.branch for each in found if each.branch)
    return InReview(
        marked=ids(in_review.MARKED),
        listed=ids(in_review.ON_THIS_BRANCH),
        on_branches=[OnBranch(name, ids(in_review.ON_ANOTHER_BRANCH, name)) for name in branches],
        not_merged=ids(in_review.NOT_MERGED),
        proposed=ids(in_review.PROPOSED),
    )
