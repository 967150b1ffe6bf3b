"""Imports notes. Only files inside the repository are read out to the page."""

import os
from pathlib import Path

from starlette.responses import Response

from gitmem.core.workspace import Workspace
from gitmem.dashboard.actions import undo_of
from gitmem.dashboard.visits import Reply, Visit, action, page
from gitmem.memories import current
from gitmem.notes.import_planning import plan_import
from gitmem.notes.importing import apply_import
from gitmem.notes.plan import ImportPlan, PlannedMemory
from gitmem.notes.replies import amount
from gitmem.notes.sources import Sources
from gitmem.upkeep.inbox import undoing
from gitmem.util.errors import InputError
from gitmem.util.text import counted, text_digest

_SHOWN = 1000


def show(visit: Visit) -> Response:
    try:
        with current(visit.memories) as ws:
            (plan, outside), problem = _plan(visit, ws), None
    except InputError as error:
        plan, outside, problem = ImportPlan(), 0, error
    return visit.render(
        "import.html",
        plan=plan,
        entries=plan.new[:_SHOWN],
        private_copies={each.moves_to for each in plan.needless},
        to_forget=[each for each in plan.needless if not each.moves_to],
        outside=outside,
        problem=problem,
        name_of=_name_of,
        stamp_of=_stamp_of,
    )


def save(visit: Visit) -> Reply:
    ticked = set(visit.given.getlist("only"))
    if not ticked:
        raise InputError("Nothing is ticked.", hint="Tick the memories to import.")
    with visit.project.workspace_apart() as ws:
        plan, _ = _plan(visit, ws)
        ids = {_stamp_of(entry): entry.id for entry in plan.new}
        to_forget = {each.view.memory.id: each.view.memory.id for each in plan.needless}
        ids |= to_forget
        if not ticked <= ids.keys():
            raise InputError(
                "Nothing was saved: the notes changed after the preview.",
                hint="Check the ticks, and press Import ticked again.",
            )
        with undoing.recording(ws) as recorded:
            saved = apply_import(ws, plan, {ids[seen] for seen in ticked})
    forgotten = len(ticked & to_forget.keys())
    told = [f"Imported {amount([memory.scope for memory in saved])}."] if saved else []
    told += [f"Forgot {counted(forgotten, 'earlier import')}."] if forgotten else []
    return Reply(
        " ".join(told) or "That was imported already.", undo_of(visit.project, recorded), visit.url("browse")
    )


def _stamp_of(entry: PlannedMemory) -> str:
    """A new memory's id comes from its text and its scope. A revision keeps the id that it had."""
    return entry.id + _name_of(entry) if entry.revises else entry.id


def _name_of(entry: PlannedMemory) -> str:
    """The same in every scope, and another once the note is reworded."""
    return text_digest(f"{entry.source} {entry.text}")[:12]


def _plan(visit: Visit, ws: Workspace) -> tuple[ImportPlan, int]:
    """With the number of sources that lie outside the repository, and are left out."""
    root, written = ws.repo.root, visit.text("path")
    if root is None:
        raise InputError("This repository has no working tree.", hint="Import from a checkout of it.")
    if written and not _is_inside(root, written):
        raise InputError(
            f"{written} is outside this repository's files.", hint="Import it with `git mem import PATH`."
        )
    found = [root / os.path.expanduser(written)] if written else Sources(ws).found()
    paths = [path for path in found if _is_inside(root, path)]
    plan = plan_import(ws, paths, scope=visit.text("scope")) if paths else ImportPlan()
    return plan, len(found) - len(paths) + _drop_outside(root, plan)


def _drop_outside(root: Path, plan: ImportPlan) -> int:
    """A folder may hold symlinks that lead anywhere. Returns how many did."""
    inside = {name for name in plan.sources if _is_inside(root, name)}
    plan.entries = [entry for entry in plan.entries if entry.source in inside]
    plan.skipped = [skipped for skipped in plan.skipped if _is_inside(root, skipped.source)]
    return len(plan.sources) - len(inside)


def _is_inside(root: Path, path: str | Path) -> bool:
    if "\0" in str(path):
        return False
    real = Path(os.path.realpath(root / os.path.expanduser(path)))
    return real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)


ROUTES = [page("/{project}/import", show), action("/{project}/do/import", save)]
