"""A teammate who has not upgraded runs the first release, taken from this repository's own history."""

import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from gitmem.review import decisions
from support import workspace

RELEASE = "c0a0da9"
PACKAGES = ("gitmem", "cli/gitmem_cli", "hooks/gitmem_hooks")
LOOK = """
import json, sys, gitmem
assert gitmem.__file__.startswith(sys.argv[1]), gitmem.__file__
with gitmem.Memories.open() as memories:
    print(json.dumps({m.id: [m.text, m.state, m.approved] for m in memories.list(all=True)}))
    assert not memories.status().skipped
"""


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "-c", "safe.directory=*", "archive", "-o", folder / "code.tar", RELEASE, *PACKAGES]
    if subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True).returncode:
        pytest.skip(f"this checkout's history lacks {RELEASE}")
    with tarfile.open(folder / "code.tar") as archive:
        archive.extractall(folder, filter="data")
    return folder


def look(release, clone):
    clone.git("pull", "-q")
    path = os.pathsep.join(str((release / package).parent) for package in PACKAGES)
    done = subprocess.run(
        [sys.executable, "-c", LOOK, str(release)],
        cwd=clone.root,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


@pytest.mark.parametrize("pinned", [False, True])
@pytest.mark.parametrize("lines", [1, 2, 12])
def test_it_retires_nothing_when_the_list_moves_into_the_folder(team, author, release, lines, pinned):
    texts = {author.remember(f"TIMEOUT is 30 in case {n}", "config.py::TIMEOUT"): n for n in range(lines)}
    decisions.pin(workspace(author.memories), list(texts)[:1], pinned)
    author.sync()
    author.land()
    author.join().share()
    old = team.clone("Old").join()
    assert all(approved for _, _, approved in look(release, old).values())
    author.sync(folder=True)
    texts[author.remember("TIMEOUT is 30 in case new")] = "new"
    author.commit_with_hook()
    author.land()
    author.share()
    assert look(release, old) == {
        id: [f"TIMEOUT is 30 in case {n}", "active", False] for id, n in texts.items()
    }
    assert old.git("rev-parse", "refs/gitmem/memory^{tree}") == author.git(
        "rev-parse", "refs/gitmem/memory^{tree}"
    )
