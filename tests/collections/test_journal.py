"""Agent sessions."""

import pytest

from gitmem.collections import journal
from gitmem.collections.journal import last_summary
from gitmem.memories import current
from gitmem.store.ref import REF
from gitmem.util.errors import InputError, SecretError
from support import workspace


def last(memories):
    with current(memories) as ws:
        return last_summary(ws)


def test_a_session_is_private_and_stays_out_of_recall(project, memories):
    started = journal.start(workspace(memories), "Fix the flaky upload test")
    journal.save_prompt(workspace(memories), "Why does the upload test fail?")
    summary = journal.summarise(
        workspace(memories), findings=["The clock is mocked"], next_steps=["Unmock it"]
    )
    assert summary.details["goal"] == started.goal
    ended = journal.end(workspace(memories))
    assert (ended.id, len(ended.summaries), len(ended.prompts)) == (started.id, 1, 1)
    assert project.git("for-each-ref", REF) == ""
    assert memories.recall("flaky upload test").memories == memories.list() == []
    with pytest.raises(InputError, match="No session is open"):
        journal.end(workspace(memories))


def test_the_last_summary_belongs_to_its_branch(project, memories):
    journal.summarise(workspace(memories), findings=["Older"])
    newest = journal.summarise(workspace(memories), findings=["Newer"])
    project.git("checkout", "-q", "-b", "other")
    assert last(memories) is None
    journal.summarise(workspace(memories), findings=["Elsewhere"])
    project.git("checkout", "-q", "main")
    assert last(memories).id == newest.id


def test_agents_side_by_side_keep_their_own_sessions(project):
    one, two = project.open(session="one"), project.open(session="two")
    journal.start(workspace(one), "First goal")
    journal.start(workspace(two), "Second goal")
    assert journal.end(workspace(one)).goal == "First goal"


def test_nothing_private_rides_along(memories):
    journal.start(workspace(memories), "A private goal")
    assert journal.summarise(workspace(memories), findings=["Shared"], scope="team").details["goal"] is None
    with pytest.raises(SecretError):
        journal.save_prompt(workspace(memories), "Use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6")
