"""Compares the default branch's entries with the store. While neither has moved, it starts no process."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from gitmem.core.approval import default_branch
from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.repository import file_stamp
from gitmem.store.cache import queries
from gitmem.store.cache.tables import SYNCS
from gitmem.util.errors import GitmemError

_NOTE = "review position"


class Position(NamedTuple):
    """What was compared. It is kept in the cache: comparing again changes nothing."""

    commit: str | None = None
    change: int = -1  # of the cache
    shallow: str = ""  # A deeper history has more to say.
    has_ref: bool = False
    branches: Mapping[str, str | None] = {}  # the tips of those that have entries under review
    failure: str | None = None


def position(ws: Workspace) -> Position:
    return Position(*json.loads(ws.cache.note(_NOTE) or "[]"))


def take_in_review(ws: Workspace) -> None:
    """Never fails: what is here stays readable, and `status` tells what went wrong."""
    default, known = default_branch(ws, retry=True), position(ws)
    if default.commit is None or not (default.layout or known.commit or queries.last_number(ws.cache, SYNCS)):
        return
    shallow = repr(file_stamp(ws.repo.common_dir / "shallow"))
    branches = {ref: ws.repo.resolve(ref) for ref in known.branches}
    now = Position(default.commit, ws.cache.change, shallow, _has_ref(ws), branches)
    if now == known:
        return
    from gitmem.review.comparing_entries import compare

    try:
        now = compare(ws, default, known, now)
    except GitmemError as error:
        now = known._replace(failure=error.message)
    except OSError as error:
        now = known._replace(failure=str(error) or repr(error))
    ws.cache.set_note(_NOTE, json.dumps(now))


def _has_ref(ws: Workspace) -> bool:
    """Whether the team's store is here, so that an id which it lacks is really new."""
    remote = remotes.chosen(ws.repo)
    return bool(ws.repo.resolve(remote.tracking)) if remote else not remotes.urls(ws.repo)
