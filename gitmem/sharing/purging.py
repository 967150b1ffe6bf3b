"""Taking a memory out of a store: for good, or into another scope."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.cache import queries
from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.scopes import GUEST
from gitmem.core.secrets import find_secret
from gitmem.core.usage import forget_queries
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.errors import GitmemError, InputError
from gitmem.git import remotes
from gitmem.memories import Memories, current
from gitmem.sharing import api, exchange, moving, state, traces, union
from gitmem.sharing.intake import settling


class Purged(NamedTuple):
    purged: list[str]
    pushed: list[str]  # the remotes that no longer have them
    unpushed: dict[str, str]  # by scope, why its remote has not heard yet
    files: list[str]  # tracked, and still holding the text
    commits: list[str]  # that add it
    searched_all_commits: bool
    memories: list[str]  # others that hold it, or that a model drew from it
    on_disk: bool  # this clone's git still stores an event, until it collects garbage


def purge(memories: Memories, ids: Sequence[str], *, prompts: bool = True) -> Purged:
    """Remove memories from their store's history and the cache, and tell the remote at once."""
    with current(memories) as ws:
        found = [find(ws, id) for id in ids]
        if guest := next((view for view in found if view.scope.startswith(GUEST)), None):
            raise InputError(
                f"{guest.memory.short_id} is a guest's, and read-only.",
                hint="Purge it in its own repository.",
            )
        wanted = traces.needles(view.record for view in found)
        pushed, unpushed, on_disk = [], {}, False
        for scope in sorted({view.scope for view in found}):
            store = ws.scopes.writable(scope)
            records = [view.record for view in found if view.scope == scope]
            files = store.files(store.tip() or "")
            blobs = [
                files[event.path] for record in records for event in record.events if event.path in files
            ]
            union.purge(store, {record.id for record in records})
            ws.cache.catch_up()
            forget_queries(ws)
            if remote := remotes.chosen(store.repo):
                try:
                    if not ws.settings.flag("autoPush", default=True):
                        raise InputError("gitmem.autoPush is off.", hint="")
                    api.push(memories, scope, prompts=prompts)
                    pushed.append(remote.name)
                except GitmemError as error:
                    unpushed[scope] = error.message
            elif remotes.urls(store.repo):
                unpushed[scope] = "No remote has been chosen with `git mem init`."
            on_disk = on_disk or any(store.repo.has_object(blob) for blob in blobs)
        files_left, commits, complete = traces.find(ws.repo, wanted)
        gone = list(dict.fromkeys(view.memory.id for view in found))
        purged = {view.record.id for view in found}
        holding = _holding(ws, wanted - purged) + _drawn_from(ws, purged)
        others = list(dict.fromkeys(view.memory.id for view in holding))
        return Purged(gone, pushed, unpushed, files_left, commits, complete, others, on_disk)


def incoming(memories: Memories) -> list[Memory]:
    """The memories that others purged in such numbers that this clone waits for consent."""
    with current(memories) as ws:
        return [view.memory for view in _held(ws)]


def accept(memories: Memories, ids: Sequence[str]) -> list[str]:
    """Agree to these incoming purges. Returns the ids that went."""
    gone: list[str] = []
    with current(memories) as ws:
        for store in ws.scopes.existing().values():
            if (known := state.load(store.repo)).held:
                remote = remotes.chosen(store.repo) or remotes.Remote.at("origin", "")
                agreed = [id.rpartition("#")[2] for id in ids]
                with settling(ws, store):
                    gone += exchange.absorb(store, remote, known.merged, prompts=True, accept=agreed).purged
    return gone


def move(
    memories: Memories, ids: Sequence[str], scope: str, *, allow_secret: bool = False
) -> list[tuple[Memory, Memory]]:
    """Each memory as it stood, and its copy in `scope`. The original is forgotten, not purged."""
    scope = scope.strip().lower()
    # Whatever it holds, a memory is safer in the scope that never travels.
    with current(memories, allow_secret=allow_secret or scope == "private") as ws:
        return moving.move(ws, ids, scope)


def without_secrets(text: str) -> str:
    """For showing which memory is meant, without putting its secret on the screen again."""
    return f"(it holds {kind})" if (kind := find_secret(text)) else text


def _held(ws: Workspace) -> list[View]:
    numbers = [
        number
        for scope, store in ws.scopes.existing().items()
        for id in state.load(store.repo).held
        for number, stored_in, _, _ in queries.starting_with(ws.cache, id)
        if stored_in == scope
    ]
    return views(ws, numbers)


def _drawn_from(ws: Workspace, ids: set[str]) -> list[View]:
    """A model's proposals, open or decided, may say the same in other words."""
    return [v for v in _holding(ws, ids) if any(id in str(v.memory.details.get("sources")) for id in ids)]


def _holding(ws: Workspace, wanted: set[str]) -> list[View]:
    sql = """SELECT DISTINCT number FROM events JOIN records ON records.id = memory AND records.scope = events.scope
        WHERE instr(body, ?)"""
    spelled = (json.dumps(needle, ensure_ascii=False)[1:-1].encode() for needle in wanted)
    numbers = {number for needle in spelled for (number,) in ws.cache.rows(sql, [needle])}
    return views(ws, sorted(numbers))
