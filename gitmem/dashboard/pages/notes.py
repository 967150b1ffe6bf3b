"""Imports notes. Only files inside the repository are read out to the page."""

import os
from pathlib import Path

from starlette.responses import Response

from gitmem.dashboard.visits import Reply, Visit, action, page
from gitmem.errors import InputError
from gitmem.features.notes.import_planning import plan_import
from gitmem.features.notes.importing import apply_import
from gitmem.features.notes.plan import ImportPlan
from gitmem.features.notes.sources import Sources
from gitmem.memories import current
from gitmem.text import counted

_SHOWN = 1000


def show(visit: Visit) -> Response:
    try:
        (plan, outside), problem = _plan(visit), None
    except InputError as error:
        plan, outside, problem = ImportPlan(), 0, error
    return visit.render("import.html", plan=plan, entries=plan.new[:_SHOWN], outside=outside, problem=problem)


def save(visit: Visit) -> Reply:
    plan, ticked = _plan(visit)[0], set(visit.given.getlist("only"))
    if not ticked:
        raise InputError("Nothing is ticked.", hint="Tick the memories to import.")
    if not ticked <= {entry.id for entry in plan.entries}:
        raise InputError(
            "Nothing was saved: the notes changed after the preview.", hint="Preview them again."
        )
    with current(visit.memories) as ws:
        saved = apply_import(ws, plan, ticked)
    return Reply(f"Imported {counted(len(saved))}.", location=visit.url("browse"))


def _plan(visit: Visit) -> tuple[ImportPlan, int]:
    """With the number of sources that lie outside the repository, and are left out."""
    root, written = visit.memories.root, visit.text("path")
    if root is None:
        raise InputError("This repository has no working tree.", hint="Import from a checkout of it.")
    if written and not _is_inside(root, written):
        raise InputError(
            f"{written} is outside this repository's files.", hint="Import it with `git mem import PATH`."
        )
    with current(visit.memories) as ws:
        found = [root / written] if written else Sources(ws).found()
        paths = [path for path in found if _is_inside(root, path)]
        plan = plan_import(ws, paths, scope=visit.text("scope")) if paths else ImportPlan()
    # A folder may hold symlinks that lead anywhere.
    sources = {name for name in plan.sources if _is_inside(root, name)}
    outside = len(found) - len(paths) + len(plan.sources) - len(sources)
    plan.entries = [entry for entry in plan.entries if entry.source in sources]
    plan.skipped = [skipped for skipped in plan.skipped if _is_inside(root, skipped.source)]
    return plan, outside


def _is_inside(root: Path, path: str | Path) -> bool:
    if "\0" in str(path):
        return False
    real = Path(os.path.realpath(root / os.path.expanduser(path)))
    return real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)


ROUTES = [page("/{project}/import", show), action("/{project}/do/import", save)]
