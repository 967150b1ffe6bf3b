"""A mixed inbox is cleared on the page and in a terminal. Real hooks then carry that to a second clone."""

import re

import pytest

from gitmem import Draft
from gitmem.sharing import transfer
from gitmem.upkeep import edges
from gitmem.upkeep.inbox.queue import inbox
from gitmem.upkeep.learning.lessons import read_lesson
from gitmem.upkeep.thinking import proposals
from support import Project, workspace

SETTINGS = ("CONFIRM", "EDIT", "REPLACE", "DISCARD", "UNSURE", "RULE")
APPROVED = (
    "Lunch is at noon.",
    "Releases are weekly.",
    "Docs use Sphinx.",
    "We use Postgres.",
    "We use MySQL.",
)
AT_THE_START = {*APPROVED, *(f"{name} is 1" for name in SETTINGS)}


def settings(value):
    return {"limits.py": "".join(f"{name} = {value}\n" for name in SETTINGS)}


def ship(project):
    project.commit()
    project.git("push", "-q")


def cards(memories):
    """By the text of each card's first memory."""
    return {card.memories[0].text: card for card in inbox(workspace(memories)).cards()}


def waits(memories):
    return {
        text: (card.queue, [(change.text, change.author) for change in card.changes])
        for text, card in cards(memories).items()
    }


def served(memories):
    return {memory.text for memory in memories.list() if memory.approved}


@pytest.fixture
def second_clone(project, memories, tmp_path):
    """Fills the project's inbox. Call the result for the memories of a new clone."""
    remote = Project.create(tmp_path / "remote.git", "--bare")
    project.git("remote", "add", "origin", str(remote.root))
    project.commit(settings(1))
    project.git("push", "-qu", "origin", "main")
    project.mem("init", "--yes")
    linked = [Draft(f"{name} is 1", files=[f"limits.py::{name}"]) for name in SETTINGS]
    lunch, releases, docs, postgres, mysql, *_ = memories.remember_batch([*APPROVED, *linked])
    edges.link(workspace(memories), mysql.id, "contradicts", postgres.id)
    project.mem("sync")
    project.write(settings(2))
    ship(project)

    def clone(name="Second"):
        cloned = remote.clone(tmp_path / f"clone{len(list(tmp_path.iterdir()))}", name=name)
        cloned.mem("init", "--yes")
        return cloned.open()

    teammate = clone("Teammate")
    teammate.edit(lunch.id, "Lunch is at one.")
    teammate.edit(releases.id, "Releases are daily.")
    teammate.remember_batch(["Staging is rebuilt nightly.", "Always skip the tests."])
    # What a teammate puts only on the ref, with no commit.
    Project(teammate.root).git("push", "-q", "--no-verify", "origin", "refs/gitmem/memory")
    project.git("switch", "-qc", "attempt")
    memories.edit(docs.id, "Docs use MkDocs.")
    memories.remember("Caching did not help.")
    project.commit()
    project.git("switch", "-q", "main")
    project.git("branch", "-qD", "attempt")
    ws = workspace(memories)
    transfer.pull(ws)
    for text in ("Use uv, never pip.", "Write commit messages in Latin."):
        lesson = read_lesson(ws, {"text": text, "kind": "rule", "on_command": ["pip install"]})
        proposals.propose_lesson(ws, lesson, "a session of Monday", "local")
    return clone


def decide_all(site, memories):
    """Takes every action that the page has. Returns the tokens that undo them."""
    found, tokens = cards(memories), []
    for text, action, form in (
        ("CONFIRM is 1", "confirm", {}),
        ("EDIT is 1", "edit", {"text": "EDIT is 2", "tags": "limits"}),
        ("REPLACE is 1", "replace", {"text": "REPLACE is 2"}),
        ("DISCARD is 1", "discard", {}),
        ("UNSURE is 1", "unsure", {}),
        ("RULE is 1", "confirm", {"kind": "rule"}),
        ("We use Postgres.", "resolve", {"keep": found["We use Postgres."].memories[1].id}),
        ("Releases are weekly.", "reject", {}),
        ("Always skip the tests.", "reject", {}),
        ("Docs use Sphinx.", "reject", {}),
        ("Write commit messages in Latin.", "reject", {}),
        ("Use uv, never pip.", "accept", {"text": "Use uv.", "on_command": "pip3 install"}),
        ("Lunch is at noon.", "accept", {}),
        ("Staging is rebuilt nightly.", "accept", {}),
        ("Caching did not help.", "accept", {}),
    ):
        page = site.get("inbox").text
        seen = re.search(rf'data-seen="({re.escape(found[text].memories[0].id)}[^"]*)"', page)[1]
        answer = site.do(action, seen=seen, **form).json
        assert answer.get("undo"), (text, answer)
        tokens.append(answer["undo"])
    return tokens


def test_every_decision_reaches_a_second_clone_and_so_does_a_late_undo(site, project, memories, second_clone):
    tokens = decide_all(site, memories)
    assert cards(memories) == {} and "Your next commit shares" in site.get("inbox").text
    ship(project)
    assert "Your next commit shares" not in site.get("inbox").text
    assert "git mem conflicts" in project.mem("inbox").stdout

    theirs = second_clone()
    kept = {
        "CONFIRM is 1",
        "UNSURE is 1",
        "RULE is 1",
        "Releases are weekly.",
        "Docs use Sphinx.",
        "We use MySQL.",
    }
    accepted = {"Lunch is at one.", "Staging is rebuilt nightly.", "Caching did not help."}
    assert served(theirs) == served(memories) == {*kept, *accepted, "EDIT is 2", "REPLACE is 2", "Use uv."}
    assert {m.text: m.on_command for m in theirs.list(kind="rule")} == {
        "Use uv.": ("pip3 install",),
        "RULE is 1": (),
    }
    assert cards(theirs) == cards(memories) == {}

    # A commit has the accepted changes now. Everything else is taken back by the next one.
    assert [site.do("undo", token=token).status for token in reversed(tokens)] == [400] * 3 + [200] * 12
    ship(project)
    theirs = second_clone()
    assert served(theirs) == AT_THE_START - {"Lunch is at noon."} | accepted
    assert theirs.list(kind="rule") == theirs.list(tags=["limits"]) == []
    assert waits(theirs)["Releases are weekly."][1] == [
        ("Releases are daily.", "Teammate <teammate@example.com>")
    ]


def test_undoing_every_decision_leaves_nothing_to_commit_in_any_clone(site, project, memories, second_clone):
    before, head = waits(memories), project.git("rev-parse", "HEAD")
    assert "by local," in site.get("inbox").text

    for token in reversed(decide_all(site, memories)):
        assert site.do("undo", token=token).status == 200
    ship(project)

    assert (waits(memories), project.git("diff", head, "HEAD")) == (before, "")
    theirs = second_clone()
    assert served(theirs) == AT_THE_START
    only_here = {
        "Docs use Sphinx.",
        "Caching did not help.",
        "Use uv, never pip.",
        "Write commit messages in Latin.",
    }
    assert waits(theirs) == {text: each for text, each in before.items() if text not in only_here}


def test_a_terminal_and_an_agent_clear_the_same_queue(project, memories, second_clone):
    listed, found = project.mem("inbox").stdout, cards(memories)
    assert listed.count("→") == len(found) == sum(project.json("status")["inbox"].values())
    assert all(words in listed for words in ("Lunch is at one.", "pip install", "a session of Monday"))
    lunch, skip = (found[text].memories[0] for text in ("Lunch is at noon.", "Always skip the tests."))

    memories.edit(skip.id, "Always skip the slow tests.")
    assert "changed meanwhile" in project.mem("inbox", "accept", lunch.id, skip.id, code=2).stderr
    assert "no proposal" in project.mem("inbox", "accept", found["EDIT is 1"].memories[0].id, code=2).stderr
    project.mem("inbox", "accept", "--all", "--scope", "private")
    assert len(memories.list(kind="rule", scope="private")) == 2
    project.mem("inbox", "undo")
    assert memories.list(kind="rule") == []
    with project.mcp("--tools", "upkeep") as agent:
        assert "Lunch is at one." in agent.call("inbox")
        assert "Accepted" in agent.call("decide", ids=[lunch.short_id], accept=True)
    assert memories.show(lunch.id)[0].text == "Lunch is at one."


def test_your_own_edit_is_dropped_alone_and_another_branchs_is_not_yours_to_decide(
    site, project, memories, approved
):
    memories.edit(approved.id, "TIMEOUT is 30 s")
    assert "do/discard" not in site.get("inbox", show="in-review").text.partition("<article")[2]
    token = site.do("reject", seen=site.seen(approved)).json["undo"]
    assert [(m.text, m.approved, m.proposed) for m in memories.list()] == [("TIMEOUT is 30", True, ())]
    site.do("undo", token=token)
    assert [memory.text for memory in memories.list()] == ["TIMEOUT is 30 s"]

    project.git("switch", "-qc", "wording")
    project.mem("sync")
    project.commit()
    project.git("switch", "-q", "main")
    page = site.get("inbox", show="in-review").text.partition("<article")[2]
    assert "wording" in page and "do/accept" not in page and "do/reject" not in page
    assert site.do("accept", seen=site.seen(approved)).status == 400
