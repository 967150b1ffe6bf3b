"""Agent sessions."""

import pytest

from gitmem.errors import InputError, SecretError
from gitmem.features.sessions import api
from gitmem.features.sessions.journal import last_summary
from gitmem.memories import current
from gitmem.store.ref import REF


def last(memories):
    with current(memories) as ws:
        return last_summary(ws)


def test_a_session_is_private_and_stays_out_of_recall(project, memories):
    started = api.start(memories, "Fix the flaky upload test")
    api.save_prompt(memories, "Why does the upload test fail?")
    summary = api.summarise(memories, findings=["The clock is mocked"], next_steps=["Unmock it"])
    assert summary.details["goal"] == started.goal
    ended = api.end(memories)
    assert (ended.id, len(ended.summaries), len(ended.prompts)) == (started.id, 1, 1)
    assert project.git("for-each-ref", REF) == ""
    assert memories.recall("flaky upload test").memories == memories.list() == []
    with pytest.raises(InputError, match="No session is open"):
        api.end(memories)


def test_the_last_summary_belongs_to_its_branch(project, memories):
    api.summarise(memories, findings=["Older"])
    newest = api.summarise(memories, findings=["Newer"])
    project.git("checkout", "-q", "-b", "other")
    assert last(memories) is None
    api.summarise(memories, findings=["Elsewhere"])
    project.git("checkout", "-q", "main")
    assert last(memories).id == newest.id


def test_agents_side_by_side_keep_their_own_sessions(project):
    one, two = project.open(session="one"), project.open(session="two")
    api.start(one, "First goal")
    api.start(two, "Second goal")
    assert api.end(one).goal == "First goal"


def test_nothing_private_rides_along(memories):
    api.start(memories, "A private goal")
    assert api.summarise(memories, findings=["Shared"], scope="team").details["goal"] is None
    with pytest.raises(SecretError):
        api.save_prompt(memories, "Use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6")
