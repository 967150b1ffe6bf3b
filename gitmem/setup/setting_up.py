"""What `setup` and `connect` put into the user's files, and what the user has to do next."""

from collections.abc import Sequence
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.setup import checks, clients, connection, ledger, shell
from gitmem.setup.clients import Client
from gitmem.setup.ledger import FileOutcome, Wanted
from gitmem.sharing import projects
from gitmem.util.errors import NoRepositoryError


def checkout(*, project: bool = False) -> Path | None:
    """The top of the working tree that we are in, if any. `--project` needs one."""
    try:
        root = Repository.discover().root
    except NoRepositoryError:
        root = None
    if project and root is None:
        raise NoRepositoryError(
            "--project needs a repository.", hint="Run this inside one, or leave the flag out."
        )
    return root


def for_connect(client: Client, root: Path | None, *, project: bool) -> list[Wanted]:
    if client.project is None and root is None:
        raise NoRepositoryError(
            f"{client.title} has no working folder, so it must be given a repository.",
            hint="Run this inside the repository that it should use.",
        )
    return connection.wanted(client, root, project=project, repoint=True)


def choose_clients(names: Sequence[str], root: Path | None, *, project: bool) -> list[Client]:
    """Those named, or else those installed that can be connected from here."""
    if names:
        return [clients.named(name) for name in dict.fromkeys(names)]
    return [client for client in clients.installed() if client.project or (root and not project)]


def for_setup(chosen: Sequence[Client], root: Path | None, man_page: str, *, project: bool) -> list[Wanted]:
    unconnected = (client for client in chosen if not connection.has_plugin(client, root))
    wanted = [one for client in unconnected for one in connection.wanted(client, root, project=project)]
    return wanted + shell.wanted(man_page)


def apply(wanted: Sequence[Wanted], root: Path | None) -> list[FileOutcome]:
    """From now on, the repository at `root` relies on the user's files."""
    if root:
        ledger.mark_set_up(projects.main_checkout(root), True)
    return ledger.apply(wanted)


def next_steps(changes: Sequence[FileOutcome], *, project: bool) -> list[str]:
    owners = {change.owner for change in changes if change.writes}
    connected = [client for client in clients.CLIENTS if client.name in owners]
    steps = [f"Restart {', '.join(client.title for client in connected)}."] if connected else []
    steps += [client.next_step for client in connected if client.next_step]
    if connected and project:
        steps.append("Commit the new files to share them. A client asks before it starts a project's server.")
    path = checks.path()
    if path.status != "ok":
        steps.append(f"{path.detail}. {path.fix}")
    return steps + (shell.next_steps() if shell.OWNER in owners else [])
