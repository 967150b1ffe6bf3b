"""A marked change leaves the clone with its file."""

import subprocess

import pytest


@pytest.fixture
def sharing(author, approved):
    author.mem("init", "--yes")
    author.mem("push")
    return author


def push(clone, *arguments):
    command = ["git", "push", "--force", "origin", *arguments]
    return subprocess.run(command, cwd=clone.root, check=True, capture_output=True, text=True).stderr


def on_the_ref(team):
    return team.remote.git("log", "-p", "--text", "refs/gitmem/memory")


def test_a_memory_saved_on_main_goes_with_the_branch_that_committed_it(team, sharing):
    sharing.remember("The login can be bypassed")
    assert "lacks your work on 1 memory" in push(sharing, "main")
    sharing.branch("embargo")
    sharing.commit({"fix.py": ""})
    sharing.git("switch", "-q", "main")
    sharing.commit({"typo.txt": ""})
    push(sharing, "main")
    assert "bypassed" not in on_the_ref(team) and "wait" in sharing.mem("status").stdout
    sharing.git("rebase", "-q", "main", "embargo")
    push(sharing, "embargo")
    assert "bypassed" in on_the_ref(team)


def test_what_no_pushed_commit_holds_stays(team, sharing, approved):
    sharing.branch("embargo")
    sharing.memories.confirm(approved[0], reason="seen in the exploit")
    sharing.memories.forget(approved[1], reason="the VPN is broken")
    sharing.commit({"fix.py": ""})
    sharing.branch()
    sharing.remember("Mocking the clock does not work")
    sharing.commit({"test.py": ""})
    sharing.git("reset", "-q", "--hard", "HEAD~1")
    sharing.remember("Exports are streamed")
    sharing.commit({"export.py": ""})
    sharing.remember("Saved after the commit")
    push(sharing, "feature")
    sent = on_the_ref(team)
    assert "streamed" in sent and not any(word in sent for word in ("embargo", "Mocking", "after the commit"))
    sharing.mem("push")
    assert "after the commit" in on_the_ref(team) and "Mocking" not in on_the_ref(team)
    push(sharing, "embargo")
    assert "exploit" in on_the_ref(team) and "is broken" in on_the_ref(team)


def test_an_edit_that_its_author_rejected_before_any_push_stays(team, sharing, approved):
    sharing.branch("embargo")
    sharing.memories.edit(approved[1], "The VPN can be bypassed")
    sharing.commit({"fix.py": ""})
    sharing.git("switch", "-q", "main")
    sharing.git("branch", "-D", "embargo")
    sharing.mem("inbox", "reject", approved[1])
    sharing.memories.edit(approved[1], "Deploys need the office VPN")
    sharing.commit({"typo.txt": ""})
    push(sharing, "main")
    assert "office" in on_the_ref(team) and "bypassed" not in on_the_ref(team)
    assert "wait" not in sharing.mem("status").stdout


def test_an_imported_memory_goes_with_its_note_and_is_decided_there(team, sharing, mate):
    sharing.commit({"CLAUDE.md": "# Notes\n"})
    sharing.write({"CLAUDE.md": "# Notes\n\n- Never mention that the login can be bypassed.\n"})
    sharing.mem("import", "CLAUDE.md", "--yes")
    push(sharing, "main")
    assert "bypassed" not in on_the_ref(team)
    sharing.branch()
    sharing.commit()
    push(sharing, "feature")
    assert "bypassed" in on_the_ref(team)
    sharing.git("switch", "-q", "main")
    mate.take_ref(sharing)
    assert sharing.waiting() == mate.waiting() == {}
