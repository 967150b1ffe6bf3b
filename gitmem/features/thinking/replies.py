"""Questions for the calling agent, and proposals, as text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.features.conflicts.api import conflicts
from gitmem.memories import Memories
from gitmem.render.memory import line
from gitmem.render.upkeep import Advice
from gitmem.text import one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Memory
    from gitmem.features.thinking.proposals import Proposal
    from gitmem.features.thinking.questions import Question

NOTHING_FOLLOWS = "Nothing new follows."
NO_PAIRS = "There is no related pair that has not been thought about."


def for_agent(questions: Sequence[Question]) -> str:
    blocks = [
        f'{asked.prompt}\nGive it as answer to propose(task="{asked.task}", '
        f"ids={json.dumps([memory.short_id for memory in asked.sources])}), also when it is empty."
        for asked in questions
    ]
    return "\n\n---\n\n".join(blocks) or NO_PAIRS


def proposals(found: Sequence[Proposal], advice: Advice, empty: str = NOTHING_FOLLOWS) -> str:
    rows = []
    for place, proposal in enumerate(found):
        notes = f"by {one_line(proposal.model)}" + "; outdated: a source has changed" * proposal.outdated
        rows.append(
            f"[{proposal.short_id}] {proposal.verdict or proposal.level}: {one_line(proposal.text)} ({notes})"
        )
        if [following.sources for following in found[place + 1 : place + 2]] != [proposal.sources]:
            rows += [f"  from {line(source)}" for source in proposal.sources]
    return "\n".join([*rows, advice.decide]) if rows else empty


def accepted(memories: Memories, results: Sequence[Memory], advice: Advice) -> str:
    """A verdict of contradiction settles nothing, so it says what is left to do."""
    pairs = conflicts(memories, likely=False).contradictions
    ids = {memory.id for memory in results}
    disputed = {m.id for pair in pairs if {pair.older.id, pair.newer.id} <= ids for m in pair[:2]}
    rows = []
    for memory in results:
        kept = "Contradicted" if memory.id in disputed else "Saved" if "model" in memory.details else "Kept"
        rows.append(f"{kept if memory.state == 'active' else 'Retired'} {line(memory)}")
    return "\n".join(rows + [advice.contradiction] * bool(disputed))
