import os
import shutil
import subprocess
from pathlib import Path

import pytest

from gitmem_hooks.installer import scripts


class Checkout:
    """A repository with a remote, whose hooks call a stand-in for git-mem that keeps a log."""

    def __init__(self, folder):
        self.root, self.log, self.program = (
            folder / "my repo",
            folder / "log",
            folder / "it's here" / "git-mem",
        )
        self.root.mkdir()
        self.git("init", "-q", "-b", "main")
        self.git("init", "-q", "--bare", "../remote.git")
        self.git("remote", "add", "origin", "../remote.git")
        self.commit()
        self.exit_with(0)

    def run(self, *command, check=True):
        done = subprocess.run(
            command, cwd=self.root, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def git(self, *args, check=True):
        return self.run("git", *args, check=check)

    def commit(self, check=True):
        with open(self.root / "file.txt", "a") as file:
            file.write("line\n")
        self.git("add", "-A")
        return self.git("commit", "-qm", "Change", check=check)

    def script(self, path, body):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n", newline="\n")
        path.chmod(0o755)

    def users_hook(self, path):
        self.script(path, f'echo "user ${{0##*/}} $(cut -d" " -f1)" >> "{self.log.as_posix()}"')

    def exit_with(self, status):
        log = f'echo "gitmem $3 $(cut -d" " -f1)" >> "{self.log.as_posix()}"'
        self.script(self.program, f'[ -z "$GITMEM_OFF" ] || exit 0\n{log}\nexit {status}')

    def calls(self):
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return sorted(line.strip() for line in lines)

    def snapshot(self):
        """Everything an installer could touch."""
        paths = [path for path in self.root.rglob("*") if not {"objects", "index"} & set(path.parts)]
        return {
            path: (path.lstat().st_mode, os.readlink(path) if path.is_symlink() else _content(path))
            for path in paths
        }


def _content(path: Path):
    return path.read_bytes() if path.is_file() else None


@pytest.fixture
def checkout(tmp_path, tmp_path_factory, monkeypatch):
    (tmp_path / "gitconfig").write_text("[user]\nname = Author\nemail = author@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    # As in a graphical client, git-mem is not on PATH.
    folders = [folder for folder in os.get_exec_path() if not shutil.which("git-mem", path=folder)]
    if manager := shutil.which("pre-commit"):  # It is installed beside git-mem.
        folders.append(str(tmp_path_factory.mktemp("managers")))
        shutil.copy(manager, folders[-1])
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    checkout = Checkout(tmp_path)
    monkeypatch.setattr(scripts, "executable", checkout.program.as_posix)
    return checkout
