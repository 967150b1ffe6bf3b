"""The one way that events get written: under the store's lock, as one durable commit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gitmem.core.current_text import action_of
from gitmem.core.scopes import GUEST
from gitmem.core.secrets import refuse_secrets
from gitmem.core.workspace import Workspace
from gitmem.git.default_branch import default_branch
from gitmem.review import marks
from gitmem.review.committed import provisional_here
from gitmem.store.cache import queries
from gitmem.store.events import Event, InvalidEventError, Origin, make_event
from gitmem.store.fold import Record
from gitmem.util import dates
from gitmem.util.errors import InputError
from gitmem.util.text import counted, one_line, title


def new_id() -> str:
    return os.urandom(8).hex()


class Writer:
    def __init__(self, ws: Workspace, scope: str, identity: str) -> None:
        self.ws = ws
        self.scope = scope
        self.events: list[Event] = []
        self.foreign: list[Event] = []  # built elsewhere, so not "written here": derived, or from an export
        self.subject: str | None = None  # for the commit; by default it tells the events
        branch, head = ws.repo.current_branch(), ws.repo.head().commit
        project = ws.local.project() if scope == "user" else None
        branch = branch and branch.encode(errors="replace").decode()
        self.origin = Origin(identity, ws.tool, ws.session, branch, head, project)
        if scope == "team":
            self.origin = self.origin._replace(seen=default_branch(ws.repo).commit)
        self._clocks: dict[str, int] = {}
        self._collections: dict[str, str] = {}
        self._records: dict[str, Record] = {}
        self._claimed = 0  # of the events

    def create(
        self,
        data: dict[str, Any],
        *,
        id: str | None = None,
        collection: str = "memories",
        since: str | None = None,
        session: str | None = None,
    ) -> Event:
        """Start a new memory."""
        if id and queries.is_purged(self.ws.cache, id):
            raise InputError(f"The memory {id[:8]} was purged.", hint="A purge cannot be undone.")
        id = id or new_id()
        self._collections[id] = collection
        return self.add("remember", id, data, since=since, session=session)

    def add(
        self,
        type: str,
        to: Record | str,
        data: dict[str, Any],
        *,
        since: str | None = None,
        session: str | None = None,
    ) -> Event:
        """Add an event to a record, or to the id of a memory that this writer created."""
        if not self.ws.allow_secrets:
            refuse_secrets([data, session])
        if isinstance(to, Record):
            self._records[to.id] = to
            self._collections[to.id] = to.collection
            self._clocks.setdefault(to.id, to.events[-1].clock)
        id = to.id if isinstance(to, Record) else to
        self._clocks[id] = self._clocks.get(id, 0) + 1
        recorded = dates.now()
        try:
            event = make_event(
                type,
                id,
                data,
                collection=self._collections[id],
                clock=self._clocks[id],
                recorded=recorded,
                since=since or recorded,
                origin=self.origin._replace(session=session) if session else self.origin,
            )
        except InvalidEventError as error:
            raise InputError(
                f"Nothing was saved: the change is {error}.", hint="Correct that and try again."
            ) from None
        self.events.append(event)
        return event

    def rehearse(self) -> None:
        """Inside `Cache.rehearsal`: let lookups see the events so far, although they are not committed."""
        events = self.claim_events()
        if events:
            self.ws.cache.rehearse(self.scope, events)

    def claim_events(self) -> list[Event]:
        """Record that this clone wrote the events added since the last call, and mark them for review."""
        events, self._claimed = self.events[self._claimed :], len(self.events)
        if events:
            self.ws.local.mark_written(event.id for event in events)
        if events and self.scope == "team":
            marks.mark_changes(self.ws, events, self._records)
        return events


@contextmanager
def writing(ws: Workspace, scope: str, *, identity: str | None = None) -> Iterator[Writer]:
    """Inside, the cache is current and no one else writes. An error inside saves nothing."""
    if scope.startswith(GUEST):
        raise InputError(
            f"The memories of the guest {scope.removeprefix(GUEST)} are read-only.",
            hint="Change it in its own repository, or save your own version with `git mem remember`.",
        )
    identity = identity or ws.repo.identity()
    store = ws.scopes.writable(scope)
    with store.locked():
        ws.cache.catch_up()
        writer = Writer(ws, scope, identity)
        yield writer
        # An event may rest on an adoption that only the cache has so far.
        writer.foreign += provisional_here(ws, {event.memory for event in writer.events})
        purged = queries.purged_ids(ws.cache) if writer.foreign else set()
        events = writer.events + [event for event in writer.foreign if event.memory not in purged]
        if events:
            writer.claim_events()
            old, new = store.append(events, writer.subject or _subject(events), identity)
            ws.cache.absorb(store, old, new, events)


def _subject(events: list[Event]) -> str:
    first, memories = events[0], len({event.memory for event in events})
    verb = action_of(first).capitalize()
    if memories > 2 or (memories == 2 and action_of(events[-1]) == action_of(first)):
        return f"{verb} {counted(memories)}"
    about = (
        title(first.data["text"], 60) if "text" in first.data else one_line(first.data.get("reason", ""), 60)
    )
    return f"{verb} {first.memory[:8]}" + (f": {about}" if about else "")
