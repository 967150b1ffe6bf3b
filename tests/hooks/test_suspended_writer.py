"""While another gitmem holds a lock, a hook waits briefly, says why, and lets git go on."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from gitmem.util import waiting
from gitmem_hooks import entry
from sharing.team import Clone
from support import Project, workspace

WHY = "Another gitmem process is writing"


def test_a_push_goes_ahead(project, tmp_path):
    origin = Project.create(tmp_path / "origin.git", "--bare")
    project.git("remote", "add", "origin", str(origin.root))
    project.mem("init", "--yes")
    Clone(project.root).save("Deploys need the VPN")

    with workspace(project.open()).scopes.writable("team").locked():
        done = subprocess.run(
            ["git", "push", "origin", "main"], cwd=project.root, capture_output=True, text=True, timeout=100
        )
    assert done.returncode == 0 and WHY in done.stderr
    assert origin.git("rev-parse", "main") == project.git("rev-parse", "main")


@pytest.mark.parametrize("name", ["pre-commit", "post-merge"])
def test_a_locked_cache_is_named(project, memories, monkeypatch, capsys, name):
    before = project.git("rev-parse", "HEAD")
    memories.remember("TIMEOUT is 30", files=["config.py::TIMEOUT"])
    project.commit({"config.py": "TIMEOUT = 5\n"})
    project.git("update-ref", "ORIG_HEAD", before)
    monkeypatch.chdir(project.root)
    monkeypatch.setattr(waiting, "HOOK_SECONDS", 0.1)

    with closing(sqlite3.connect(next(project.root.glob(".git/gitmem/cache/memories-*.sqlite")))) as writer:
        writer.execute("DELETE FROM tips")
        writer.commit()
        writer.execute("BEGIN IMMEDIATE")
        assert entry.main(["git", name]) == 0
    assert WHY in capsys.readouterr().err
