"""Finds a checkout's git directories without starting git, for hooks and for checkouts that git would refuse."""

import os
from pathlib import Path
from typing import NamedTuple


class Directories(NamedTuple):
    own: Path
    common: Path  # differs only for a linked worktree


def git_directories(root: Path) -> Directories:
    """In a linked worktree or a submodule, `.git` is a file that names the directory."""
    own = root / ".git"
    if not own.is_file():
        return Directories(own, own)
    own = root / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    pointer = own / "commondir"
    return Directories(own, own / os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else own)
