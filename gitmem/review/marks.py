"""Rule 1: a change to a team memory is marked for the branch that it was made on, until a commit holds its file.

A mark names an event. It stays in this clone, and afterwards tells which commit the event travels with.
"""

import json
import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git.default_branch import LOCAL, default_branch
from gitmem.review.committed import folders
from gitmem.review.layout import PLACE_KEY, places_of_branch, renew_marks_stamp, worktree_name
from gitmem.store import labels
from gitmem.store.cache import review_tables
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import Event
from gitmem.store.fold import Record

_ANY_OF = "IN (SELECT value FROM json_each(?))"
_SELECT = "SELECT event, memory, place, written_after, held_by FROM marks"


class Mark(NamedTuple):
    event: str
    memory: str
    place: str  # a branch, or a worktree's next commit
    written_after: str | None = None  # once its file is written: the worktree, and its last commit
    held_by: str | None = None  # the commit


def places_of(ws: Workspace, branch: str | None, worktree: str) -> list[str]:
    """The last is the one that new marks get. No branch has a space in its name."""
    next_commit = f"worktree {worktree}"
    if branch is None:
        return [next_commit]
    own = places_of_branch(ws.repo, branch)
    return [*own, next_commit] if branch == default_branch(ws.repo).name else [next_commit, *own]


def places_here(ws: Workspace) -> list[str]:
    return places_of(ws, ws.repo.current_branch(), worktree_name(ws.repo))


def branches_by_place(ws: Workspace, *filters: str) -> dict[str, str]:
    """Of the local branches that pass these options of `git for-each-ref`."""
    names = ws.repo.git.maybe("for-each-ref", "--format=%(refname:lstrip=2)", *filters, LOCAL) or ""
    return {place: name for name in names.split() for place in places_of_branch(ws.repo, name)}


def waiting_at(ws: Workspace, places: Sequence[str], ids: Collection[str] | None = None) -> list[Mark]:
    """Those that no commit holds yet, oldest first."""
    if ids is not None:
        return [each for each in on_memories(ws, ids) if each.place in places and not each.held_by]
    sql = f"{_SELECT} WHERE held_by IS NULL AND place {_ANY_OF} ORDER BY rowid"
    return [Mark(*row) for row in ws.local.rows(sql, [json.dumps(places)])]


def waiting(ws: Workspace) -> list[Mark]:
    """Those that no commit holds yet, on any branch."""
    return [Mark(*row) for row in ws.local.rows(f"{_SELECT} WHERE held_by IS NULL")]


def written(ws: Workspace) -> list[Mark]:
    """Those whose files are written, and may have been committed since."""
    return [Mark(*row) for row in ws.local.rows(f"{_SELECT} WHERE held_by IS NULL AND written_after NOTNULL")]


def on_memories(ws: Workspace, ids: Collection[str]) -> list[Mark]:
    rows = ws.local.rows(f"{_SELECT} WHERE memory {_ANY_OF} ORDER BY rowid", [json.dumps(list(ids))])
    return [Mark(*row) for row in rows]


def mark_changes(ws: Workspace, events: Sequence[Event], records: dict[str, Record]) -> None:
    """Mark what a writer adds. `records` are the memories as it saw them."""
    marked: list[Event] = []
    for event in events:
        if event.collection != "memories":
            continue
        record = records.get(event.memory)
        if event.type == "restore" and record:
            marked += _restoring(ws, event, record)
        elif event.type == "repeat" and record:
            marked += [record.heads[-1].event, event]
        elif EVENT_TYPES[event.type].reviewed:
            marked.append(event)
    _add(ws, marked, None)


def mark(ws: Workspace, events: Sequence[Event], place: str | None = None) -> None:
    """Mark changes that the store has already, whoever made them."""
    _add(ws, events, place)
    review_tables.touch(ws.cache, {event.memory for event in events})


def unmark(ws: Workspace, found: Collection[Mark]) -> None:
    _change(ws, "DELETE FROM marks", found)
    review_tables.touch(ws.cache, {each.memory for each in found})


def note_written(ws: Workspace, found: Iterable[Mark], after: str) -> None:
    _change(ws, "UPDATE marks SET written_after = ?", found, after)


def note_held(ws: Workspace, found: Collection[Mark], commit: str) -> None:
    _change(ws, "UPDATE marks SET held_by = ?", found, commit)
    review_tables.touch(ws.cache, {each.memory for each in found})


def _restoring(ws: Workspace, restore: Event, record: Record) -> list[Event]:
    """An undo takes a mark away. Restoring anything else marks the wording that returns."""
    undone = set(restore.data["undoes"])
    taken = [each for each in waiting_at(ws, places_here(ws), [record.id]) if each.event in undone]
    _change(ws, "DELETE FROM marks", taken)
    undone -= {each.event for each in taken}
    in_force = [*record.retirements, *(revision.event for revision in record.heads)]
    named = [e.data.get("revisions") or e.data.get("supersedes", []) for e in in_force if e.id in undone]
    returning = [record.revisions[id].event for ids in named for id in ids if id in record.revisions]
    if returning:
        return [max(returning, key=lambda event: event.clock), restore]
    relabellings = (event for event in record.events if event.type == "label" and event.id in undone)
    return [restore] if any(not labels.changes(record.labels, event.data) for event in relabellings) else []


def _place_for_new_marks(ws: Workspace) -> str:
    """Where the settings are read-only, as in some sandboxes, the branch's name remains its place."""
    branch = ws.repo.current_branch()
    if branch and places_here(ws)[-1] == branch and folders(ws).has_review:
        ws.repo.git.maybe("config", "--local", PLACE_KEY.format(branch), f"branch {os.urandom(8).hex()}")
    return places_here(ws)[-1]


def _add(ws: Workspace, events: Sequence[Event], place: str | None) -> None:
    if events:
        place = place or _place_for_new_marks(ws)
        rows = [(event.id, event.memory, place) for event in events]
        sql = "INSERT OR REPLACE INTO marks (event, memory, place) VALUES (?, ?, ?)"
        ws.local.change(lambda db: db.executemany(sql, rows))
        ws.has_marked = True
        renew_marks_stamp(ws.repo)


def _change(ws: Workspace, statement: str, found: Iterable[Mark], *values: str) -> None:
    rows = [(*values, each.memory, each.event, each.place) for each in found]
    if rows:
        ws.local.change(
            lambda db: db.executemany(f"{statement} WHERE memory = ? AND event = ? AND place = ?", rows)
        )
        renew_marks_stamp(ws.repo)
