"""Strength, and what `prune` makes of it."""

import pytest

from gitmem.core import usage
from gitmem.core.lookup import find
from gitmem.core.writing import writing
from gitmem.memories import current
from gitmem.store.ref import REF
from gitmem.upkeep import edges, pruning
from gitmem.upkeep.stats import stats
from support import workspace

LONG_AGO = "2020-01-01"


def strength(memories, id):
    with current(memories) as ws:
        return usage.strengths(ws, [find(ws, id).memory])[0]


def test_strength_halves_and_reinforcing_slows_that(project, memories, save, monkeypatch):
    plain, reinforced, pinned = save("Alpha", "Beta", "Gamma")
    with current(memories) as ws, writing(ws, "team") as writer:
        writer.add("label", find(ws, pinned).record, {"pinned": True})
    tip = project.git("rev-parse", REF)
    pruning.reinforce(workspace(memories), [reinforced])
    assert project.git("rev-parse", REF) == tip
    later = usage.time.time() + 180 * usage.DAY
    monkeypatch.setattr(usage.time, "time", lambda: later)
    assert [strength(memories, id) for id in (plain, reinforced, pinned)] == pytest.approx(
        [0.25, 0.5, 1], abs=0.01
    )


def test_the_only_answer_is_found_however_weak_and_use_renews_it(project, memories, save):
    (id,) = save("Deploys need the VPN", time=LONG_AGO)
    assert [m.id for m in project.open(record_use=False).recall("do deploys need a VPN").memories] == [id]
    assert strength(memories, id) < 0.01
    memories.recall("do deploys need a VPN")
    assert stats(workspace(memories)).most_used[0][1:] == (1, 1.0)


def test_disuse_never_retires_a_shared_memory(memories, save):
    (team,), (user,) = save("Alpha", time=LONG_AGO), save("Beta", scope="user", time=LONG_AGO)
    private, needed = save("Gamma", "Delta", scope="private", time=LONG_AGO)
    edges.link(workspace(memories), save("Epsilon", scope="private")[0], "depends-on", needed)
    assert [memory.id for memory in pruning.prune(workspace(memories)).weak] == [private]
    assert len(memories.list()) == 5
    assert {memory.id for memory in pruning.prune(workspace(memories), apply=True).weak_but_shared} == {
        team,
        user,
    }
    assert [m.id for m in memories.list(all=True) if m.state != "active"] == [private]
    memories.restore(private)
    assert pruning.prune(workspace(memories)).weak == []


def test_only_what_was_stale_a_month_ago_is_pruned(project, memories, save, monkeypatch):
    (long,) = save("TIMEOUT is 30", files=["config.py::TIMEOUT"], time=LONG_AGO)
    save("RETRIES is 3", files=["config.py::RETRIES"], time=LONG_AGO)
    project.git("branch", "release")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_DATE", "2021-01-01T00:00:00Z")
        project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 3\n"})
    project.commit({"config.py": "TIMEOUT = 60\nRETRIES = 5\n"})
    assert [memory.id for memory in pruning.prune(workspace(memories), apply=True).stale] == [long]
    assert memories.show(long)[0].state == "forgotten"
    project.git("checkout", "-q", "release")
    assert memories.show(long)[0].state == "active"


def test_dead_edges_go_but_a_derivation_stays(memories, save):
    a, b = save("Alpha", "Beta")
    edges.link(workspace(memories), a, "supports", b)
    edges.link(workspace(memories), a, "derived-from", b)
    memories.forget(b)
    assert pruning.prune(workspace(memories), apply=True).dead_edges == [(a, "supports", b)]
    assert edges.graph(workspace(memories)).edges == [(a, "derived-from", b)]
