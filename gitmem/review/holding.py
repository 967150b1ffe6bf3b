"""Which branch has put a change up for review already, so that nobody is asked to do it again."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gitmem.core.approval import branch_prefix, default_branch
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.review.branch import unmerged_tips
from gitmem.review.proposed import ReadEntries, in_checkout, proposed_changes
from gitmem.review.syncs import steps_of
from gitmem.section.working_tree import entries_in_commit
from gitmem.util.errors import GitError

# By a branch's name, which is None for a detached HEAD.
_Synced = dict[str | None, list[Memory]]


class Holders(NamedTuple):
    here: set[str]  # the ids that this checkout holds
    branches: dict[str, str]  # for the other ids, the name of an unmerged branch that does


def holders(ws: Workspace, memories: Sequence[Memory]) -> Holders:
    """Each of the memories is unapproved, or has proposed changes."""
    unapproved = [memory for memory in memories if not memory.proposed]
    here = _held(ws, unapproved, in_checkout(ws))
    # A branch that merely predates an entry lacks it too, so only those that `sync` worked on are read.
    synced = _synced(ws, [memory for memory in memories if memory.id not in here])
    if not synced:
        return Holders(here, {})
    here |= _held(ws, synced.get(ws.repo.head().branch, ()), in_checkout(ws))
    branches, prefix = dict[str, str](), branch_prefix(ws)
    # The remote's branches come last, so theirs is the name that stays.
    for ref, tip in unmerged_tips(ws.repo, default_branch(ws).commit, "refs/heads/", prefix).items():
        name = ref.removeprefix(prefix).removeprefix("refs/heads/")
        others = [memory for memory in synced.get(name, ()) if memory.id not in here]
        with suppress(GitError):  # A partial clone may be offline.
            ids = _held(ws, others, partial(entries_in_commit, ws.repo, tip))
            branches |= dict.fromkeys(ids, ref.split("/", 2)[2])
    return Holders(here, branches)


def _held(ws: Workspace, memories: Sequence[Memory], read: ReadEntries) -> set[str]:
    """The ids of those whose entries have all that awaits review: each proposed change, or else the text."""
    changed = proposed_changes(ws, [memory for memory in memories if memory.proposed], read)
    texts = {memory.id: memory.text for memory in memories if not memory.proposed}
    entries = read(texts) if texts else {}
    listed = {id for id, entry in entries.items() if entry.has_text(texts[id])}
    return listed | {each.memory.id for each in changed if each.is_accepted}


def _synced(ws: Workspace, memories: Sequence[Memory]) -> _Synced:
    steps = steps_of(ws, {memory.id for memory in memories})
    found: _Synced = {}
    for memory in memories:
        for name in {step.event.origin.branch for step in steps.get(memory.id, ())}:
            found.setdefault(name, []).append(memory)
    return found
