"""What gitmem keeps inside a git directory, for `uninstall`."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

from gitmem.git import packs, user_files
from gitmem.git.repository import Repository
from gitmem.store.ref import REF

# What agent sessions were told, and where they worked.
_SESSION_RECORDS = ("told", "servers", "deliveries", "checkouts")


def clear(repo: Repository, *, memories: bool, write: bool) -> list[str]:
    """Delete the cache and the sessions' records; and the rest if there are no memories, or `memories` says so."""
    steps = _delete_refs(repo, write=write) if memories else []
    if write:
        packs.join_held(repo)
    home = repo.common_dir / "gitmem"
    has_private = (home / "private.git").exists()
    if not memories and (repo.resolve(REF) or has_private or any(home.glob("guests/*"))):
        # What was written here, and the snapshots, cannot be rebuilt from the ref.
        doomed, step = home / "cache", "Delete the cache"
        steps += _delete_session_records(home, write=write)
    else:
        doomed, step = home, "Delete the private memories" if has_private else "Delete gitmem's working files"
    if doomed.exists():
        steps.append(delete_tree(doomed, step, write=write))
    return steps


def delete_tree(folder: Path, step: str, *, write: bool) -> str:
    """Returns `step`, or what to do by hand: Windows deletes no file that a running server has open."""
    if not write:
        return step
    if os.name == "nt":  # Nor git's read-only objects.
        for path in folder.rglob("*"):
            path.chmod(path.stat().st_mode | stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.unlink()  # if it is a single file
    if folder.exists():
        return f"Some of {folder} is in use or read-only. Close your AI tools, and delete it yourself."
    return step


def _delete_session_records(home: Path, *, write: bool) -> list[str]:
    found = [home / name for name in _SESSION_RECORDS if (home / name).exists()]
    step = "Delete the records of what agents were told"
    outcomes = [delete_tree(path, step, write=write) for path in found]
    return list(dict.fromkeys(outcomes))


def _delete_refs(repo: Repository, *, write: bool) -> list[str]:
    folders = ("refs/gitmem/", "refs/gitmem-remotes/")
    refs = repo.git.text("for-each-ref", "--format=%(refname)", *folders).split()
    if not refs:
        return []
    if write:
        for ref in refs:
            repo.git.run("update-ref", "-d", ref)
        user_files.remove_empty([repo.common_dir / folder for folder in folders])
    return ["Delete this clone's team memories, unpushed ones too. A remote keeps its copy"]
