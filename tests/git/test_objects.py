"""The objects that gitmem writes itself are those that git would write."""

import errno
import os
import random
from contextlib import closing

import pytest

from gitmem.git.objects import write_commit
from gitmem.git.repository import Repository
from gitmem.util.errors import GitError
from support import Project

# Git sorts the folder `a` after `a.b` and the file `a` before it.
PATHS = ["a", "a.b", "a/b", "a/b/c", "a-", "a0", "a b/c", "b/a"]


@pytest.fixture
def repo(project):
    with closing(Repository.discover(project.root)) as repo:
        yield repo


def commit(repo, files, base=None):
    return write_commit(repo, files, base=base, parents=[], message="Write", identity="A <a@example.com>")


def pack_files(project):
    return set((project.root / ".git/objects").glob("pack/*"))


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
    before, synced, sync = pack_files(project), {}, os.fsync

    def watch(descriptor):
        sync(descriptor)
        synced[os.fstat(descriptor).st_ino] = os.fstat(descriptor).st_size

    monkeypatch.setattr(os, "fsync", watch)
    commit(repo, {"a/b": b"one"})
    written = [file.stat() for file in pack_files(project) - before]
    assert len(written) == 3
    assert os.name == "nt" or {stat.st_ino: stat.st_size for stat in written} == synced


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_shared_repository_gets_the_modes_that_it_asks_for(project, repo):
    project.git("config", "core.sharedRepository", "0640")
    before = pack_files(project)
    commit(repo, {"a": b"one"})
    assert {file.stat().st_mode & 0o777 for file in pack_files(project) - before} == {0o440}


def test_a_full_disk_is_a_clear_error_and_leaves_no_file(project, repo, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(GitError, match=r"Nothing was saved.*No space left"):
        commit(repo, {"a": b"one"})
    assert pack_files(project) == set()


@pytest.mark.parametrize("hash", ["sha1", "sha256"])
def test_the_index_is_the_one_that_git_would_write(tmp_path, hash):
    project = Project.create(tmp_path / "other", f"--object-format={hash}")
    with closing(Repository.discover(project.root)) as repo:
        commit(repo, {f"{n % 7}/{n}": bytes(n * 50) for n in range(300)})
    (pack,) = project.root.glob(".git/objects/pack/*.pack")
    project.git("index-pack", "-o", str(tmp_path / "gits.idx"), str(pack))
    assert pack.with_suffix(".idx").read_bytes() == (tmp_path / "gits.idx").read_bytes()
