"""Topics and labels as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.core.guards import trials
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.util.text import one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Memory
    from gitmem.git.repository import Repository
    from gitmem.upkeep.topics.tags import Topics

_NEXT_PAGE = {COMMANDS: "--page {}", TOOLS: "page={}"}


def topics(found: Topics, voice: Voice) -> str:
    rows = []
    for tag, total, newest in found.topics:
        rows.append(f"{'No tag' if tag is None else '#' + one_line(tag)} ({total:,})")
        rows += [f"  {line(memory)}" for memory in newest]
    if found.page < found.pages:
        rows.append(f"Page {found.page} of {found.pages}. Next: {_NEXT_PAGE[voice].format(found.page + 1)}")
    return "\n".join(rows) or "No memories here."


def labelled(repo: Repository, memories: Sequence[Memory]) -> str:
    rows = []
    for memory in memories:
        rows.append(line(memory) + "".join(f" #{one_line(tag)}" for tag in memory.tags))
        rows += map(str, trials(repo, memory.on_code, memory.globs))
    return "\n".join(rows)
