"""A user's file is replaced whole or not at all, and a running program follows the user's settings."""

import os
import subprocess
import sys

import pytest

from gitmem.git import user_files

OLD = "An old line.\n" * 100
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX limits, links and modes")


def on_a_full_disk(room, command, folder):
    """Runs the command where no file can pass `room` bytes."""
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    return subprocess.run(command, cwd=folder, preexec_fn=limit, capture_output=True, text=True)


@posix
@pytest.mark.parametrize("room", [500, 2000])
def test_a_full_disk_changes_no_file(tmp_path, room):
    for name in ("plain", "hard", "target"):
        (tmp_path / name).write_text(OLD)
    os.link(tmp_path / "hard", tmp_path / "twin")
    (tmp_path / "soft").symlink_to("target")
    before = {file.name: file.read_text() for file in tmp_path.iterdir()}
    code = """
import pathlib, sys
from gitmem.git import user_files
for name in sys.argv[1:]:
    try:
        user_files.write(pathlib.Path(name), "new " * 1000)
    except OSError as error:
        print(error.filename)
"""
    names = ["plain", "hard", "soft", "new"]
    assert on_a_full_disk(room, [sys.executable, "-Bc", code, *names], tmp_path).stdout.split() == names
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == before


@posix
@pytest.mark.parametrize("text", ["short", OLD * 2])
def test_links_and_modes_stay(tmp_path, text):
    for name in ("hard", "target"):
        (tmp_path / name).write_text(OLD)
        (tmp_path / name).chmod(0o640)
    os.link(tmp_path / "hard", tmp_path / "twin")
    (tmp_path / "soft").symlink_to("target")
    for name in ("hard", "soft"):
        user_files.write(tmp_path / name, text)
    assert (tmp_path / "soft").is_symlink()
    found = {(file.read_text(), file.stat().st_mode & 0o777) for file in tmp_path.iterdir()}
    assert found == {(text, 0o640)}


@posix
def test_an_export_that_does_not_fit_leaves_the_last_one(project, memories):
    from gitmem import Draft

    memories.remember_batch(Draft(f"Fact {number} " + "word " * 700) for number in range(60))
    project.write({"last.json": OLD})
    done = on_a_full_disk(200_000, ["git", "mem", "export", "-o", "last.json"], project.root)
    assert "last.json" in done.stderr and done.returncode
    assert (project.root / "last.json").read_text() == OLD
    assert project.git("status", "--porcelain") == "?? last.json"


@pytest.mark.parametrize("place", ["xdg", "variable", "include", "on a branch", "worktree"])
def test_a_running_program_follows_a_config_file_that_appears_later(
    project, scratch_home, monkeypatch, place
):
    file = scratch_home / ("later" if place != "xdg" else ".config/git/config")
    if place == "variable":
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(file))
        project.git("config", "include.path", str(scratch_home / ".gitconfig"))
    elif place == "include":
        project.git("config", "--global", "include.path", "later")
    elif place == "on a branch":
        project.git("config", "includeIf.onbranch:secret.path", "~/later")
    elif place == "worktree":
        project.git("config", "extensions.worktreeConfig", "true")
        file = project.root / ".git/config.worktree"
    memories = project.open()
    assert memories.remember("one").memory.scope == "team"

    user_files.write(file, "[gitmem]\nscope = private\n")
    if place == "on a branch":
        assert memories.remember("two").memory.scope == "team"
        project.git("switch", "-qc", "secret")
    assert memories.remember("three").memory.scope == "private"


def test_a_projects_own_packages_on_pythonpath_do_not_replace_ours(project, monkeypatch):
    project.write({f"{name}.py": "raise SystemExit('theirs')" for name in ("mcp/__init__", "typer", "queue")})
    monkeypatch.setenv("PYTHONPATH", f"{project.root}{os.pathsep}.")
    with project.mcp() as client:
        assert "recall" in [tool.name for tool in client.tools()]
