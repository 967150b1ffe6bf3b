"""What `sync` did to the entries on a branch. A squash merge leaves no other trace of it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.store.cache import queries
from gitmem.store.cache.tables import SYNCS
from gitmem.store.events import Event
from gitmem.util.text import counted

# Each action by its key in the record. An earlier release would take the files for lines that are missing.
_ACTIONS = {
    "listed": "listed",
    "files": "listed",
    "labelled": "labelled",
    "stale": "stale",
    "retired": "retired",
    "deleted": "deleted",
}
_STEPS_IN_AN_EVENT = 4000
_RUNS = "runs of sync"


class Step(NamedTuple):
    """What one run of `sync` did to one entry."""

    memory: str
    action: str
    revision: str
    clock: int | None  # of the memory's last event by then; an earlier release did not note it
    series: str  # shared by the runs that go into one pull request
    run: int  # counted by the clone that made it
    event: Event

    @property
    def order(self) -> tuple[int, str]:
        return self.run, self.event.recorded

    def follows(self, event: Event) -> bool:
        """Whether `sync` knew of this event of its memory."""
        return event.recorded <= self.event.recorded if self.clock is None else event.clock <= self.clock


def record(writer: Writer, series: str, steps: Mapping[str, tuple[str, str, int]], *, folder: bool) -> None:
    """`steps` has an action, a revision and a clock for each memory."""
    run = int(writer.ws.local.get(_RUNS) or 0) + 1
    writer.ws.local.set(_RUNS, str(run))
    listed = list(steps.items())
    branch = writer.origin.branch or "a detached HEAD"
    writer.subject = f"Sync {counted(len(listed), 'file' if folder else 'line')} on {branch}"
    for start in range(0, len(listed), _STEPS_IN_AN_EVENT):
        parts: dict[str, dict[str, str | int]] = {}
        for id, (action, revision, clock) in listed[start : start + _STEPS_IN_AN_EVENT]:
            parts.setdefault("files" if folder and action == "listed" else action, {})[id] = revision
            parts.setdefault("clocks", {})[id] = clock
        details = {"series": series, "run": run, **parts}
        writer.create({"text": writer.subject, "details": details}, collection=SYNCS)


def steps_of(ws: Workspace, ids: Collection[str]) -> dict[str, list[Step]]:
    """For each of these memories that has any, oldest first."""
    found: dict[str, list[Step]] = {}
    for run in _runs(ws, "line", ids):
        for step in _steps(run, ids):
            found.setdefault(step.memory, []).append(step)
    for steps in found.values():
        steps.sort(key=lambda step: (step.clock or 0, step.event.recorded))
    return found


def steps_in(ws: Workspace, series: Collection[str]) -> list[Step]:
    return [step for run in _runs(ws, "series", series) for step in _steps(run)]


def beside(step: Step) -> list[Step]:
    """The other steps of the same run."""
    return [other for other in _steps(step.event) if other.memory != step.memory]


def _runs(ws: Workspace, field: str, values: Collection[str]) -> list[Event]:
    if not values:
        return []
    numbers = queries.select(ws.cache, collection=SYNCS, scopes=["team"], terms=[(field, values)])
    return [stored.record.first for stored in queries.load(ws.cache, numbers)]


def _steps(event: Event, ids: Collection[str] | None = None) -> Iterator[Step]:
    """Anyone may have written the record, so its shape is not taken on trust."""
    details = event.data.get("details", {})
    parts = {key: part for key, part in details.items() if isinstance(part, dict)}
    series, run = str(details.get("series")), _number(details.get("run")) or 0
    clocks = parts.get("clocks", {})
    for key in _ACTIONS.keys() & parts.keys():
        for id, revision in parts[key].items():
            if ids is None or id in ids:
                yield Step(id, _ACTIONS[key], str(revision), _number(clocks.get(id)), series, run, event)


def _number(value: object) -> int | None:
    return value if isinstance(value, int) else None
