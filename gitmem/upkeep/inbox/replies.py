"""The inbox and the outcomes of its decisions, as text."""

from collections.abc import Sequence

from gitmem.core.memory import Memory
from gitmem.util.text import counted


def named(memories: Sequence[Memory]) -> str:
    """What an action was about."""
    if len(memories) > 1:
        return counted(len(memories))
    return f"[{memories[0].short_id}] {memories[0].title}"


def still_active(replacements: Sequence[Memory]) -> list[str]:
    """For the memories that had replaced some that were just restored."""
    return [
        f"Its replacement is active too, so forget one if they disagree: {named([memory])}"
        for memory in replacements
        if memory.state == "active"
    ]
