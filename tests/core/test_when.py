"""`when` says what should bring a memory up."""

import json

import pytest

from gitmem import Draft, GitmemError
from gitmem.core.batch import parse_batch
from gitmem.core.render.memory import COMMANDS, line, shown
from gitmem.core.render.story import told
from gitmem.sharing.moving import move
from gitmem.upkeep.conflicts.duplicates import merge
from gitmem.upkeep.topics import label
from support import workspace

WHEN = "a deploy hangs at the first step"


def test_it_is_one_line_that_show_and_explain_give_and_a_list_does_not(memories):
    memory = memories.remember("Deploys need the VPN", when=" a deploy hangs\r\nat the  first step ").memory
    assert memory.when == WHEN
    assert f"When: {WHEN}" in shown([memory], COMMANDS)
    assert f"when: {WHEN}" in told(memories.explain(memory.id), COMMANDS)
    assert WHEN not in line(memory)


def test_a_batch_gives_it(memories):
    drafts = [*parse_batch(json.dumps({"text": "one", "When": WHEN})), Draft("two", when=" ")]
    assert [memory.when for memory in memories.remember_batch(drafts)] == [WHEN, None]


def test_a_successor_inherits_it_unless_it_has_its_own(memories):
    first = memories.remember("Deploys need the VPN", when=WHEN).memory
    second = memories.remember("Deploys need the office VPN", replaces=first.id, when="").memory
    third = memories.remember("Deploys need no VPN", replaces=second.id, when="deploying").memory
    assert (second.when, third.when) == (WHEN, "deploying")


def test_saving_a_known_text_adds_it_and_keeps_the_other_labels(memories):
    memories.remember("Deploys need the VPN", kind="pitfall", tags=["ops"])
    memories.remember("Deploys need the VPN", when=WHEN)
    memory = memories.remember("Deploys need the VPN", kind="note").memory
    assert (memory.when, memory.kind, memory.tags) == (WHEN, "pitfall", ("ops",))


@pytest.mark.parametrize("text", ["A new text", "A known text"])
@pytest.mark.parametrize(("when", "code"), [("x" * 501, "over-limit"), ("using ghp_" + "a1B2" * 9, "secret")])
def test_a_bad_one_saves_nothing(memories, text, when, code):
    known = memories.remember("A known text").memory
    with pytest.raises(GitmemError) as raised:
        memories.remember(text, when=when)
    assert raised.value.code == code
    assert memories.list() == [known]


def test_label_sets_it_and_clears_it_and_writes_nothing_otherwise(memories):
    id = memories.remember("Deploys need the VPN").memory.id
    for when, expected in ((WHEN, WHEN), (WHEN, WHEN), ("", None), (" ", None)):
        assert label(workspace(memories), [id], when=when)[0].when == expected
    story = memories.explain(id)
    assert [change.action for change in story.history] == ["remember", "label", "label"]
    assert "when: (cleared)" in told(story, COMMANDS)


def test_a_merge_keeps_it(memories):
    ids = [m.id for m in memories.remember_batch([Draft("Use the VPN"), Draft("Use a VPN", when=WHEN)])]
    assert merge(workspace(memories), ids)[0].when == WHEN


def test_the_command_and_the_tools_take_it(project):
    id = project.json("remember", "Deploys need the VPN", "--when", WHEN, "--scope", "Team")["id"]
    assert project.json("label", id, "--when", "")["memories"][0]["when"] is None
    with project.mcp("--tools", "upkeep") as client:
        client.call("label", ids=[id], when="connecting")
        client.call("label", ids=[id], when="")
        assert "connecting" not in client.call("show", ids=[id])
        client.call("label", ids=[id], when="deploying")
        client.call("label", ids=[id], tags=["ops"], when="")  # Some models fill in every argument.
        client.call("remember", text="Releases are on Tuesdays", when="releasing")
    assert [memory.when for memory in project.open().list()] == ["releasing", "deploying"]


def test_a_moved_memory_keeps_it(memories):
    id = memories.remember("Deploys need the VPN", when=WHEN, scope="private").memory.id
    ((_, copy),) = move(workspace(memories), [id], "team")
    assert copy.when == WHEN
