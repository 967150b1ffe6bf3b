"""A lesson waits as a private proposal, once, until a person decides."""

import pytest

from gitmem.store.ref import REF
from gitmem.upkeep.learning.lessons import read_lesson
from gitmem.upkeep.thinking import proposals
from gitmem.util.errors import InputError
from support import workspace

PNPM = "Always use pnpm to install packages, never npm."


def propose(memories, text, source="session 1", **parts):
    ws = workspace(memories)
    return proposals.propose_lesson(ws, read_lesson(ws, {"text": text, **parts}), source, "tiny")


def test_accepting_saves_the_edited_lesson_with_its_parts_and_without_its_source(project):
    project.commit({"web/app.js": "start()\n", "lib/x": ""})
    memories = project.open("lib")
    memories.remember("Deploys need the VPN")
    tip = project.git("rev-parse", REF)
    proposal = propose(memories, PNPM, kind="rule", files=["web/app.js", "web"], on_command="npm install")
    assert project.git("rev-parse", REF) == tip
    assert memories.recall("pnpm").memories == []
    (saved,) = proposals.accept(workspace(memories), [proposal.id], "Use pnpm.")
    assert (saved.text, saved.kind, saved.scope, saved.details) == (
        "Use pnpm.",
        "rule",
        "team",
        {"model": "tiny"},
    )
    assert ([link.path for link in saved.links], list(saved.on_command)) == (["web/app.js"], ["npm install"])
    assert len(saved.globs) == 1
    assert proposals.inbox(workspace(memories)) == []


def test_several_are_accepted_at_once_each_in_its_scope(project, memories):
    project.commit({"old.py": "x = 1\n"})
    found = [propose(memories, "Answer tersely.", scope="user"), propose(memories, PNPM, files=["old.py"])]
    project.commit({"old.py": None})
    with pytest.raises(InputError, match="one proposal"):
        proposals.accept(workspace(memories), [each.id for each in found], "Both")
    saved = proposals.accept(workspace(memories), [each.id for each in found])
    assert [(memory.scope, memory.withheld) for memory in saved] == [("user", False), ("team", False)]


def test_what_the_store_has_or_was_rejected_is_not_proposed_even_reworded(memories):
    memories.remember("Deploys to staging need the VPN.")
    proposals.reject(workspace(memories), [propose(memories, PNPM).id])
    assert propose(memories, "Deploys to staging need the VPN to be on.") is None
    assert propose(memories, "To install packages, always use pnpm and never npm.") is None
    assert propose(memories, "Always use npm to install packages, never pnpm.")
    assert propose(memories, "Deploys to production need the VPN.")


def test_what_several_sessions_taught_comes_first(memories):
    propose(memories, "Write dates as ISO 8601.")
    for source in ("session 1", "session 2", "session 2"):
        propose(memories, PNPM, source)
    first, _ = proposals.inbox(workspace(memories))
    assert (first.text, first.learned_from) == (PNPM, ["session 1", "session 2"])


def test_a_lesson_loses_only_its_bad_parts_and_says_so(project, memories):
    project.commit({"app.py": "x = 1\n"})
    written = {
        "Text": PNPM,
        "files": ["app.py", "absent.py", "../outside", 7],
        "kind": "law",
        "replaces": "3f2a",
    }
    lesson = read_lesson(workspace(memories), written | {"on_command": ["npm install", "git"], "scope": []})
    assert lesson.parts == {"files": ["app.py"], "on_command": ["npm install"]}
    assert len(lesson.lost) == 6
    with pytest.raises(InputError, match="secret"):
        read_lesson(workspace(memories), {"text": "Use ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3oR6"})
