"""Whatever three clones do, and in whatever order, they end up the same."""

import os
import random

import pytest

from sharing.team import REF

ACTIONS = {"save": 5, "edit": 4, "forget": 1, "purge": 2, "push": 4, "pull": 2, "fetch": 2, "lose the ref": 1}


@pytest.mark.parametrize("seed", range(int(os.environ.get("CONVERGENCE_SEEDS", "2"))))
def test_three_clones_converge(team, seed):
    chance = random.Random(seed)
    clones = [
        team.join(name, "--config=gitmem.autoPush=false") for name in ("Author", "Teammate", "Newcomer")
    ]
    wordings, purged = {}, set()
    for step in range(36):
        clone, text = chance.choice(clones), f"wording number {step};"
        (action,) = chance.choices([*ACTIONS], [*ACTIONS.values()])
        # In the order of saving, since ids are random and a seed must replay.
        active = {memory.id for memory in clone.memories.list()}
        id = chance.choice([id for id in wordings if id in active] or [None])
        if action in ("push", "pull"):
            getattr(clone, action)()
        elif action == "fetch":
            clone.git("fetch", "--prune")
        elif action == "lose the ref":
            team.remote.git("update-ref", "-d", REF)
        elif action == "save" or id is None:
            wordings[clone.save(text)] = [text]
        elif action == "edit":
            wordings[clone.memories.edit(id, text).id].append(text)
        elif action == "forget":
            clone.push(), clone.memories.forget(id)  # One that was never sent would stay in its clone.
        else:
            purged.update(clone.purge(id).purged)
    for clone in clones:
        clone.push()
    for clone in clones:
        clone.pull()

    assert len({clone.tip() for clone in (*clones, team.remote)}) == 1
    seen = [{m.id: (m.text, m.state, m.conflicts) for m in clone.memories.list(all=True)} for clone in clones]
    assert seen[0] == seen[1] == seen[2] and seen[0].keys() == wordings.keys() - purged
    for clone in (*clones, team.remote):
        history = clone.git("log", "--all", "--reflog", "-p", "-m")
        assert all((text in history) != (id in purged) for id, texts in wordings.items() for text in texts)
        assert clone.git("fsck", "--no-dangling") == ""
