"""Review in pull requests: the section in AGENTS.md, and what a branch does to the memories."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.core import changes
from gitmem.core.lookup import find
from gitmem.core.memory import Memory
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.errors import InputError
from gitmem.memories import Memories, current

if TYPE_CHECKING:
    from gitmem.features.review.report import Report
    from gitmem.features.review.syncing import Synced


def sync(memories: Memories, ids: Sequence[str] = (), *, all: bool = False, check: bool = False) -> Synced:
    """Update the section with this branch's work, and with the latest state of `ids`, whoever wrote it."""
    from gitmem.features.review import syncing

    with current(memories) as ws:
        return syncing.sync(ws, [_for_the_section(ws, id) for id in ids], all=all, check=check)


def pin(memories: Memories, ids: Sequence[str], pinned: bool = True) -> list[Memory]:
    """A pinned memory stays in AGENTS.md whatever the budget."""

    def label(writer: Writer, view: View) -> None:
        if pinned:
            changes.require_active(view)
        if view.memory.pinned != pinned:
            writer.add("label", view.record, {"pinned": pinned})

    with current(memories) as ws:
        return changes.change(ws, ids, label)


def reject(memories: Memories, id: str) -> Memory:
    """Turn down the changes that others propose to an approved memory."""

    def turn_down(writer: Writer, view: View) -> None:
        reason, proposed = "the proposed change was turned down", view.memory.proposed
        if retirements := [change.id for change in proposed if change.action != "edit"]:
            writer.add("restore", view.record, {"undoes": retirements, "reason": reason})
        if edits := [change.id for change in proposed if change.action == "edit"]:
            links = [link.stored() for link in view.memory.links] or None
            data = {"text": view.memory.text, "links": links, "supersedes": [view.revision.id, *edits]}
            writer.add("edit", view.record, {**data, "reason": reason})

    with current(memories) as ws:
        return changes.change(ws, [id], turn_down)[0]


def review(memories: Memories, base: str | None = None, *, branch: str | None = None) -> Report:
    from gitmem.features.review import report

    with current(memories) as ws:
        return report.review(ws, base, branch)


def prepare_merge(base: Path, ours: Path, theirs: Path) -> None:
    from gitmem.section.driver import prepare

    prepare(base, ours, theirs)


def _for_the_section(ws: Workspace, id: str) -> View:
    (view,) = views(ws, [find(ws, id).number], as_proposed=True)
    memory = view.memory
    if memory.scope != "team" or "#" in memory.id:
        raise InputError(
            f"{memory.short_id} is not one of the team's memories.",
            hint="The section lists only those. Save the fact with `git mem remember --scope team`.",
        )
    return view
