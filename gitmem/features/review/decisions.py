"""What a person decides about one memory."""

from collections.abc import Sequence

from gitmem.core import changes
from gitmem.core.memory import Memory
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer


def pin(ws: Workspace, ids: Sequence[str], pinned: bool = True) -> list[Memory]:
    """A pinned memory stays in AGENTS.md whatever the budget."""

    def label(writer: Writer, view: View) -> None:
        if pinned:
            changes.require_active(view)
        if view.memory.pinned != pinned:
            writer.add("label", view.record, {"pinned": pinned})

    return changes.change(ws, ids, label)


def reject(ws: Workspace, id: str) -> Memory:
    """Turn down the changes that others propose to an approved memory."""

    def turn_down(writer: Writer, view: View) -> None:
        reason, proposed = "the proposed change was turned down", view.memory.proposed
        retirements = [change.id for change in proposed if change.action != "edit"]
        edits = [change.id for change in proposed if change.action == "edit"]
        if retirements:
            writer.add("restore", view.record, {"undoes": retirements, "reason": reason})
        if edits:
            links = [link.stored() for link in view.memory.links] or None
            data = {"text": view.memory.text, "links": links, "supersedes": [view.revision.id, *edits]}
            writer.add("edit", view.record, {**data, "reason": reason})

    return changes.change(ws, [id], turn_down)[0]
