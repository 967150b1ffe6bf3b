"""The ref, as stock git and a second implementation see it."""

import json
import os
import time
from contextlib import closing

import pytest
from dulwich.object_store import iter_tree_contents
from dulwich.repo import Repo

from gitmem import Draft, GitmemError
from gitmem.git.process import Git
from gitmem.git.repository import Repository
from support import Project

REF = "refs/gitmem/memory"


def test_a_write_touches_nothing_of_the_users(project, memories):
    project.write({"config.py": "TIMEOUT = 5\n", "new.py": "X = 1\n"})
    index = (project.root / ".git/index").read_bytes()
    branches = project.git("for-each-ref", "refs/heads")

    memories.remember("The timeout is 5", files=["config.py", "new.py"])

    assert (project.root / ".git/index").read_bytes() == index
    assert project.git("for-each-ref", "refs/heads") == branches
    assert project.git("status", "--porcelain").split() == ["M", "config.py", "??", "new.py"]


@pytest.mark.parametrize("count", [1, 150])
@pytest.mark.parametrize("hash", ["sha1", "sha256"])
def test_git_and_dulwich_read_the_ref(tmp_path, hash, count):
    project = Project.create(tmp_path / "project", f"--object-format={hash}")
    head = project.commit({"a.py": "A = 1\n"})
    memories = project.open(tool="an-agent", session="s1")
    memories.remember("A is 1", files=["a.py"])
    memories.remember_batch(Draft(f"Fact {n}") for n in range(count))

    assert project.git("fsck", "--strict", "--no-dangling") == ""
    assert project.git("log", "--format=%an %s", REF).splitlines()[-1].startswith("Author Remember ")
    with Repo(project.root) as repo:
        files = iter_tree_contents(repo.object_store, repo[repo.refs[REF.encode()]].tree)
        events = [json.loads(repo[file.sha].data) for file in files]
    assert len(events) == count + 1
    origin = {"author": "Author <author@example.com>", "tool": "an-agent", "session": "s1", "branch": "main"}
    assert all(event["origin"] == {**origin, "head": head, "seen": head} for event in events)
    assert memories.list()[-1].freshness == "fresh"


def test_fetching_the_ref_alone_gives_the_same_memories(project, memories, tmp_path):
    first = memories.remember("The timeout is 30", files=["config.py"], tags=["net"]).memory
    memories.edit(first.id, "TIMEOUT is 30 seconds")
    memories.forget(memories.remember("Deploys need the VPN").memory.id)
    other = Project.create(tmp_path / "other")
    other.git("fetch", "-q", str(project.root), f"{REF}:{REF}")

    def essence(found):
        return [
            (m.id, m.text, m.state, m.tags, [link.blob for link in m.links]) for m in found.list(all=True)
        ]

    assert essence(other.open()) == essence(memories)


def test_it_works_without_commits(tmp_path):
    project = Project.create(tmp_path / "empty")
    project.write({"a.py": "A = 1\n"})
    memories = project.open()
    assert memories.remember("A is 1", files=["a.py"]).memory.freshness == "fresh"
    project.write({"a.py": "A = 2\n"})
    assert [memory.text for memory in memories.check()] == ["A is 1"]


def test_worktrees_share_memories_and_judge_their_own_files(project, memories, tmp_path):
    project.git("worktree", "add", "-q", "-b", "other", str(tmp_path / "linked"))
    linked = Project(tmp_path / "linked")
    linked.open().remember("TIMEOUT is 30", files=["config.py"])
    linked.write({"config.py": "TIMEOUT = 5\n"})
    assert [m.freshness for m in (*memories.list(), *linked.open().list())] == ["fresh", "stale"]


def test_it_works_from_a_subfolder_of_a_shallow_clone(project, tmp_path):
    project.commit({"src/app.py": "PORT = 80\n"})
    memory = project.clone(tmp_path / "shallow", "--depth=1").open("src")
    links = memory.remember(
        "PORT is 80 and TIMEOUT 30", files=["app.py::PORT", "../config.py:1-1"]
    ).memory.links
    assert [str(link) for link in links] == ["src/app.py::PORT", "config.py:1-1"]


def test_a_packed_ref_is_followed(project, memories):
    memories.remember("one")
    project.git("pack-refs", "--all")
    project.open().remember("two")
    project.git("gc", "-q")
    assert [memory.text for memory in memories.list()] == ["two", "one"]


def test_one_git_process_moves_the_ref_for_many_saves_and_sees_what_others_did(
    project, memories, monkeypatch
):
    started, start = [], Git.start
    monkeypatch.setattr(
        Git, "start", lambda git, *args, **more: started.extend(args) or start(git, *args, **more)
    )
    memories.remember("one")
    project.git("gc", "-q")
    memories.remember("two")
    project.git("update-ref", REF, f"{REF}^")
    memories.remember("three")
    assert started.count("update-ref") == 1
    assert [memory.text for memory in project.open().list()] == ["three", "one"]
    assert project.git("fsck", "--strict", "--no-dangling") == ""


def test_a_ref_moves_only_from_where_it_is(project):
    with closing(Repository.discover(project.root)) as repo:
        first, second = project.git("rev-parse", "HEAD"), project.commit({"a": "1"})
        steps = [(first, None), (second, None), (second, first), (None, first), (None, second)]
        assert [repo.move_ref(REF, new, old) for new, old in steps] == [True, False, True, False, True]
        assert repo.resolve(REF) is None


def test_the_answer_to_an_interrupted_move_is_not_taken_for_that_of_the_next(project, monkeypatch):
    def write_and_stop(descriptor, request, write=os.write):
        write(descriptor, request)
        raise KeyboardInterrupt

    with closing(Repository.discover(project.root)) as repo:
        head = project.git("rev-parse", "HEAD")
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, "write", write_and_stop)
            repo.move_ref(REF, head, None)
        assert not repo.move_ref(REF, head, None)


def test_an_abandoned_ref_lock_does_not_block_for_ever(project, memories):
    memories.remember("one")
    lock = project.root / ".git" / f"{REF}.lock"
    lock.touch()
    os.utime(lock, (time.time() - 60,) * 2)
    memories.remember("two")
    assert len(memories.list()) == 2


def test_no_identity_is_a_clear_error(project, memories, scratch_home):
    (scratch_home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    with pytest.raises(GitmemError) as raised:
        memories.remember("one")
    assert "user.name" in raised.value.hint
    assert memories.list() == []
