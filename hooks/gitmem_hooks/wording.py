"""What git's hooks say about memories."""

from gitmem.core.memory import Memory
from gitmem.core.render.memory import COMMANDS, line
from gitmem.delivery.composing import first_ids
from gitmem.delivery.selection import is_trusted
from gitmem.util.text import MOST_LISTED, and_more, counted

_MOST_NAMED = 5


def outdating(memories: list[Memory]) -> str:
    # Agents read what git prints, so an unreviewed memory is named and not quoted.
    rows = [line(m) if is_trusted(m) else f"[{m.short_id}] (unapproved)" for m in memories[:MOST_LISTED]]
    rows += and_more(memories, MOST_LISTED, ": git mem check --staged")
    heading = f"this change outdates {counted(len(memories))}:"
    return "\n".join([heading, *(f"  {row}" for row in rows), COMMANDS.if_stale])


def shifted(stale: list[Memory], back: list[Memory]) -> str:
    groups = ((stale, "went stale"), (back, "came back"))
    parts = [
        f"{counted(len(found))} {verb} ({first_ids(found, _MOST_NAMED)})" for found, verb in groups if found
    ]
    return "; ".join([*parts, "see `git mem check`"] if stale else parts)
