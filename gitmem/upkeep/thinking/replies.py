"""Questions for the calling agent, and proposals, as text."""

from __future__ import annotations

import json
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.core.vocabulary import as_list
from gitmem.upkeep.conflicts import contradictions
from gitmem.upkeep.conflicts.disagreements import KEEP_A_MEMORY
from gitmem.util.text import one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Memory
    from gitmem.core.workspace import Workspace
    from gitmem.upkeep.thinking.proposals import Proposal
    from gitmem.upkeep.thinking.questions import Question

NOTHING_FOLLOWS = "Nothing new follows."
NO_PAIRS = "There is no related pair that has not been thought about."
DECIDE = {
    COMMANDS: "Decide with git mem inbox accept ID, or git mem inbox reject ID",
    TOOLS: "Show these to the user, and call decide(ids, accept) with their answer.",
}


def for_agent(questions: Sequence[Question]) -> str:
    blocks = [
        f'{asked.prompt}\nGive it as answer to propose(task="{asked.task}", '
        f"ids={json.dumps([memory.short_id for memory in asked.sources])}), also when it is empty."
        for asked in questions
    ]
    return "\n\n---\n\n".join(blocks) or NO_PAIRS


def proposals(found: Sequence[Proposal], next_step: str, empty: str = NOTHING_FOLLOWS) -> str:
    rows = []
    for sources, alike in groupby(found, key=lambda proposal: proposal.sources):
        rows += [*map(_proposal, alike), *(f"  from {line(source)}" for source in sources)]
    return "\n".join([*rows, next_step]) if rows else empty


def accepted(ws: Workspace, results: Sequence[Memory], voice: Voice) -> str:
    """A verdict of contradiction resolves nothing, so this says what is left to do."""
    ids = {memory.id for memory in results}
    disputed = {id for pair in contradictions.declared(ws, None) if pair.ids <= ids for id in pair.ids}
    rows = [f"{_outcome(memory, disputed)} {line(memory)}" for memory in results]
    if disputed:
        rows.append(KEEP_A_MEMORY[voice])
    return "\n".join(rows)


def _proposal(proposal: Proposal) -> str:
    remarks = f"by {one_line(proposal.model)}"
    if proposal.outdated:
        remarks += "; outdated: a source has changed"
    parts = dict(proposal.lesson)
    kind = parts.pop("kind", None) or proposal.verdict or proposal.level
    rows = [f"[{proposal.short_id}] {kind}: {one_line(proposal.text)} ({remarks})"]
    # Whoever accepts a lesson accepts its guards and its scope too.
    for name, value in (parts | {"from": proposal.learned_from}).items():
        rows += [f"  {name}: {one_line('; '.join(as_list(value)))}"] if value else []
    return "\n".join(rows)


def _outcome(memory: Memory, disputed: set[str]) -> str:
    if memory.state != "active":
        return "Retired"
    if memory.id in disputed:
        return "Contradicted"
    return "Saved" if "model" in memory.details else "Kept"
