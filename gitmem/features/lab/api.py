"""The lab notebook."""

from collections.abc import Sequence

from gitmem.errors import InputError
from gitmem.features.lab import notebook, recording, rows
from gitmem.features.lab.comparison import Comparison as Comparison
from gitmem.features.lab.comparison import as_csv as as_csv
from gitmem.features.lab.comparison import compare as compare
from gitmem.features.lab.recording import Plan as Plan
from gitmem.features.lab.series import Series as Series
from gitmem.memories import Memories, current


def new(
    memories: Memories, name: str, plan: Plan, *, scope: str | None = None, time: str | None = None
) -> Series:
    with current(memories) as ws:
        return recording.start(ws, name, plan, scope=scope, time=time)


def edit(memories: Memories, name: str, plan: Plan, *, reason: str | None = None) -> Series:
    with current(memories) as ws:
        return recording.revise(ws, name, plan, reason=reason)


def measure(
    memories: Memories,
    name: str,
    pairs: Sequence[str] = (),
    *,
    table: str | None = None,
    decimal: str | None = None,
    time: str | None = None,
    replaces: str | None = None,
    reason: str | None = None,
) -> tuple[Series, int]:
    """Add one measurement from KEY=VALUE pairs, or each row of `table` (CSV or JSON Lines). Says how many."""
    if pairs and table is not None:
        raise InputError("There are both values and a file.", hint="Give one or the other.")
    measured = [rows.from_pairs(pairs, decimal)] if table is None else rows.from_text(table, decimal)
    with current(memories) as ws:
        return recording.measure(ws, name, measured, time=time, replaces=replaces, reason=reason)


def result(
    memories: Memories,
    name: str,
    verdict: str,
    *,
    conclusion: str | None = None,
    files: Sequence[str] = (),
    remember: bool = False,
    time: str | None = None,
) -> Series:
    """With `files` or `remember`, the result also becomes a `measurement` memory."""
    with current(memories) as ws:
        return recording.conclude(
            ws, name, verdict, conclusion=conclusion, files=files, remember=remember, time=time
        )


def show(memories: Memories, name: str) -> Series:
    with current(memories) as ws:
        return notebook.one(ws, name)


def series(memories: Memories, pattern: str = "*", *, quiet_days: int | None = None) -> list[Series]:
    with current(memories) as ws:
        return notebook.matching(ws, pattern, notebook.QUIET_DAYS if quiet_days is None else quiet_days)
