"""Thaws first-team/: one story, played twice with the first release, with review in a `list` and in a `folder`.

The author's clone is on main. expected.json has each memory's id and text under these names, and for each branch
what that release served and called approved.

    approved, pinned, approved_too, approved_last   merged; the list has the last two in its overflow file
    approved_by_squash    came with a squashed pull request, whose branch is deleted
    left_out              the reviewer deleted it from that pull request
    edit_left_out         approved; the reviewer undid its edit ("Fridays") in that pull request
    committed_on_branch   synced, committed and pushed on `cache`, which is not merged
    unsynced_on_branch    saved on `logging`; neither synced nor pushed
    unsynced_on_main      saved on main; neither synced nor pushed
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from support import Project

LAYOUTS = ("list", "folder")


class FrozenTeam(NamedTuple):
    origin: Project
    author: Project
    expected: dict


def thaw(layout, folder):
    """The clone keeps that release's config and git hooks, which now call this installation."""
    stored = Path(__file__).with_name("first-team") / layout
    origin = Project.create(folder / "origin.git", "--bare")
    origin.git("fetch", "-q", str(stored / "origin.bundle"), "refs/*:refs/*")

    author = Project.create(folder / "author")
    author.git("fetch", "-q", "--update-head-ok", str(stored / "author.bundle"), "refs/*:refs/*")
    author.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    author.git("reset", "-q", "--hard")
    _restore_git_files(stored, author, origin)
    with closing(sqlite3.connect(author.root / ".git/gitmem/local.sqlite")) as local:
        local.executescript((stored / "local.sql").read_text(encoding="utf-8"))
    return FrozenTeam(origin, author, json.loads((stored / "expected.json").read_text(encoding="utf-8")))


def _restore_git_files(stored, author, origin):
    program = Path(shutil.which("git-mem")).as_posix()
    for name, text in json.loads((stored / "git-files.json").read_text(encoding="utf-8")).items():
        filled = text.replace("@ORIGIN@", origin.root.as_posix()).replace("@PROGRAM@", program)
        author.write({f".git/{name}": filled})
        if name.startswith("hooks/"):
            (author.root / ".git" / name).chmod(0o755)
