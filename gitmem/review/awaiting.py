"""What awaits review, and why."""

from collections import defaultdict
from typing import NamedTuple

from gitmem.core.all_memories import all_memories
from gitmem.core.approval import default_branch
from gitmem.core.memory import Memory
from gitmem.core.unreviewed import LEFT_OUT
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.review.holding import holders
from gitmem.section.markers import has_folder, has_section
from gitmem.store.cache import queries, review_tables


class Awaiting(NamedTuple):
    """Newest first. A memory is in one list at most."""

    proposed: list[Memory]  # approved, and others propose the changes in `Memory.proposed`
    listed: list[Memory]  # their texts or proposed changes are in this checkout: merging approves them
    unlisted: list[Memory]  # unapproved, and in no branch's entry
    left_out: list[Memory]  # their pull requests were merged without them, so they read as forgotten
    abandoned: list[Memory]  # listed once, and now on no branch
    on_branches: dict[str, list[Memory]]  # as `listed`, by the name of the other branch that has them


def awaiting(ws: Workspace) -> Awaiting:
    groups: dict[str | None, list[Memory]] = defaultdict(list)
    for memory in all_memories(ws):
        groups[_why(memory)].append(memory)
    here, branches = holders(ws, groups["waiting"])
    found = Awaiting([], [], [], groups["left_out"], groups["abandoned"], {})
    for memory in groups["waiting"]:
        if memory.id in here:
            found.listed.append(memory)
        elif memory.id in branches:
            found.on_branches.setdefault(branches[memory.id], []).append(memory)
        elif memory.proposed:
            found.proposed.append(memory)
        else:
            found.unlisted.append(memory)
    return found


def _why(memory: Memory) -> str | None:
    if memory.state != "active":
        return "left_out" if memory.reason == LEFT_OUT else None
    if memory.proposed:
        return "waiting"
    if memory.abandoned:
        return "abandoned"
    return "waiting" if memory.scope == "team" and not (memory.approved or memory.withheld) else None


def abandoned(ws: Workspace) -> list[View]:
    """Nothing of their series landed, and no branch holds their entries any more."""
    numbers = queries.team_memories(ws.cache, review_tables.outcomes(ws.cache))
    return [view for view in active(ws, numbers) if view.memory.abandoned]


def is_in_use(ws: Workspace) -> bool:
    root = ws.repo.root
    return bool(default_branch(ws).layout or (root and (has_folder(root) or has_section(root))))
