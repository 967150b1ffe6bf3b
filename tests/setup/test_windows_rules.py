"""What Windows needs, as far as any system can show it. Files that are open cannot be deleted there."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from gitmem.git.process import Git
from gitmem.setup import doctor, uninstalling
from gitmem.util import programs
from sharing.team import Clone

SECRET = "the walrus keeps the key"


def open_files():
    return {Path(file.path) for file in psutil.Process().open_files()}


@pytest.fixture
def open_files_stay(monkeypatch):
    unlink = os.unlink

    def unlink_unless_open(path, *, dir_fd=None):
        found = os.stat(path, dir_fd=dir_fd, follow_symlinks=False)
        if any(file.exists() and os.path.samestat(found, file.stat()) for file in open_files()):
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, dir_fd=dir_fd)

    if sys.platform != "win32":
        monkeypatch.setattr(os, "unlink", unlink_unless_open)


def test_a_program_in_the_current_folder_is_never_run(tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\necho planted\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert Git(tmp_path).text("version").startswith("git version")


def test_on_windows_the_path_is_searched_with_its_endings(tmp_path, monkeypatch):
    for planted in (tmp_path / "git-mem.bat", tmp_path / "bin/git-mem.exe"):
        planted.parent.mkdir(exist_ok=True)
        planted.touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        assert programs.find_program("git-mem") == str(tmp_path / "bin/git-mem.exe")


def test_ending_a_program_ends_its_children():
    command = [shutil.which("sh"), "-c", "sleep 600 & echo started; wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        programs.end_with_children(process.pid)
        assert process.communicate(timeout=10)[0] == b""  # A child that lived would hold the pipe open.


def test_the_null_device_is_no_terminal():
    with open(os.devnull) as null:
        assert not programs.is_terminal(null) and not programs.is_terminal(None)


def test_a_purge_leaves_no_text_in_an_index_that_is_open(project, open_files_stay):
    clone, server = Clone(project.root), project.open()
    id = clone.save(SECRET)
    assert clone.memories.recall("walrus").memories and server.recall("walrus").memories
    clone.purge(id), clone.texts()
    (check,) = doctor.cache(clone.memories._workspace, clone.memories.reindex)
    assert "may hold purged text" in check.detail
    server.list()
    assert not clone.stores(SECRET)


def test_reindex_and_uninstall_go_on_beside_a_running_server(project, open_files_stay):
    server = project.open()
    server.remember(SECRET)
    assert project.open().reindex() == 1 and server.recall("walrus").memories
    (step,) = uninstalling.clear(server._workspace.repo, memories=False, write=True)
    assert "Close your AI tools" in step
