"""Reads the notebook: each series, as its record's annotations tell it."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from gitmem.collections.lab.quantities import Quantity
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, views
from gitmem.core.vocabulary import clean_label
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.store.events import MEMORY_ID, Event
from gitmem.store.shapes import mismatch
from gitmem.util import dates
from gitmem.util.errors import InputError

VERDICTS = ("met", "not-met", "inconclusive", "observation")
STATUSES = ("planned", "running", "paused", "done", "abandoned")
_QUANTITY = {"value": lambda value: type(value) in (int, float, str), "unit?": str}
_SHAPES: dict[str, Any] = {
    "criterion": {"text": str},
    "recipe": {"command?": str, "seed?": str, "machine?": str, "uncommitted?": bool},
    "status": {"status": frozenset(STATUSES)},
    "measurement": {"values": [{"name": str, **_QUANTITY}], "uncommitted?": bool},
    "result": {"verdict": frozenset(VERDICTS), "conclusion?": str, "memory?": MEMORY_ID},
    "cites": {"memories": [str]},
    "supersedes": {"series": str},
}
COLLECTION = "lab"
QUIET_DAYS = 14


class Criterion(NamedTuple):
    text: str
    time: str
    author: str
    reason: str | None
    after_measuring: bool
    backdated: bool


class Recipe(NamedTuple):
    command: str | None
    seed: str | None
    machine: str | None
    commit: str | None
    uncommitted: bool


class Measurement(NamedTuple):
    id: str
    time: str
    values: dict[str, Quantity]
    author: str
    commit: str | None
    uncommitted: bool
    backdated: bool
    reason: str | None
    replaced_by: str | None


class Result(NamedTuple):
    verdict: str
    conclusion: str | None
    time: str
    memory: str | None  # the `measurement` memory that it became
    outdated: bool  # a measurement or a new criterion came after it


class Series(NamedTuple):
    id: str
    name: str
    scope: str
    question: str
    status: str
    criterion: str | None
    criteria: list[Criterion]  # every wording, oldest first
    recipe: Recipe | None
    measurements: list[Measurement]  # oldest first, replaced ones too
    result: Result | None
    cites: list[str]
    replaces: list[str]
    replaced_by: list[str]
    created: str
    updated: str
    backdated: bool
    attention: list[str]  # of quiet, no-result, no-criterion

    @property
    def standing(self) -> list[Measurement]:
        return [measurement for measurement in self.measurements if not measurement.replaced_by]

    @property
    def verdict(self) -> str | None:
        """That of its result, while the result stands."""
        return self.result.verdict if self.result and not self.result.outdated else None

    @property
    def latest(self) -> dict[str, Quantity]:
        return {name: value for measurement in self.standing for name, value in measurement.values.items()}


def read_series(view: View, quiet_before: str) -> Series:
    """`replaced_by` stays empty: only the other series know it."""
    events = list(_valid_annotations(view))
    by_name: dict[str, list[Event]] = {name: [] for name in _SHAPES}
    for event in events:
        by_name[event.data["name"]].append(event)
    measured, status = by_name["measurement"], _status(events)
    criteria = [_criterion(event, measured) for event in by_name["criterion"]]
    return Series(
        id=view.memory.id,
        name=view.record.key or view.record.id,
        scope=view.memory.scope,
        question=view.memory.text,
        status=status,
        criterion=criteria[-1].text if criteria else None,
        criteria=criteria,
        recipe=_recipe(by_name["recipe"][-1]) if by_name["recipe"] else None,
        measurements=_measurements(measured),
        result=_result(by_name["result"][-1], events) if by_name["result"] else None,
        cites=list(dict.fromkeys(id for event in by_name["cites"] for id in event.data["value"]["memories"])),
        replaces=list(dict.fromkeys(event.data["value"]["series"] for event in by_name["supersedes"])),
        replaced_by=[],
        created=view.memory.created,
        updated=view.memory.updated,
        backdated=_is_backdated(view.record.first),
        attention=_attention(status, by_name, quiet=view.memory.updated < quiet_before),
    )


def _status(events: list[Event]) -> str:
    status = "planned"
    for event in events:
        match event.data["name"]:
            case "status":
                status = event.data["value"]["status"]
            case "measurement":
                status = "running"
            case "result":
                status = "done"
            case "criterion" if status == "done":
                status = "running"
    return status


def _attention(status: str, by_name: dict[str, list[Event]], *, quiet: bool) -> list[str]:
    under_way = status in ("planned", "running")
    needs = {
        "quiet": under_way and quiet,
        "no-result": status == "running" and by_name["measurement"],
        "no-criterion": under_way and not by_name["criterion"],
    }
    return [name for name, needed in needs.items() if needed]


def _measurements(measured: list[Event]) -> list[Measurement]:
    successors = {old: event.id for event in measured for old in event.data.get("supersedes", ())}
    places: dict[str, tuple[str, str]] = {}
    for event in measured:
        corrected = [places[old] for old in event.data.get("supersedes", ()) if old in places]
        # A correction takes the place of the wrong measurement, unless it was given a time of its own.
        keeps_place = corrected and (not _is_backdated(event) or event.since == corrected[0][0])
        places[event.id] = corrected[0] if keeps_place else (event.since, event.recorded)
    return [_measurement(event, successors) for event in sorted(measured, key=lambda e: places[e.id])]


def _valid_annotations(view: View) -> Iterator[Event]:
    for event in view.record.events:
        shape = _SHAPES.get(event.data["name"]) if event.type == "annotate" else None
        if shape and not mismatch(event.data["value"], shape):
            yield event


def _is_backdated(event: Event) -> bool:
    return event.since != event.recorded


def _criterion(event: Event, measured: list[Event]) -> Criterion:
    late = any(measurement.recorded < event.recorded for measurement in measured)
    text, reason = event.data["value"]["text"], event.data.get("reason")
    return Criterion(text, event.since, event.origin.author, reason, late, _is_backdated(event))


def _recipe(event: Event) -> Recipe:
    value = event.data["value"]
    commit = None if _is_backdated(event) else event.origin.head
    return Recipe(
        value.get("command"), value.get("seed"), value.get("machine"), commit, bool(value.get("uncommitted"))
    )


def _measurement(event: Event, successors: dict[str, str]) -> Measurement:
    value, backdated = event.data["value"], _is_backdated(event)
    return Measurement(
        id=event.id[:16],
        time=event.since,
        values={item["name"]: Quantity(item["value"], item.get("unit")) for item in value["values"]},
        author=event.origin.author,
        commit=None if backdated else event.origin.head,  # Today's checkout says nothing about that day's.
        uncommitted=bool(value.get("uncommitted")) and not backdated,
        backdated=backdated,
        reason=event.data.get("reason"),
        replaced_by=successors[event.id][:16] if event.id in successors else None,
    )


def _result(event: Event, events: list[Event]) -> Result:
    value, later = event.data["value"], events[events.index(event) + 1 :]
    outdated = any(other.data["name"] in ("measurement", "criterion") for other in later)
    return Result(value["verdict"], value.get("conclusion"), event.since, value.get("memory"), outdated)


def clean_name(name: str) -> str:
    name = clean_label(name, "name").lower()
    if set(name) & set("*?[] "):
        raise InputError(
            f"The name {name!r} holds a space or a pattern character.", hint="Write it like vision/lr-3."
        )
    return name


def named(ws: Workspace, name: str) -> View | None:
    """The series of this name, also a forgotten one. An id tells apart two of one name in different scopes."""
    terms = [("key", [clean_name(name)])]
    numbers = queries.select(ws.cache, collection=COLLECTION, scopes=SCOPES, retired=True, terms=terms)
    if not numbers and name.startswith(f"{COLLECTION}#"):
        return find(ws, name)
    return min(views(ws, numbers), key=lambda view: view.memory.state != "active", default=None)


def find_series(ws: Workspace, name: str) -> View:
    view = named(ws, name)
    if view is None:
        raise InputError(
            f"There is no series {name!r}.", hint="`git mem lab list` shows them; `lab new` starts one."
        )
    if view.memory.state != "active":
        raise InputError(
            f"The series {name!r} is forgotten.", hint=f"Run `git mem restore {view.memory.short_id}`."
        )
    return view


def matching(ws: Workspace, pattern: str = "*", quiet_days: int = QUIET_DAYS) -> list[Series]:
    """By name."""
    if not 0 <= quiet_days <= 36_500:
        raise InputError(f"{quiet_days} is not a number of days.", hint=f"The default is {QUIET_DAYS}.")
    quiet_before = dates.timestamp(datetime.now(UTC) - timedelta(days=quiet_days))
    every = [read_series(view, quiet_before) for view in listed(ws, Filter(collection=COLLECTION))]
    found = []
    for series in sorted(every, key=lambda series: series.name):
        if fnmatchcase(series.name, pattern.lower()):
            later = [other.name for other in every if series.name in other.replaces]
            found.append(series._replace(replaced_by=later, attention=[] if later else series.attention))
    return found


def one(ws: Workspace, name: str) -> Series:
    view = find_series(ws, name)
    return next(series for series in matching(ws) if series.id == view.memory.id)


class SideBySide(NamedTuple):
    columns: list[str]
    rows: list[list[float | str]]

    @property
    def table(self) -> list[Sequence[float | str]]:
        return [self.columns, *self.rows]


def compare(found: Sequence[Series]) -> SideBySide:
    """A value in two units gets two columns: they must not be read as one."""
    latest = [{(name, unit): value for name, (value, unit) in series.latest.items()} for series in found]
    measured = list(dict.fromkeys(column for values in latest for column in values))
    rows: list[list[float | str]] = []
    for series, values in zip(found, latest, strict=True):
        cells = (values.get(column, "") for column in measured)
        rows.append([series.name, series.status, series.verdict or "", len(series.standing), *cells])
    names = [f"{name} ({unit})" if unit else name for name, unit in measured]
    return SideBySide(["series", "status", "verdict", "measurements", *names], rows)
