"""Chooses what a model should think about."""

import random
from collections.abc import Sequence
from itertools import islice

from gitmem.core import changes
from gitmem.core.lookup import Filter, find, select
from gitmem.core.views import View, active
from gitmem.core.vocabulary import QUIET_KINDS
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.upkeep.conflicts.clashes import clash
from gitmem.upkeep.thinking.questions import TASKS, Question
from gitmem.util import limits
from gitmem.util.errors import InputError

# For all-MiniLM-L6-v2, where related facts lie lower than for larger models, and rewordings above 0.8.
RELATED = (0.5, 0.8)
_SCHEMA = "CREATE TABLE IF NOT EXISTS dreamt (pair TEXT PRIMARY KEY) WITHOUT ROWID;"


def sources_for(ws: Workspace, task: str, ids: Sequence[str]) -> list[View]:
    """Oldest first."""
    if task not in TASKS:
        raise InputError(f"There is no task {task[:40]!r}.", hint=f"Use one of {', '.join(TASKS)}.")
    found = {view.number: view for view in (find(ws, id) for id in ids)}
    if len(found) != TASKS[task].sources:
        wanted = "one memory" if TASKS[task].sources == 1 else "two different memories"
        raise InputError(f"{task} takes {wanted}.", hint="`git mem list` shows the ids.")
    for view in found.values():
        changes.require_active(view)
        if view.memory.withheld and task != "judge":
            raise InputError(
                f"{view.memory.short_id} does not hold in this checkout, so nothing should be built on it.",
                hint="Confirm or correct it first.",
            )
    return sorted(found.values(), key=lambda view: view.revision.event.since)


def question(ws: Workspace, task: str, ids: Sequence[str]) -> Question:
    """What to ask a model: `distill` one memory, or `collide` or `judge` two."""
    return Question(task, [view.memory for view in sources_for(ws, task, ids)])


def dreams(ws: Workspace, most: int = 3, scope: str | None = None) -> list[Question]:
    """Related pairs that were never answered, at random, so that one hard pair cannot block the rest."""
    from gitmem.core.close_pairs import close_numbers

    if not 1 <= most <= limits.DREAMS:
        raise InputError(f"Cannot dream about {most} pairs.", hint=f"Ask for 1 to {limits.DREAMS}.")
    # One scope, so that private memories go to an endpoint only when they are asked for.
    pairs = list(close_numbers(ws, select(ws, Filter(scope=scope or ws.scopes.default())), *RELATED))
    random.shuffle(pairs)
    questions = (_collision(ws, pair) for pair in _never_dreamt(ws, pairs))
    return list(islice(filter(None, questions), most))


def _never_dreamt(ws: Workspace, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    ids = queries.ids_by_number(ws.cache)
    dreamt = {pair for (pair,) in ws.local.rows("SELECT pair FROM dreamt", schema=_SCHEMA)}
    return [(a, b) for a, b in pairs if _name([ids[a], ids[b]]) not in dreamt]


def _collision(ws: Workspace, pair: tuple[int, int]) -> Question | None:
    both = sorted(filter(_is_material, active(ws, pair)), key=lambda view: view.revision.event.since)
    if len(both) < 2 or clash(both[0].memory.text, both[1].memory.text):
        return None
    return Question("collide", [view.memory for view in both])


def mark_dreamt(ws: Workspace, pair: Sequence[View]) -> None:
    name = _name([view.record.id for view in pair])
    ws.local.rows("INSERT OR IGNORE INTO dreamt VALUES (?)", [name], schema=_SCHEMA)


def _name(ids: Sequence[str]) -> str:
    return " ".join(sorted(ids))


def _is_material(view: View) -> bool:
    """Nothing that a model derived: guesses built on guesses drift."""
    memory = view.memory
    return not (memory.withheld or memory.kind in QUIET_KINDS or "model" in memory.details)
