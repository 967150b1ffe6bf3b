"""Rule 3: a change to a file on the default branch becomes an event. While nothing moves, this starts no process."""

import json
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.default_branch import default_branch
from gitmem.git.repository import file_stamp
from gitmem.review import committed
from gitmem.review.layout import has_folder, worktree_name
from gitmem.store.cache import review_tables
from gitmem.util.errors import GitmemError


class Position(NamedTuple):
    """What one worktree last compared. It is kept in the cache: comparing again changes nothing."""

    default_commit: str | None = None
    checkout: str = ""  # HEAD, its reflog, and whether files are written
    history: str = ""  # A deeper history, or the ref's arrival, has more to say.
    change: int = -1  # of the cache
    failure: str | None = None


def position(ws: Workspace) -> Position:
    return Position(*json.loads(ws.cache.value(_note(ws)) or "[]"))


def take_in_review(ws: Workspace, earlier_layout: committed.EarlierLayout) -> None:
    """Never fails: what is here stays readable, and `status` tells what went wrong."""
    repo, known = ws.repo, position(ws)
    default = default_branch(repo)
    checkout = (
        repo.head(),
        file_stamp(repo.git_dir / "logs/HEAD"),
        has_folder(repo),
        remotes.is_private(repo),
    )
    history = (file_stamp(repo.common_dir / "shallow"), has_ref(ws))
    now = Position(default.commit, repr(checkout), repr(history), ws.cache.change)
    has_moved = (now.default_commit, now.checkout) != (known.default_commit, known.checkout)
    try:
        if has_moved or known.failure or committed.is_outdated(ws):
            committed.refresh(ws, default, earlier_layout)
        state = committed.folders(ws)
        if not (state.has_folder or state.has_review):
            now = now._replace(change=-1)
        elif now != known:
            now = _compare(ws, known, now, has_moved)
    except GitmemError as error:  # A partial clone may be offline.
        now = known._replace(failure=error.message)
    except OSError as error:
        now = known._replace(failure=str(error) or repr(error))
    if now != known:
        ws.cache.set_value(_note(ws), json.dumps(now))


def has_ref(ws: Workspace) -> bool:
    """Whether the team's store is here, so that an id which it lacks is really new."""
    remote = remotes.chosen(ws.repo)
    return bool(ws.repo.resolve(remote.tracking)) if remote else not remotes.urls(ws.repo)


def _compare(ws: Workspace, known: Position, now: Position, has_moved: bool) -> Position:
    from gitmem.review.comparing import follow_files
    from gitmem.review.due import close_marks

    afresh, change = known.history != now.history, ws.cache.change
    ids = review_tables.changed_ids(ws.cache, -1 if afresh else known.change)
    if afresh or has_moved:
        ids |= review_tables.ids_without_memory(ws.cache)
    ids = follow_files(ws, ids, afresh=afresh, has_ref=has_ref(ws), since=known.default_commit)
    if has_moved:
        ids |= close_marks(ws)
    # Our own writes need no second look, but another process may have written meanwhile.
    is_alone = review_tables.changed_ids(ws.cache, change) <= ids
    return now._replace(change=ws.cache.change if is_alone else change)


def _note(ws: Workspace) -> str:
    return f"review position of {worktree_name(ws.repo)}"
