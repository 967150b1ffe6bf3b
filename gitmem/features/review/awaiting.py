"""What awaits review, and why."""

from collections import defaultdict
from typing import NamedTuple

from gitmem.cache import queries, review_tables
from gitmem.core.all_memories import all_memories
from gitmem.core.approval import default_branch
from gitmem.core.memory import Memory
from gitmem.core.unreviewed import LEFT_OUT
from gitmem.core.views import View, active
from gitmem.core.workspace import Workspace
from gitmem.section.markers import has_folder, has_section
from gitmem.section.working_tree import entries_on_disk


class Awaiting(NamedTuple):
    """Newest first. A memory is in one list at most."""

    proposed: list[Memory]  # approved, and others propose the changes in `Memory.proposed`
    listed: list[Memory]  # unapproved, and in this checkout: merging the branch approves them
    unlisted: list[Memory]  # unapproved, and in no entry here
    left_out: list[Memory]  # their pull requests were merged without them, so they read as forgotten
    abandoned: list[Memory]  # listed once, and now on no branch


def awaiting(ws: Workspace) -> Awaiting:
    groups: dict[str | None, list[Memory]] = defaultdict(list)
    for memory in all_memories(ws):
        groups[_why(memory)].append(memory)
    ids = {memory.id for memory in groups["unapproved"]}
    here = entries_on_disk(ws.repo.root, ids) if ids and ws.repo.root else {}
    for memory in groups["unapproved"]:
        is_listed = memory.id in here and here[memory.id].has_text(memory.text)
        groups["listed" if is_listed else "unlisted"].append(memory)
    return Awaiting(*(groups[name] for name in Awaiting._fields))


def _why(memory: Memory) -> str | None:
    if memory.state != "active":
        return "left_out" if memory.reason == LEFT_OUT else None
    if memory.proposed:
        return "proposed"
    if memory.abandoned:
        return "abandoned"
    return "unapproved" if memory.scope == "team" and not (memory.approved or memory.withheld) else None


def abandoned(ws: Workspace) -> list[View]:
    """Nothing of their series landed, and no branch holds their entries any more."""
    numbers = queries.team_memories(ws.cache, review_tables.outcomes(ws.cache))
    return [view for view in active(ws, numbers) if view.memory.abandoned]


def is_in_use(ws: Workspace) -> bool:
    root = ws.repo.root
    return bool(default_branch(ws).layout or (root and (has_folder(root) or has_section(root))))
