"""Connecting clients, and the parts of `setup` and `uninstall` that belong to the user rather than to git."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.core.memory import KINDS
from gitmem.core.scopes import SCOPES
from gitmem.git.process import Git
from gitmem.git.repository import Repository
from gitmem.search import model
from gitmem.setup import checks, clients, connection, ledger, leftovers, shell
from gitmem.setup.ledger import Change, Wanted
from gitmem.sharing import projects
from gitmem.util.errors import InputError, NoRepositoryError
from gitmem.util.places import user_store
from gitmem.util.progress import Progress

__all__ = ["Change"]

# What each placeholder in the commands' help may stand for.
VOCABULARY: dict[str, Sequence[str]] = {
    "CLIENT": [client.name for client in clients.CLIENTS],
    "KIND": KINDS,
    "SCOPE": SCOPES,
    "SHELL": list(shell.SCRIPTS),
}


class Plan(NamedTuple):
    clients: list[str]
    changes: list[Change]
    next_steps: list[str]
    wanted: list[Wanted]


class Removal(NamedTuple):
    roots: list[Path]  # the repositories to leave
    user_files: bool  # whether the user's own files go back too
    remaining: list[Path]  # repositories that stay set up


def checkout() -> Path | None:
    """The top of the working tree that we are in, if any."""
    with suppress(NoRepositoryError):
        return Repository.discover().root
    return None


def plan_connect(name: str, root: Path | None, *, project: bool) -> Plan:
    client = clients.named(name)
    _need_checkout(root, project)
    if client.project is None and root is None:
        raise NoRepositoryError(
            f"{client.title} has no working folder, so it must be given a repository.",
            hint="Run this inside the repository that it should use.",
        )
    return _plan([client], connection.wanted(client, root, project=project, repoint=True), [], project)


def plan_setup(root: Path | None, names: Sequence[str], man_page: str, *, project: bool) -> Plan:
    """Connect the named clients or else those installed, and add the man page and completion."""
    _need_checkout(root, project)
    chosen = [clients.named(name) for name in dict.fromkeys(names)] or [
        client for client in clients.installed() if client.project or (root and not project)
    ]
    wanted = [
        one
        for client in chosen
        if not connection.has_plugin(client, root)
        for one in connection.wanted(client, root, project=project)
    ]
    return _plan(chosen, wanted + shell.wanted(man_page), shell.next_steps(), project)


def apply(plan: Plan, *, set_up: Path | None = None) -> list[Change]:
    """`set_up` names the repository that now relies on the user's files."""
    if set_up:
        ledger.mark_set_up(projects.main_checkout(set_up), True)
    return ledger.apply(plan.wanted)


def disconnect(name: str, root: Path | None, *, project: bool, write: bool) -> list[Change]:
    client = clients.named(name)
    _need_checkout(root, project)
    base = root if project else None
    changes = ledger.undo(lambda owner, place: (owner, place) == (client.name, base), write=write)
    return changes + _by_hand([client], [base], changes)


def snippet(name: str | None, root: Path | None, *, project: bool) -> tuple[dict[str, Any], str]:
    """The server's entry for any client, known or not: as data, and as text to paste."""
    return connection.snippet(clients.find(name or ""), root, project=project)


def completion_script(name: str) -> str:
    if name.lower() not in shell.SCRIPTS:
        raise InputError(f"There is no completion for {name!r}.", hint=f"Use {', '.join(shell.SCRIPTS)}.")
    return shell.SCRIPTS[name.lower()]


def model_setting() -> str | None:
    return Git.as_called().maybe("config", "gitmem.model") or None


def missing_model() -> str | None:
    name = model_setting()
    return None if model.find_model(name) else name or model.DEFAULT_MODEL


def fetch_model(progress: Progress | None) -> None:
    model.fetch_model(model_setting(), progress)


def plan_removal(root: Path | None, *, all_projects: bool) -> Removal:
    """The user's files serve every repository, so they go with the last one that was set up."""
    roots = [root] if root else []
    set_up = [path for path in ledger.set_up() if path.exists()]
    if all_projects:
        roots += [*set_up, *(project.path for project in projects.listed()), *ledger.connected_projects()]
    leaving = {projects.main_checkout(path): path for path in reversed(roots)}
    remaining = [path for path in set_up if path not in leaving]
    return Removal(sorted(leaving.values()), not (root and remaining), remaining)


def restore_files(removal: Removal, *, write: bool) -> list[Change]:
    leaving = {projects.main_checkout(root) for root in removal.roots}

    def chosen(_: str, root: Path | None) -> bool:
        return projects.main_checkout(root) in leaving if root else removal.user_files

    for root in [path for path in ledger.set_up() if path in leaving or not path.exists()] if write else ():
        ledger.mark_set_up(root, False)
    changes = ledger.undo(chosen, write=write)
    bases: list[Path | None] = [*removal.roots, *([None] if removal.user_files else [])]
    return changes + _by_hand(clients.CLIENTS, bases, changes)


def clear_repository(root: Path, *, memories: bool, write: bool) -> list[str]:
    """Delete gitmem's files in the git directory, which must no longer be needed by a hook."""
    return leftovers.clear(Repository.discover(root), memories=memories, write=write)


def unlist(root: Path, *, write: bool) -> list[str]:
    if all(project.path != projects.main_checkout(root) for project in projects.listed()):
        return []
    if write:
        projects.remove(root)
    return ["Take it off the list of projects"]


def delete_user_memories(*, write: bool) -> list[str]:
    """Only the default store: one that `gitmem.userStore` names may be a repository with other uses."""
    store = user_store()
    if not store.exists():
        return []
    return [leftovers.delete_tree(store, f"Delete your user-scope memories, {store}", write=write)]


def _plan(chosen: Sequence[clients.Client], wanted: list[Wanted], steps: list[str], project: bool) -> Plan:
    changes = ledger.plan(wanted)
    changed = {change.owner for change in changes if change.writes}
    next_steps = _after_connecting([client for client in chosen if client.name in changed], project)
    path = checks.path()
    if path.status != "ok":
        next_steps.append(f"{path.detail}. {path.fix}")
    if shell.OWNER in changed:
        next_steps += steps
    return Plan([client.name for client in chosen], changes, next_steps, wanted)


def _after_connecting(changed: Sequence[clients.Client], project: bool) -> list[str]:
    if not changed:
        return []
    steps = [f"Restart {', '.join(client.title for client in changed)}."]
    steps += [client.next_step for client in changed if client.next_step]
    if project:
        steps.append("Commit the new files to share them. A client asks before it starts a project's server.")
    return steps


def _by_hand(
    among: Sequence[clients.Client], bases: Sequence[Path | None], done: list[Change]
) -> list[Change]:
    """Name the entries that we leave because someone else put them there."""
    handled = {change.path for change in done}
    configured = [
        (client, connection.servers_file(client, base))
        for client in among
        for base in bases
        if connection.configured_server(client, base)
    ]
    return [
        Change(path, "kept", client.name, "server", "gitmem did not add that entry here")
        for client, path in configured
        if path.resolve() not in handled
    ]


def _need_checkout(root: Path | None, project: bool) -> None:
    if project and root is None:
        raise NoRepositoryError(
            "--project needs a repository.", hint="Run this inside one, or leave the flag out."
        )
