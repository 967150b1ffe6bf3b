"""The archive as text."""

from gitmem.collections.archive.entries import Added
from gitmem.core.render.memory import line


def added(result: Added) -> str:
    memory = result.memory
    rows = [f"{'Already known' if result.known else 'Saved'} [{memory.short_id}] in the {memory.scope} scope"]
    if result.same_source:
        rows += ["From the same source:", *(f"  {line(entry)}" for entry in result.same_source)]
    return "\n".join(rows)
