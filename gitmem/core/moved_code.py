"""Finds the memories whose code is in some files now, wherever it was when they were linked.

Judging the whole store would tell. Instead, a list of the links whose code may have left its file is kept up to
date from text alone, and only those that may have arrived in the files in question are judged.
"""

import os
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from gitmem.core.dependence import written_or_edited
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import MOST_ARGUMENTS
from gitmem.freshness.clues import clues_in
from gitmem.freshness.judge import Judge
from gitmem.store.cache import queries
from gitmem.store.cache.queries import StoredRecord
from gitmem.store.links import Link


class Departure(NamedTuple):
    number: int  # of the record
    path: str  # the linked file
    clue: str


def resting_in(ws: Workspace, places: Collection[str]) -> set[int]:
    """The records whose code is in these files or folders. A file that is gone stands for what it held."""
    linked = set(queries.select(ws.cache, collection=None, retired=True, under=places))
    departed = departures(ws, ws.judge)
    others = [departure for departure in departed if departure.number not in linked]
    clues = _clues_in(ws, places) if others else None
    doubtful = {d.number for d in departed if d.number in linked or clues is None or d.clue in clues}
    there = {view.number for view in views(ws, sorted(doubtful)) if _rests_in(ws, view.memory, places)}
    return (linked - doubtful) | there


def departures(ws: Workspace, judge: Judge) -> list[Departure]:
    """It looks again only at the records that were written, or whose files changed, since the last call."""
    key = f"departures from {type(judge.checkout).__name__} {ws.repo.git_dir}"
    kept: tuple[int, dict[str, str | None], list[Any]] = judge.cache.get(key) or (-1, {}, [])
    change, blobs_then, rows = kept
    linked = blobs_then if change == ws.cache.change else queries.term_values(ws.cache, "path")
    blobs = judge.checkout.blobs(linked)
    if (change, blobs_then) == (ws.cache.change, blobs):
        return [Departure(*row) for row in rows]
    edited = [path for path, blob in blobs.items() if blobs_then.get(path, blob) != blob]
    numbers = written_or_edited(ws, change, edited)
    found = [Departure(*row) for row in rows if row[0] not in numbers]
    # Few links have left, so only their records are worth folding.
    suspects = {one.number for one in _departures_of(judge, queries.links_of(ws.cache, numbers))}
    records = queries.load(ws.cache, sorted(suspects))
    found += _departures_of(
        judge, [(stored.number, link) for stored in records for link in _newest_links(ws, stored)]
    )
    judge.cache.put(key, (ws.cache.change, blobs, found))
    judge.cache.flush()
    return found


def _departures_of(judge: Judge, links: list[tuple[int, Link]]) -> list[Departure]:
    links.sort(key=lambda pair: (pair[1].path, pair[1].blob))
    found = zip(links, judge.clues([link for _, link in links]), strict=True)
    return [Departure(number, link.path, clue) for (number, link), clues in found for clue in sorted(clues)]


def _newest_links(ws: Workspace, stored: StoredRecord) -> Iterator[Link]:
    """Confirming a memory where its code is now ends the departure, and so does forgetting it."""
    for revision in stored.record.heads if stored.scope in SCOPES else ():
        for version in revision.versions[-1:]:
            is_ours = stored.scope != "user" or version.event.origin.project == ws.local.project()
            if is_ours and not stored.record.retired_by(revision):
                yield from version.links


def _clues_in(ws: Workspace, places: Collection[str]) -> set[str] | None:
    """HEAD's count too, since an edit may just have removed the code. None if there are too many files."""
    repo = ws.repo
    folders = {place for place in places if repo.root and os.path.isdir(repo.root / place)}
    if len(folders) > MOST_ARGUMENTS:
        return None
    inside = repo.git.fields("ls-files", "-z", "-co", "--exclude-standard", "--", *folders) if folders else []
    return clues_in(repo, {*places, *inside} - folders, repo.head().commit)


def _rests_in(ws: Workspace, memory: Memory, places: Collection[str]) -> bool:
    blobs = ws.judge.checkout.blobs([link.path for link in memory.links])
    paths = [*memory.paths_now, *(path for path, blob in blobs.items() if blob is None)]
    return any(path == place or path.startswith(f"{place}/") for path in paths for place in places)
