"""The events that flow back, and the records as they stood when each commit was made.

A new clone reads the whole history again. It must come to the events that the first clone derived,
so each commit is judged by what was known then, and never undoes a later decision.
"""

from collections.abc import Collection, Sequence
from typing import Any

from gitmem.core.workspace import Workspace
from gitmem.features.review.merged_commits import Landing
from gitmem.features.review.records import records_of
from gitmem.store.events import Event, Origin, event_id, make_event
from gitmem.store.fold import Record, fold

_ALWAYS = "A"  # sorts after every time


class Ledger:
    def __init__(
        self, ws: Workspace, landings: Sequence[Landing], ids: Collection[str], branch: str | None
    ) -> None:
        self._events = {id: list(record.events) for id, record in records_of(ws, ids).items()}
        self._ahead = {landing.commit for landing in landings}
        self.branch = branch
        self.derived: list[Event] = []
        self.horizon = _ALWAYS

    def open(self, landing: Landing, arriving: Collection[str]) -> None:
        """Move on to the next commit. If it is older than a memory that it lists, its clock was wrong."""
        self.landing, self.horizon = landing, landing.time[:20] + "999999Z"
        births = (record.first for id in arriving if (record := self.whole(id)))
        if any(not birth.derived and birth.recorded > self.horizon for birth in births):
            self.horizon = _ALWAYS
        self._ahead.discard(landing.commit)

    def whole(self, id: str) -> Record | None:
        return fold(self._events.get(id, ()))

    def then(self, id: str, horizon: str | None = None) -> Record | None:
        def was_known(event: Event) -> bool:
            if event.derived:
                return event.origin.head not in self._ahead
            return event.type == "remember" or event.recorded <= (horizon or self.horizon)

        return fold(filter(was_known, self._events.get(id, ())))

    def add(self, type: str, id: str, data: dict[str, Any]) -> None:
        landing, events = self.landing, self._events.setdefault(id, [])
        derived = f"{landing.commit} {id} {type}"
        if event_id(derived.encode()) in {event.id for event in events}:
            return
        record = self.then(id)
        event = make_event(
            type,
            id,
            data,
            collection="memories",
            clock=record.events[-1].clock + 1 if record else 1,
            recorded=landing.time,
            since=landing.time,
            origin=Origin(landing.author, "review", None, self.branch, landing.commit),
            derived=derived,
        )
        events.append(event)
        self.derived.append(event)
