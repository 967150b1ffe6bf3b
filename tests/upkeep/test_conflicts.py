"""Concurrent changes, contradictions and duplicates."""

import numpy as np
import pytest

from gitmem.collections import archive
from gitmem.core import close_pairs
from gitmem.core.lookup import Filter
from gitmem.memories import current
from gitmem.sharing import union
from gitmem.store.ref import REF
from gitmem.upkeep import edges, topics
from gitmem.upkeep.conflicts import duplicates
from gitmem.upkeep.conflicts.clashes import alike, clash
from gitmem.upkeep.conflicts.disagreements import conflicts, resolve
from gitmem.util.errors import InputError
from support import workspace


def take(memories, project, other):
    project.git("fetch", "-q", str(other.root), REF)
    with current(memories) as ws:
        union.merge(ws.scopes.writable("team"), project.git("rev-parse", "FETCH_HEAD"))


@pytest.fixture
def pair(project, memories, save, tmp_path):
    """A memory that two clones hold, the other clone's memories, and a way to exchange changes."""
    (id,) = save("Deploys happen on Monday")
    clone = project.clone(tmp_path / "clone", name="Teammate")
    theirs = clone.open()
    take(theirs, clone, project)

    def exchange():
        take(memories, project, clone)
        take(theirs, clone, project)

    return id, theirs, exchange


def side(memories, text=None, action="edit"):
    ((_, sides),) = conflicts(workspace(memories), likely=False).concurrent
    return next(s.id for s in sides if (s.text, s.action) == (text, action))


def active_texts(memories):
    return sorted(memory.text for memory in memories.list())


@pytest.mark.parametrize(
    ("kept", "both", "left"),
    [("Tuesday", False, ["Tuesday"]), ("Friday", False, ["Friday"]), ("Friday", True, ["Friday", "Tuesday"])],
)
def test_two_edits_are_settled_for_both_clones(memories, pair, kept, both, left):
    id, theirs, exchange = pair
    memories.edit(id, "Deploys happen on Tuesday")
    theirs.edit(id, "Deploys happen on Friday")
    exchange()
    assert (
        resolve(workspace(memories), side(memories, f"Deploys happen on {kept}")[:8], both=both)[0].id == id
    )
    exchange()
    for clone in (memories, theirs):
        assert active_texts(clone) == [f"Deploys happen on {day}" for day in left]
        assert conflicts(workspace(clone))[:2] == ([], [])


@pytest.mark.parametrize(("kept", "left"), [(("Deploys are daily", "edit"), 1), ((None, "forget"), 0)])
def test_an_edit_against_a_forget(memories, pair, kept, left):
    id, theirs, exchange = pair
    memories.edit(id, "Deploys are daily")
    theirs.forget(id)
    exchange()
    with pytest.raises(InputError, match="both cannot be kept"):
        resolve(workspace(memories), side(memories, *kept), both=True)
    resolve(workspace(memories), side(memories, *kept))
    assert active_texts(memories) == ["Deploys are daily"] * left
    assert not conflicts(workspace(memories), likely=False).concurrent


@pytest.mark.parametrize("both", [False, True])
def test_two_successors(memories, pair, both):
    id, theirs, exchange = pair
    ours = memories.remember("Deploys are daily", replaces=id).memory
    theirs.remember("Deploys are monthly", replaces=id)
    exchange()
    ((_, sides),) = conflicts(workspace(memories), likely=False).concurrent
    resolve(workspace(memories), next(s.id for s in sides if s.successor == ours.id), both=both)
    assert active_texts(memories) == ["Deploys are daily", "Deploys are monthly"][: 1 + both]
    assert not conflicts(workspace(memories), likely=False).concurrent


def test_two_people_who_settle_alike_make_no_new_conflict(memories, pair):
    id, theirs, exchange = pair
    memories.edit(id, "Deploys are daily")
    theirs.edit(id, "Deploys are monthly")
    exchange()
    for clone in (memories, theirs):
        resolve(workspace(clone), side(clone, "Deploys are daily"))
    exchange()
    assert not conflicts(workspace(memories), likely=False).concurrent


def test_an_agent_settles_concurrent_edits(project, memories, pair):
    id, theirs, exchange = pair
    memories.edit(id, "Deploys are daily")
    theirs.edit(id, "Deploys are monthly")
    exchange()
    kept = side(memories, "Deploys are monthly")[:8]
    with project.mcp() as agent:
        assert f"side {kept}, Teammate" in agent.call("conflicts")
        assert agent.call("resolve", keep=kept).startswith(f"Kept [{id[:8]}] Deploys are monthly")
        assert "no concurrent changes" in agent.call("resolve", keep=id, error=True)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Thumbnails expire after 24 hours", "Thumbnails expire after 3 days", "24 hours → 3 days"),
        ("Thumbnails expire after 24 hours", "Thumbnails expire after 1 day", None),
        ("The build needs Node v18.2", "The build needs Node 20.1", "v18.2 → 20.1"),
        ("It is safe to restart the indexer", "It isn't safe to restart the indexer", "one is negated"),
        ("The job queue is backed by Redis", "The job queue is backed by Kafka", "Redis → Kafka"),
        ("The pool holds 5 workers in staging", "The pool holds 50 workers in production", None),
        ("Alerts go over email", "We send alerts to the pager, not over email", "one is negated"),
        (
            "The linter runs in the hook",
            "The linter now runs once per push",
            "the newer one reports a change",
        ),
        ("The player supports Opus", "The player supports Vorbis", None),
        ("Rack 1 draws 4 amps", "Rack 2 draws 9 amps", None),
        ("The uploader retries 5 times", "The uploader retries for 30 seconds", None),
        ("READ_LIMIT is 10", "WRITE_LIMIT is 20", None),
    ],
)
def test_what_clashes(old, new, reason):
    assert clash(old, new) == reason
    assert not (reason and alike(old, new))


def test_a_settled_contradiction_stays_settled(memories, save):
    a, b, c, d = save(
        "Thumbnails expire after 24 hours",
        "Thumbnails expire after 72 hours",
        "It is safe to restart the indexer",
        "It is not safe to restart the indexer",
    )
    assert {(p.older.id, p.newer.id) for p in conflicts(workspace(memories)).contradictions} == {
        (a, b),
        (c, d),
    }
    assert [p.newer.id for p in conflicts(workspace(memories), a).contradictions] == [b]
    assert resolve(workspace(memories), b, a)[1].successor == b
    resolve(workspace(memories), c, d, both=True)
    memories.reindex()
    assert conflicts(workspace(memories)).contradictions == []


def test_a_private_memory_leaves_no_trace_in_the_team_store(project, memories, save):
    (team,), (private,) = save("The pool has 5 workers"), save("The pool has 9 workers", scope="private")
    tip = project.git("rev-parse", REF)
    edges.link(workspace(memories), team, "contradicts", private)
    resolve(workspace(memories), team, private, both=True)
    with pytest.raises(InputError, match="cannot see"):
        edges.link(workspace(memories), team, "depends-on", private)
    assert project.git("rev-parse", REF) == tip
    assert conflicts(workspace(memories)).contradictions == []


def test_without_the_model_it_says_what_it_left_out(project, memories, save, tmp_path):
    a, b = save("The pool has 5 workers", "Nobody waits for a worker")
    edges.link(workspace(memories), a, "contradicts", b)
    project.git("config", "--global", "gitmem.model", str(tmp_path))
    found = conflicts(workspace(project.open()))
    assert len(found.contradictions) == 1
    assert "embedding model" in found.notice


def test_duplicates_are_grouped_and_merged_only_on_request(memories, save):
    (a,) = save("Requests time out after 30 seconds by default", tags=["http"], files=["config.py::TIMEOUT"])
    b, _, other = save(
        "By default, requests time out after 30 seconds",
        "Requests time out after 60 seconds by default",
        "Lunch",
    )
    edges.link(workspace(memories), other, "depends-on", a)
    assert [[m.id for m in group.memories] for group in duplicates.groups(workspace(memories), Filter())] == [
        [a, b]
    ]
    assert duplicates.groups(workspace(memories), Filter(tags=["http"])) == []
    kept, merged = duplicates.merge(workspace(memories), [b, a])
    assert (kept.tags, kept.freshness, merged.successor) == (("http",), "fresh", b)
    assert edges.graph(workspace(memories), other).edges == [(other, "depends-on", b)]
    assert memories.restore(a)[0].state == "active"
    with pytest.raises(InputError, match="two memories"):
        duplicates.merge(workspace(memories), [b, b[:8]])


def test_the_archive_is_browsed_and_consolidated_apart(memories):
    texts = (
        "Late interaction beats single vectors for retrieval",
        "For retrieval, late interaction beats single vectors",
    )
    ids = [
        archive.add(workspace(memories), t, source="arXiv:2004.12832", evidence="full", tags=["ir"]).memory.id
        for t in texts
    ]
    assert (
        topics.browse(workspace(memories), Filter()).topics
        == duplicates.groups(workspace(memories), Filter())
        == []
    )
    assert topics.browse(workspace(memories), Filter(collection="archive")).topics[0][:2] == ("ir", 2)
    ((group, _),) = duplicates.groups(workspace(memories), Filter(collection="archive"))
    assert {memory.id for memory in group} == set(ids)
    kept, merged = duplicates.merge(workspace(memories), ids, text="Late interaction retrieves better")
    assert (kept.details["evidence"], merged.successor) == ("full", ids[0])


def test_clustering_keeps_close_vectors_together():
    chance = np.random.default_rng(0)
    half = chance.normal(size=(1000, 32))
    vectors = np.vstack([half, half + chance.normal(scale=0.2, size=half.shape)]).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    found = {
        a % 1000
        for cell in close_pairs._cells(vectors)
        for a, _, _ in close_pairs._nearest(vectors, *cell, 0.9, 2)
    }
    assert len(found) > 990
