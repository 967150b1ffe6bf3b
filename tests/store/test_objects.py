"""The objects that gitmem writes itself are those that git would write."""

import os
import random
from contextlib import closing

import pytest

from gitmem.git.objects import write_commit
from gitmem.git.repository import Repository

# Git sorts the folder `a` after `a.b` and the file `a` before it.
PATHS = ["a", "a.b", "a/b", "a/b/c", "a-", "a0", "a b/c", "b/a"]


@pytest.fixture
def repo(project):
    with closing(Repository.discover(project.root)) as repo:
        yield repo


def commit(repo, files, base=None):
    return write_commit(repo, files, base=base, parents=[], message="Write", identity="A <a@example.com>")


def loose_files(project):
    return set((project.root / ".git/objects").glob("??/*"))


def test_any_series_of_writes_gives_the_trees_that_git_accepts(project, repo):
    chance, expected, tip = random.Random(0), set(), None
    for step in range(40):
        path = chance.choice(PATHS)
        content = None if path in expected and chance.random() < 0.5 else str(step).encode()
        tip = commit(repo, {path: content}, tip)
        in_the_way = {p for p in expected if f"{p}/".startswith(f"{path}/") or path.startswith(f"{p}/")}
        expected = expected - in_the_way | ({path} if content else set())
        assert set(project.git("ls-tree", "-r", "--name-only", tip).splitlines()) == expected
    assert project.git("fsck", "--strict", "--no-dangling") == ""


def test_every_object_is_synced_whole(project, repo, monkeypatch):
    before, synced, sync = loose_files(project), {}, os.fsync

    def watch(descriptor):
        sync(descriptor)
        synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size

    monkeypatch.setattr(os, "fsync", watch)
    commit(repo, {"a/b": b"one"})
    written = [file.stat() for file in loose_files(project) - before]
    assert len(written) == 4
    assert os.name == "nt" or {stat.st_ino: stat.st_size for stat in written} == synced


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_shared_repository_gets_the_modes_that_it_asks_for(project, repo):
    project.git("config", "core.sharedRepository", "0640")
    before = loose_files(project)
    commit(repo, {"a": b"one"})
    assert {file.stat().st_mode & 0o777 for file in loose_files(project) - before} == {0o440}


def test_git_takes_over_when_a_file_cannot_be_written(project, repo, monkeypatch):
    def fail(descriptor):
        raise OSError("The disk says no.")

    monkeypatch.setattr(os, "fsync", fail)
    assert project.git("show", f"{commit(repo, {'a': b'one'})}:a") == "one"
    assert not [file for file in loose_files(project) if file.name.startswith("tmp")]
