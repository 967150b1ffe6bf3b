"""Memories as text, for the command line, the MCP server and the hooks."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitmem.core.memory import Memory

# The mark is one word on a memory's line. This says what it means, once.
TOUCHED = "touched: code near it has changed, so check it first."


def legend(memories: Iterable["Memory"]) -> list[str]:
    is_marked = any(memory.freshness == "touched" and memory.state == "active" for memory in memories)
    return [TOUCHED] if is_marked else []
