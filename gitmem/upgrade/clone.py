"""Brings a clone that the first release has used up to date, at its first command."""

from collections.abc import Iterator
from contextlib import suppress

from gitmem.core.workspace import Workspace
from gitmem.git import user_files
from gitmem.git.repository import Repository
from gitmem.review import marks
from gitmem.store.cache import queries
from gitmem.store.event_types import EVENT_TYPES
from gitmem.store.events import Event
from gitmem.util.errors import GitError

_DONE = "upgraded to marks"
_ATTRIBUTE = b" merge=gitmem"


def upgrade_clone(ws: Workspace) -> None:
    if ws.local.get(_DONE):
        return
    written = set(ws.local.all_written())
    if written:
        _mark_pending_changes(ws, written)
    with suppress(OSError, GitError):  # Some sandboxes keep `.git` read-only.
        remove_merge_driver(ws.repo)
    ws.local.set(_DONE, "yes")


def remove_merge_driver(repo: Repository) -> None:
    """It merged the list in AGENTS.md."""
    if "merge.gitmem.driver" not in repo.config():
        return
    file = repo.common_dir / "info" / "attributes"
    rows = file.read_bytes().splitlines(keepends=True) if file.is_file() else []
    kept = [row for row in rows if not row.rstrip().endswith(_ATTRIBUTE)]
    if kept:
        user_files.write(file, b"".join(kept))
    else:
        file.unlink(missing_ok=True)
    repo.git.run("config", "--local", "--remove-section", "merge.gitmem")


def _mark_pending_changes(ws: Workspace, written: set[str]) -> None:
    """What a `syncs` record lists has had its commit. Every other change made here is still to get one."""
    synced: dict[str, list[tuple[int | None, str]]] = {}
    for id, clock, time in _synced(ws):
        synced.setdefault(id, []).append((clock, time))

    def is_pending(event: Event) -> bool:
        runs = synced.get(event.memory, ())
        was_synced = any(
            event.recorded <= time if clock is None else event.clock <= clock for clock, time in runs
        )
        return event.id in written and EVENT_TYPES[event.type].reviewed and not was_synced

    by_place: dict[str, list[Event]] = {}
    for stored in queries.load(ws.cache, queries.select(ws.cache, scopes=["team"], retired=True)):
        for event in filter(is_pending, stored.record.events):
            place = marks.places_of(ws, event.origin.branch, event.origin.worktree or "main")[-1]
            is_revived = event.type == "restore"  # What it brings back is the wording.
            by_place.setdefault(place, []).append(stored.record.heads[-1].event if is_revived else event)
    for place, events in by_place.items():
        marks.mark(ws, events, place)


def _synced(ws: Workspace) -> Iterator[tuple[str, int | None, str]]:
    """For each memory in each record: its last clock by then, if that was noted, and the time."""
    for stored in queries.load(ws.cache, queries.select(ws.cache, collection="syncs", scopes=["team"])):
        first = stored.record.first
        parts = {name: part for name, part in first.data.get("details", {}).items() if isinstance(part, dict)}
        for id in {id for part in parts.values() for id in part}:
            clock = parts.get("clocks", {}).get(id)
            yield id, clock if isinstance(clock, int) else None, first.recorded
