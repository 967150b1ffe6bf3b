"""What awaits a decision, cheaply enough for a hook."""

from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.conflicts.concurrent import in_conflict

PRUNE_ABOVE = 1000


class Waiting(NamedTuple):
    conflicts: int
    proposals: int
    suggest_prune: bool


def waiting(ws: Workspace) -> Waiting:
    size = queries.count_unretired(ws.cache)
    proposals = queries.select(ws.cache, collection="proposals", scopes=["private"])
    return Waiting(len(in_conflict(ws)), len(proposals), size > PRUNE_ABOVE)
