"""The hooks that `init` installs, between real clones."""

import json
import subprocess
from contextlib import closing

import pytest

from gitmem.delivery import snapshot
from gitmem.git.repository import Repository
from gitmem_hooks import installer
from support import Project

FACT = "TIMEOUT is 30 seconds"


def git(clone, *args):
    """What the command said on stderr."""
    return subprocess.run(
        ["git", *args], cwd=clone.root, capture_output=True, encoding="utf-8", check=True
    ).stderr


def use(clone):
    event = {"hook_event_name": "PostToolUse", "session_id": "one", "tool_input": {"file_path": "config.py"}}
    return clone.mem("hook", input=json.dumps(event)).stdout


@pytest.fixture
def team(project, tmp_path):
    remote = Project(tmp_path / "remote.git")
    project.git("clone", "-q", "--bare", ".", str(remote.root))
    clones = [remote.clone(tmp_path / name, name=name) for name in ("Author", "Reviewer")]
    for clone in clones:
        clone.mem("init", "--yes")
    return clones


def test_init_does_the_first_hooks_long_work(team):
    author, reviewer = team
    author.open().remember(FACT, files=["config.py"])
    author.mem("push")
    reviewer.mem("init", "--yes")
    with closing(Repository.discover(reviewer.root)) as repo:
        assert snapshot.load(repo).linked == ["config.py"]


@pytest.mark.parametrize("pull", [["--no-rebase", "--no-edit"], ["--rebase", "origin", "main"]])
def test_plain_push_and_pull_carry_memories_and_say_so(team, pull):
    author, reviewer = team
    retries = reviewer.open().remember("RETRIES is 3", files=["config.py"]).memory
    reviewer.commit({"other.py": "x = 1\n"})
    author.open().remember(FACT, files=["config.py"])
    author.commit({"config.py": "TIMEOUT = 30\nRETRIES = 9\n"})
    assert git(author, "push", "-q") == "gitmem: pushed 1 memory to origin\n"
    assert git(author, "push", "-q") == ""
    assert git(reviewer, "pull", "-q", *pull).splitlines() == [
        "gitmem: received 1 memory from origin",
        f"gitmem: 1 memory went stale ({retries.short_id}); run `git mem settle`",
    ]


def test_a_teammates_memory_is_named_but_not_quoted_until_it_is_approved(team):
    author, reviewer = team
    fact = author.open().remember(FACT, files=["config.py"]).memory
    author.git("push")
    reviewer.git("fetch")
    assert "received 1 memory" in git(reviewer, "switch", "-qc", "topic")
    assert use(reviewer) == ""
    reviewer.write({"config.py": "TIMEOUT = 60\n"})
    said = git(reviewer, "commit", "-qam", "Change")
    assert fact.short_id in said and FACT not in said
    reviewer.git("switch", "-q", "main")
    assert use(reviewer) == ""
    author.mem("sync")
    author.commit()
    author.git("push")
    reviewer.git("fetch")
    assert FACT in use(reviewer)


@pytest.fixture
def synced(project, memories):
    """A memory that is saved, and has no file yet."""
    installer.install(project.root)
    memories.remember("RETRIES is 3", files=["config.py"])
    project.write({"AGENTS.md": "# Notes\n"})
    project.mem("sync")
    project.commit()
    memories.remember(FACT, files=["config.py"])
    return project


@pytest.mark.parametrize("options", [["-a"], ["-a", "--amend"]])
def test_a_commit_takes_new_files_along_and_leaves_the_tree_clean(synced, options):
    synced.write({"config.py": "TIMEOUT = 30\nRETRIES = 4\n"})
    said = git(synced, "commit", "-qm", "Change", *options)
    assert "outdates 1 memory" in said and "added 1 file in .gitmem/" in said
    assert FACT in synced.git("show")
    assert synced.git("status", "--porcelain") == ""
    assert git(synced, "commit", "-qm", "Nothing", "--allow-empty") == ""


def test_a_commit_of_some_paths_or_half_a_file_takes_nothing_else(synced):
    notes = (synced.root / "AGENTS.md").read_text()
    synced.write({"AGENTS.md": "Unstaged\n" + notes, "config.py": "TIMEOUT = 30\nRETRIES = 3\nPORT = 1\n"})
    assert git(synced, "commit", "-qm", "By path", "config.py") == ""
    assert synced.git("show", "--name-only", "--format=") == "config.py"
    git(synced, "commit", "-qm", "Staged", "--allow-empty")
    committed = synced.git("show")
    assert FACT in committed and "Unstaged" not in committed
    assert synced.git("diff", "--numstat") == "1\t0\tAGENTS.md"
