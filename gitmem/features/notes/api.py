"""Memories in and out. An import is planned first, so that a person can see it and choose."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from gitmem.cache import queries
from gitmem.core.indexing import current_index
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.features.notes import import_planning, importing, json_export, vault
from gitmem.features.notes.items import Skipped
from gitmem.features.notes.plan import Entry, ImportPlan
from gitmem.features.notes.sources import Sources
from gitmem.features.notes.vault import Vault
from gitmem.memories import Memories, current

__all__ = [
    "Entry",
    "ImportPlan",
    "Skipped",
    "Vault",
    "apply_import",
    "export_json",
    "export_vault",
    "find_notes",
    "plan_import",
]


def find_notes(memories: Memories) -> list[Path]:
    """This project's instruction files and rules, and Claude Code's auto-memory for it."""
    with current(memories) as ws:
        return Sources(ws).found()


def plan_import(
    memories: Memories,
    paths: Sequence[str | os.PathLike[str]] = (),
    *,
    scope: str | None = None,
    allow_secret: bool = False,
) -> ImportPlan:
    """Read files and folders, or else what `find_notes` finds. Nothing is saved."""
    with current(memories, allow_secret=allow_secret) as ws:
        return import_planning.plan_import(ws, paths, import_planning.clean_scope(scope))


def apply_import(memories: Memories, plan: ImportPlan, only: Collection[str] | None = None) -> list[Memory]:
    """Save the plan's new entries, or those of them whose ids are in `only`."""
    with current(memories, allow_secret=plan.allow_secret) as ws:
        if saved := importing.save(ws, plan, only):
            current_index(ws).fill()
        return [view.memory for view in saved]


def export_json(memories: Memories, *, scope: str | None = None) -> dict[str, Any]:
    """A document that imports back with ids, scopes and history. Guests are left out."""
    with current(memories) as ws:
        return json_export.write(_everything(ws, scope, None))


def export_vault(memories: Memories, folder: str | os.PathLike[str], *, scope: str | None = None) -> Vault:
    """Write an Obsidian vault, or bring one up to date."""
    with current(memories) as ws:
        return vault.write(_everything(ws, scope, "memories"), ws.cwd / folder)


def _everything(ws: Workspace, scope: str | None, collection: str | None) -> list[View]:
    scopes = [scope] if (scope := import_planning.clean_scope(scope)) else SCOPES
    return views(ws, queries.select(ws.cache, collection=collection, scopes=scopes, retired=True))
