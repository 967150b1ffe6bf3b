"""Many writers, many writes, and a git directory that cannot be written."""

import os
import subprocess
import sys
import time

import pytest

from gitmem import GitmemError
from gitmem.git import packs
from sharing.team import TRACKING

WRITER = """
import sys, gitmem
from gitmem.memories import current
from gitmem.core.saving import Draft, save
with gitmem.Memories.open() as memories:
    print(flush=True), sys.stdin.read()
    for number in range(5):
        with current(memories) as ws:
            save(ws, [Draft(f"writer {sys.argv[1]} fact {number}")])
"""


def test_sixteen_writers_lose_nothing_while_a_fetch_is_taken_in(author, teammate):
    teammate.save("theirs"), teammate.push(), author.git("fetch")
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, str(n)], cwd=author.root, **pipes) for n in range(16)
    ]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    for writer in writers:
        with writer:
            assert (writer.stderr.read(), writer.wait()) == (b"", 0)
    assert len(set(author.texts())) == 16 * 5 + 1 and author.git("fsck", "--no-dangling") == ""


def test_our_packs_are_joined_and_the_users_stay_as_they_are(author, monkeypatch):
    monkeypatch.setattr(packs, "WRITES_PER_PACK", 3)
    objects = author.root / ".git/objects"
    author.commit({"new.py": "X = 1\n"})
    theirs = {*objects.glob("??/*"), *objects.glob("pack/*")}
    for number in range(12):
        author.save(f"fact {number}")
    assert {*objects.glob("??/*"), *objects.glob("pack/pack-*")} == theirs
    assert 1 <= len([*objects.glob("pack/gitmem-*.pack")]) <= 2
    assert len(author.push().sent) == 12 and author.git("fsck", "--no-dangling") == ""


def test_a_lock_left_by_a_killed_fetch_is_cleared(author, teammate):
    if (teammate.root / ".git/reftable").exists():
        pytest.skip("reftable has one lock for all refs, which is not ours to remove")
    author.save("one"), author.push(), teammate.pull(), author.save("two"), author.push()
    (lock := teammate.root / ".git" / f"{TRACKING}.lock").touch()
    os.utime(lock, (time.time() - 60,) * 2)
    teammate.pull()
    assert teammate.texts() == ["one", "two"]


def test_a_read_only_git_directory_can_be_read_and_pushed_from(team, teammate):
    author = team.join("Author", hooks=True)
    author.save("mine"), teammate.save("theirs"), teammate.push(), author.git("fetch")
    head = author.commit({"new.py": "X = 1\n"})
    author.save("waiting"), author.memories.close()
    subprocess.run(["chmod", "-R", "a-w", author.root / ".git"], check=True)
    try:
        if os.access(author.root / ".git", os.W_OK):
            pytest.skip("permissions do not bind this user")
        assert "mine" in author.mem("list").stdout
        with pytest.raises(GitmemError, match="cannot write"):
            author.open().remember("more")
        assert "not pushed" in author.run("push")
        assert team.remote.tip("refs/heads/main") == head
    finally:
        subprocess.run(["chmod", "-R", "u+w", author.root / ".git"], check=True)
    assert len(author.push().sent) == 2
