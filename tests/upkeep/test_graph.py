"""Edges, timelines, topics and labels."""

import pytest

from gitmem.core import comparing
from gitmem.core.lookup import Filter
from gitmem.upkeep import edges, topics
from gitmem.upkeep.timeline import as_text, timeline
from gitmem.util.errors import InputError
from support import workspace


def test_traversal_stops_at_the_depth_and_survives_a_cycle(memories, save):
    a, b, c, d = save("Alpha", "Beta", "Gamma", "Delta")
    for edge in ((a, "Depends on", b), (c, "supports", b), (c, "derived_from", a), (d, "relates-to", c)):
        edges.link(workspace(memories), *edge)
    edges.link(workspace(memories), c, "relates-to", d)
    assert {memory.id for memory in edges.graph(workspace(memories), a).memories} == {a, b, c}
    assert edges.tree(edges.graph(workspace(memories), a, depth=9)).count("\n") == 4
    assert f"\n    relates to [{d[:8]}] Delta" in edges.tree(edges.graph(workspace(memories), a, depth=2))
    assert edges.unlink(workspace(memories), b, a) == [(a, "depends-on", b)]
    assert len(edges.graph(workspace(memories)).edges) == 3
    for wrong in ((a, "likes", b), (a, "supports", a)):
        with pytest.raises(InputError):
            edges.link(workspace(memories), *wrong)
    with pytest.raises(InputError, match="no such edge"):
        edges.unlink(workspace(memories), a, b)


def test_a_text_stays_text_in_mermaid(memories, save):
    a, b = save('x"] --> evil["<img src=x> %% `y`', "Plain")
    edges.link(workspace(memories), a, "supports", b)
    drawn = edges.mermaid(edges.graph(workspace(memories)))
    assert (drawn.count('"'), drawn.count("-->")) == (6, 1)
    assert not set("<%`") & set(drawn)


def test_a_batch_links_only_related_memories(memories, save):
    a, b, c = save(
        "Refunds are issued to the original card", "A refund reaches the card in five days", "Use tabs"
    )
    assert edges.link_related(workspace(memories), [a, b, c]) == [(b, "relates-to", a)]


def test_what_derives_from_a_stale_memory_is_flagged(project, memories, save):
    (source,) = save("TIMEOUT is 30 seconds", files=["config.py::TIMEOUT"])
    child, grandchild = save("Long exports must be streamed", "Never buffer a whole report")
    edges.link(workspace(memories), child, "derived-from", source)
    edges.link(workspace(memories), grandchild, "derived-from", child)
    project.write({"config.py": "TIMEOUT = 600\n"})
    for memory in memories.show(child, grandchild):
        assert (memory.freshness, memory.reason) == ("touched", f"its source {source[:8]} is stale")
    assert comparing.compare(workspace(memories), child).evidence == []
    project.git("checkout", "config.py")
    assert memories.show(grandchild)[0].freshness == "unlinked"


def test_the_timeline_is_the_same_from_either_end(memories, save):
    (first,) = save("We use MySQL", key="db", time="2023-01-05")
    (second,) = save("We use Postgres 14", key="db", time="2024-02-01")
    memories.edit(second, "We use Postgres 16")
    found = timeline(workspace(memories), first)
    assert found == timeline(workspace(memories), second)
    assert [step.action for step in found.steps] == ["remember", "remember", "replace", "edit"]
    assert as_text(found).endswith(f"Now: [{second[:8]}] We use Postgres 16")
    assert [m.text for m in memories.recall("which database do we use", as_of="2023-06-01").memories] == [
        "We use MySQL"
    ]


def test_topics_page_and_labels_apply_to_all_or_none(memories, save):
    ids = save("Alpha", "Beta", "Gamma")
    topics.label(workspace(memories), ids[:2], kind="pitfall", tags=["Build", "old"])
    topics.label(workspace(memories), [ids[0]], tags=[f"t{n}" for n in range(12)])
    topics.label(workspace(memories), ids, untag=["old"])
    with pytest.raises(InputError):
        topics.label(workspace(memories), [ids[2], "ffff"], tags=["lost"])
    first, second = (
        topics.browse(workspace(memories), Filter()),
        topics.browse(workspace(memories), Filter(), page=2),
    )
    assert (first.pages, first.topics[0][:2], second.topics[-1][:2]) == (2, ("build", 2), (None, 1))
    assert [(m.text, m.kind) for m in first.topics[0].newest] == [("Beta", "pitfall"), ("Alpha", "pitfall")]
    assert topics.browse(workspace(memories), Filter(author="nobody")).topics == []
    with pytest.raises(InputError, match="no page 3"):
        topics.browse(workspace(memories), Filter(), page=3)
