"""Writes to the notebook. Everything is an appended annotation, so two clones never conflict."""

import hashlib
import os
import platform
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from gitmem.collections.lab.notebook import (
    COLLECTION,
    STATUSES,
    VERDICTS,
    Measurement,
    Series,
    clean_name,
    find_series,
    named,
    one,
    read_series,
)
from gitmem.collections.lab.rows import TableRow, read_rows
from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.saving import Draft, save
from gitmem.core.scopes import clean_scope
from gitmem.core.views import View
from gitmem.core.vocabulary import clean_text, one_of
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.store.cache import queries
from gitmem.store.fold import Record
from gitmem.util import dates
from gitmem.util.errors import InputError
from gitmem.util.text import counted


class Design(NamedTuple):
    """What `new` sets and `edit` changes. None leaves a part as it is."""

    question: str | None = None
    criterion: str | None = None
    command: str | None = None
    seed: str | None = None
    machine: str | None = None
    status: str | None = None
    cites: Sequence[str] = ()
    replaces: str | None = None


def start(
    ws: Workspace, name: str, design: Design, *, scope: str | None = None, time: str | None = None
) -> Series:
    name, since = clean_name(name), time and dates.parse_time(time)
    if design.question is None:
        raise InputError("A series needs a question.", hint="Say what you want to find out with --question.")
    with writing(ws, clean_scope(scope) or ws.scopes.default()) as writer:
        # Two clones that start the same name while apart end up with one series.
        id = hashlib.sha256(f"{COLLECTION} {writer.scope} {name}".encode()).hexdigest()[:16]
        if named(ws, name) or id in queries.purged_ids(ws.cache):
            raise InputError(
                f"The name {name!r} is taken.", hint="Change that series with `lab edit`, or pick another."
            )
        writer.create(
            {"text": clean_text(design.question), "key": name}, collection=COLLECTION, since=since, id=id
        )
        _apply(ws, writer, id, design, None, since=since, reason=None)
        writer.subject = f"Start the series {name}"
    return one(ws, name)


def revise(ws: Workspace, name: str, design: Design, *, reason: str | None = None) -> Series:
    if design == Design():
        raise InputError("There is nothing to change.", hint="`git mem lab edit -h` lists what can change.")
    with _open(ws, name) as (writer, view, series):
        reason = (reason or "").strip() or None
        if design.criterion is not None and clean_text(design.criterion) == series.criterion:
            design = design._replace(criterion=None)
        if design.criterion is not None and series.measurements and not reason:
            raise InputError(
                f"{series.name} has measurements, so its criterion changes only with a reason.",
                hint="Give one with --reason; the history will show it.",
            )
        if design.question is not None:
            changes.edit(writer, view, design.question, reason=reason)
        _apply(ws, writer, view.record, design, series, since=None, reason=reason)
        writer.subject = f"Edit the series {series.name}"
    return one(ws, name)


def measure(
    ws: Workspace,
    name: str,
    pairs: Sequence[str] = (),
    *,
    table: str | None = None,
    decimal: str | None = None,
    time: str | None = None,
    replaces: str | None = None,
    reason: str | None = None,
) -> tuple[Series, int]:
    """Add one measurement from KEY=VALUE pairs, or each row of `table`. Says how many.

    With `replaces`, the one row corrects that measurement and keeps its other values.
    """
    rows = read_rows(pairs, table, decimal)
    since, uncommitted = time and dates.parse_time(time), _has_uncommitted_changes(ws)
    with _open(ws, name) as (writer, view, series):
        supersedes = None
        if replaces is not None:
            wrong = _measurement_to_correct(series, replaces, rows)
            rows = [rows[0]._replace(values=wrong.values | rows[0].values)]
            since = since or (wrong.time if wrong.backdated else None)
            supersedes = [event.id for event in view.record.events if event.id.startswith(wrong.id)]
        for row in rows:
            value = {
                "values": [{"name": n, **q._asdict()} for n, q in row.values.items()],
                "uncommitted": uncommitted,
            }
            data = {"name": "measurement", "value": value, "supersedes": supersedes, "reason": reason}
            try:
                writer.add("annotate", view.record, data, since=row.time or since)
            except InputError as error:
                raise error.at(row.place) from None
        writer.subject = f"Add {counted(len(rows), 'measurement')} to {series.name}"
    return one(ws, name), len(rows)


def conclude(
    ws: Workspace,
    name: str,
    verdict: str,
    *,
    conclusion: str | None = None,
    files: Sequence[str] = (),
    remember: bool = False,
    time: str | None = None,
) -> Series:
    """With `files` or `remember`, the result also becomes a `measurement` memory."""
    series, since = one(ws, name), time and dates.parse_time(time)
    verdict = one_of(verdict, VERDICTS, "verdict")
    conclusion = conclusion and clean_text(conclusion)
    if series.criterion is None and verdict != "observation":
        raise InputError(
            f"{series.name} has no criterion, so nothing can be {verdict}.",
            hint="Record it as --verdict observation.",
        )
    memory = None
    if remember or files:
        text = _as_fact(series, verdict, conclusion)
        draft = Draft(text, files=files, kind="measurement", key=f"lab:{series.name}"[:200], time=time)
        memory = save(ws, [draft], series.scope)[0].view.record.id
    with _open(ws, name) as (writer, view, _):
        value = {"verdict": verdict, "conclusion": conclusion, "memory": memory}
        writer.add("annotate", view.record, {"name": "result", "value": value}, since=since)
        writer.subject = f"Conclude {series.name}: {verdict}"
    return one(ws, name)


@contextmanager
def _open(ws: Workspace, name: str) -> Iterator[tuple[Writer, View, Series]]:
    with writing(ws, find_series(ws, name).scope) as writer:
        view = find_series(ws, name)
        yield writer, view, read_series(view, "")


def _apply(
    ws: Workspace,
    writer: Writer,
    to: Record | str,
    design: Design,
    before: Series | None,
    *,
    since: str | None,
    reason: str | None,
) -> None:
    def annotate(name: str, value: dict[str, Any]) -> None:
        writer.add("annotate", to, {"name": name, "value": value, "reason": reason}, since=since)

    if design.criterion is not None:
        annotate("criterion", {"text": clean_text(design.criterion)})
    recipe = _recipe(ws, design, before, backdated=bool(since))
    if recipe:
        annotate("recipe", recipe)
    if design.status is not None:
        annotate("status", {"status": one_of(design.status, STATUSES, "status")})
    own_id = to.id if isinstance(to, Record) else to
    cited = [_visible(find(ws, id), own_id, writer.scope) for id in design.cites]
    if cited:
        annotate("cites", {"memories": [view.memory.id for view in cited]})
    if design.replaces:
        older = _visible(find_series(ws, design.replaces), own_id, writer.scope)
        annotate("supersedes", {"series": older.record.key})


def _recipe(ws: Workspace, design: Design, before: Series | None, *, backdated: bool) -> dict[str, Any]:
    """Empty if the design changes no part of it."""
    parts = {"command": design.command, "seed": design.seed, "machine": design.machine}
    given = {part: clean_text(value) for part, value in parts.items() if value is not None}
    if not given:
        return {}
    recipe: dict[str, Any] = {}
    if before and before.recipe:
        recipe |= {"command": before.recipe.command, "seed": before.recipe.seed}
    if not backdated:
        recipe["machine"] = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
        recipe["uncommitted"] = _has_uncommitted_changes(ws)
    return recipe | given


def _visible(view: View, own_id: str, own_scope: str) -> View:
    if (view.scope == "private" and own_scope != "private") or view.record.id == own_id:
        raise InputError(
            f"{view.memory.short_id} is private, or is this series itself.",
            hint="Name one that its readers can see.",
        )
    return view


def _measurement_to_correct(series: Series, id: str, rows: Sequence[TableRow]) -> Measurement:
    prefix = id.strip("[]").lower()
    found = [m for m in series.standing if prefix and m.id.startswith(prefix)]
    if len(found) != 1 or len(rows) != 1:
        raise InputError(
            f"{id!r} must name one standing measurement, and one row must replace it.",
            hint=f"`git mem lab show {series.name}` lists their ids.",
        )
    return found[0]


def _as_fact(series: Series, verdict: str, conclusion: str | None) -> str:
    values = ", ".join(f"{name} {value}" for name, value in series.latest.items())
    judged = f"{series.criterion}: {verdict}" if series.criterion else verdict
    if conclusion and conclusion[-1].isalnum():
        conclusion += "."
    lines = (
        conclusion,
        series.question,
        f"Lab series {series.name} ({judged}).",
        values and f"Last values: {values}",
    )
    return "\n".join(filter(None, lines))


def _has_uncommitted_changes(ws: Workspace) -> bool:
    return bool(ws.repo.root and ws.repo.git.run("status", "--porcelain", "--untracked-files=no"))
