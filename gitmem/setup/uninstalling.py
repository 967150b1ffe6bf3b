"""`uninstall` and `connect --remove`. Without `write`, each function only says what it would do."""

import fnmatch
import os
import shutil
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmem.git import packs, remotes, user_files
from gitmem.git.repository import Repository
from gitmem.review.layout import PLACE_KEY
from gitmem.setup import clients, connection, ledger
from gitmem.setup.clients import Client
from gitmem.setup.ledger import FileOutcome
from gitmem.sharing import projects, wiring
from gitmem.store.ref import REF
from gitmem.util.places import user_store

# What agent sessions were told, and where they worked.
_SESSION_RECORDS = ("told", "servers", "deliveries", "checkouts")


class Removal(NamedTuple):
    roots: list[Path]  # the repositories to leave
    user_files: bool  # whether the user's own files go back too
    remaining: list[Path]  # repositories that stay set up


def plan_removal(root: Path | None, *, all_projects: bool) -> Removal:
    """The user's files serve every repository, so they go with the last one that was set up."""
    roots = [root] if root else []
    set_up = [path for path in ledger.set_up() if path.exists()]
    if all_projects:
        roots += [*set_up, *(project.path for project in projects.listed()), *ledger.connected_projects()]
    leaving = {projects.main_checkout(path): path for path in reversed(roots)}
    remaining = [path for path in set_up if path not in leaving]
    return Removal(sorted(leaving.values()), not (root and remaining), remaining)


def restore_files(removal: Removal, *, write: bool) -> list[FileOutcome]:
    leaving = {projects.main_checkout(root) for root in removal.roots}

    def chosen(_: str, root: Path | None) -> bool:
        return projects.main_checkout(root) in leaving if root else removal.user_files

    for root in [path for path in ledger.set_up() if path in leaving or not path.exists()] if write else ():
        ledger.mark_set_up(root, False)
    changes = ledger.undo(chosen, write=write)
    bases: list[Path | None] = [*removal.roots, *([None] if removal.user_files else [])]
    return changes + _by_hand(clients.CLIENTS, bases, changes)


def disconnect(client: Client, base: Path | None, *, write: bool) -> list[FileOutcome]:
    """From that project's files or, with no `base`, from the user's."""
    changes = ledger.undo(lambda owner, place: (owner, place) == (client.name, base), write=write)
    return changes + _by_hand([client], [base], changes)


def _by_hand(
    among: Sequence[Client], bases: Sequence[Path | None], done: list[FileOutcome]
) -> list[FileOutcome]:
    """Name the entries that we leave because someone else put them there."""
    handled = {change.path for change in done}
    configured = [
        (client, connection.servers_file(client, base))
        for client in among
        for base in bases
        if connection.configured_server(client, base)
    ]
    return [
        FileOutcome(path, "kept", client.name, "server", "gitmem did not add that entry here")
        for client, path in configured
        if path.resolve() not in handled
    ]


def delete_user_memories(*, write: bool) -> list[str]:
    """Only the default store: one that `gitmem.userStore` names may be a repository with other uses."""
    store = user_store()
    if not store.exists():
        return []
    return [_delete_tree(store, f"Delete your user-scope memories, {store}", write=write)]


def leave(root: Path, *, memories: bool, write: bool) -> list[str]:
    """Undo `init`, and delete gitmem's files in the git directory. The git hooks must be gone first."""
    steps = []
    if (root / ".git").exists():
        repo = Repository.discover(root)
        if wiring.has_traces(repo):
            steps.append("Stop sharing memories through the remote")
        if write:
            wiring.unwire(repo)
        steps += clear(repo, memories=memories, write=write)
    if any(project.path == projects.main_checkout(root) for project in projects.listed()):
        steps.append("Take it off the list of projects")
        if write:
            projects.remove(root)
    return steps


def clear(repo: Repository, *, memories: bool, write: bool) -> list[str]:
    """Delete the cache and the sessions' records; and the rest if there are no memories, or `memories` says so."""
    steps = _delete_refs(repo, write=write) if memories else []
    if write:
        packs.join_held(repo)
    home = repo.common_dir / "gitmem"
    has_private = (home / "private.git").exists()
    if not memories and (repo.resolve(REF) or has_private or any(home.glob("guests/*"))):
        # What was written here, and the copies of linked files, cannot be rebuilt from the ref.
        doomed, step = home / "cache", "Delete the cache"
        records = [home / name for name in _SESSION_RECORDS if (home / name).exists()]
        told = "Delete the records of what agents were told"
        steps += dict.fromkeys(_delete_tree(path, told, write=write) for path in records)
    else:
        doomed, step = home, "Delete the private memories" if has_private else "Delete gitmem's working files"
        if write:  # The marks are among those files.
            for key in fnmatch.filter(repo.config(), PLACE_KEY.format("*")):
                repo.git.run("config", "--local", "--unset-all", key)
    if doomed.exists():
        steps.append(_delete_tree(doomed, step, write=write))
    return steps


def _delete_tree(folder: Path, step: str, *, write: bool) -> str:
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


def _delete_refs(repo: Repository, *, write: bool) -> list[str]:
    folders = ("refs/gitmem/", "refs/gitmem-remotes/")
    refs = remotes.local_refs(repo, *folders)
    if not refs:
        return []
    if write:
        for ref in refs:
            repo.git.run("update-ref", "-d", ref)
        user_files.remove_empty([repo.common_dir / folder for folder in folders])
    return ["Delete this clone's team memories, unpushed ones too. A remote keeps its copy"]
