"""Takes in what landed on the default branch. While that has not moved, it starts no process."""

import json
from contextlib import suppress
from typing import NamedTuple

from gitmem.cache.tables import SYNCS
from gitmem.core.approval import Default, default_branch
from gitmem.core.workspace import Workspace
from gitmem.errors import GitmemError
from gitmem.git.repository import file_stamp


class Position(NamedTuple):
    """How far the default branch was read. It is kept in the cache: reading it again changes nothing."""

    commit: str | None = None
    shallow: str = ""  # A deeper history has more to say.
    sync: int = 0  # the number of the last sync's record that was known by then
    had_section: bool = False
    lost: str | None = None  # the commit that removed or emptied the section


def position(ws: Workspace) -> Position:
    return Position(*json.loads(ws.cache.note("flow") or "[]"))


def flow_back(ws: Workspace) -> None:
    default, known = default_branch(ws), position(ws)
    if default.commit is None:
        return
    sql = "SELECT coalesce(max(number), 0) FROM records WHERE collection = ?"
    ((sync,),) = ws.cache.rows(sql, [SYNCS])
    shallow = repr(file_stamp(ws.repo.common_dir / "shallow"))
    now = known._replace(commit=default.commit, shallow=shallow, sync=sync)
    if now != known:
        # In a sandbox that keeps `.git` read-only, reading must go on.
        with suppress(GitmemError, OSError):
            if default.has_section or known.had_section or sync:
                now = _advance(ws, default, known, now)
            ws.cache.set_note("flow", json.dumps(now))


def _advance(ws: Workspace, default: Default, known: Position, now: Position) -> Position:
    tip, start = default.commit or "", _start(ws, known, now)
    if start == tip:
        return now
    from gitmem.features.review.deriving import derive
    from gitmem.features.review.merged_commits import landings

    found = landings(ws.repo, start, tip, ws.progress)
    lost = derive(ws, found, default.branch, known.lost if start else None)
    return now._replace(had_section=known.had_section or any(landing.after for landing in found), lost=lost)


def _start(ws: Workspace, known: Position, now: Position) -> str | None:
    """The record of a sync can arrive after the commit that it landed in, which is then read again."""
    if known.commit is None or known.shallow != now.shallow or not ws.repo.read_object(known.commit):
        return None
    sql = """SELECT events.id, created FROM records JOIN events ON memory = records.id
        WHERE number > ? AND collection = ?"""
    arrived = dict(ws.cache.rows(sql, [known.sync, SYNCS]))
    if not (times := [arrived[id] for id in arrived.keys() - ws.local.written_here(arrived)]):
        return known.commit
    from datetime import datetime

    before = max(int(datetime.fromisoformat(min(times)).timestamp()) - 1, 0)
    return ws.repo.git.maybe("rev-list", "-1", "--first-parent", f"--min-age={before}", known.commit) or None
