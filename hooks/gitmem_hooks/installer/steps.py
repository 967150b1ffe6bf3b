"""What every way of installing shares: the repository's layout, and changes that are described first."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gitmem.git import user_files
from gitmem.git.process import Git


class Step(NamedTuple):
    description: str
    apply: Callable[[], object]


class Site(NamedTuple):
    """One checkout, and the git directory that all its worktrees share."""

    root: Path
    common_dir: Path

    @property
    def hooks(self) -> Path:
        return self.common_dir / "hooks"

    @property
    def home(self) -> Path:
        return self.common_dir / "gitmem"

    @property
    def git(self) -> Git:
        return Git(self.root)

    def config(self, key: str, *options: str) -> list[str]:
        return (self.git.maybe("config", *options, "--get-all", key) or "").splitlines()

    def show(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()


def read(path: Path) -> str:
    """A file's text, such that `write` gives back the same bytes; empty if there is no file."""
    return path.read_bytes().decode(errors="surrogateescape") if path.is_file() else ""


def write(path: Path, text: str, *, executable: bool = False) -> None:
    """Replace a file in one move, so that git never runs half a hook."""
    user_files.write(path, text.encode(errors="surrogateescape"), executable=executable)


def is_current(path: Path, script: str) -> bool:
    """Whether the script is in place and runs. Lines that others appended to it are theirs."""
    return read(path).startswith(script) and os.access(path, os.X_OK)


def delete(path: Path) -> None:
    """Remove a file, and its folder if that was all it held."""
    path.unlink(missing_ok=True)
    user_files.remove_empty([path.parent])
