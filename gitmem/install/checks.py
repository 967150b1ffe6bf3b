"""What `doctor` asks of this machine and its clients."""

import re
import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gitmem.errors import GitmemError
from gitmem.git.process import Git
from gitmem.install import clients, connection, ledger
from gitmem.install.clients import Client
from gitmem.install.config_file import command_line
from gitmem.progress import Progress
from gitmem.search.model import DEFAULT_MODEL, fetch_model, find_model

_OLDEST_GIT = (2, 39)


class Check(NamedTuple):
    """A `warning` is something missing or degraded; a `fault` is something broken."""

    name: str
    status: Literal["ok", "warning", "fault", "fixed"]
    detail: str
    fix: str | None = None
    repair: Callable[[], object] | None = None  # only what loses nothing and needs no new consent

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "status": self.status,
            "detail": self.detail,
            "fix": self.fix,
            "fixable": self.repair is not None,
        }


def git() -> Check:
    fix = "Install git 2.39 or later."
    try:
        version = Git(Path.cwd()).text("version")
    except GitmemError as error:
        return Check("git", "fault", error.message, fix)
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _OLDEST_GIT:
        return Check("git", "fault", f"{version} is too old", fix)
    return Check("git", "ok", version)


def path() -> Check:
    """Agents' hooks run `git mem`, which git finds only on the PATH."""
    if (found := shutil.which("git-mem")) is None:
        folder = Path(connection.program()).parent
        fix = f"Add {folder} to your PATH (with uv: `uv tool update-shell`), and open a new terminal."
        return Check("path", "warning", "git-mem is not on the PATH, so agents' hooks cannot run", fix)
    if (Path(found).parent.parent / "pyvenv.cfg").exists():
        detail = "git-mem is in a virtual environment, so agents' hooks run only while that is active"
        return Check("path", "warning", detail, "Install it with install.sh, uv tool or pipx.")
    return Check("path", "ok", found)


def model(name: str | None, progress: Progress | None) -> Check:
    if find_model(name):
        return Check("model", "ok", name or DEFAULT_MODEL)
    detail = f"{name or DEFAULT_MODEL} is not on disk, so search matches words only"
    return Check("model", "warning", detail, "git mem doctor --fix", partial(fetch_model, name, progress))


def server_and_clients(root: Path | None) -> Iterator[Check]:
    from gitmem.install import probe

    @cache
    def start(command: tuple[str, ...], env: tuple[tuple[str, str], ...] = ()) -> str | None:
        return probe.fault(command, root or Path.cwd(), dict(env))

    if fault := start((connection.program(), "mcp"), ()):
        yield Check("server", "fault", f"It does not start: {fault}", "Install gitmem again.")
    else:
        yield Check("server", "ok", "starts, and offers its tools")
    installed = clients.installed()
    found = [
        check for client in clients.CLIENTS for check in _client(client, root, client in installed, start)
    ]
    yield from found or [Check("clients", "ok", "none found; `git mem connect --print` serves any other")]


def _client(
    client: Client, root: Path | None, installed: bool, start: Callable[..., str | None]
) -> Iterator[Check]:
    if connection.has_plugin(client, root):
        yield Check(client.name, "ok", "connected through the plugin")
        return
    ours = {record["root"] for record in ledger.records().values() if client.name in record["owners"]}
    scopes = [
        base
        for base in dict.fromkeys((None, root))
        if (base and str(base)) in ours or connection.configured_server(client, base)
    ]
    for base in scopes:
        yield _connection(client, root, base, start, by_us=(base and str(base)) in ours)
    if installed and not scopes:
        skipped = _skipped(client, ledger.plan(connection.wanted(client, root, project=False)))
        fix = f"git mem connect {client.name}"
        yield (
            skipped._replace(status="warning")
            if skipped
            else Check(client.name, "warning", "not connected", fix)
        )


def _connection(
    client: Client, root: Path | None, base: Path | None, start: Callable[..., str | None], *, by_us: bool
) -> Check:
    wanted = connection.wanted(client, root, project=base is not None)
    fix = f"git mem connect {client.name}" + (" --project" if base else "")
    changes = ledger.plan(wanted)
    if skipped := _skipped(client, changes):
        return skipped
    file = connection.servers_file(client, base)
    if due := [change.what for change in changes if change.writes]:
        detail = f"missing or out of date: {', '.join(due)}"
        if not by_us:
            return Check(client.name, "warning", detail, fix)
        return Check(
            client.name,
            "warning" if due == ["skill"] else "fault",
            detail,
            fix,
            partial(ledger.apply, wanted),
        )
    entry = connection.configured_server(client, base) or {}
    if entry.get("enabled") is False or entry.get("disabled") is True:
        return Check(client.name, "warning", f"the server is switched off in {file}", "Switch it on there.")
    command = command_line(entry)
    # A project's file may come from anyone, so nothing in it is run but our own command.
    if base and command != command_line(wanted[0].entries[0].value):
        return Check(client.name, "ok", f"{file} has a command of its own, which was not tried")
    if client.workspace:
        command = [word.replace(client.workspace, str(root or Path.cwd())) for word in command]
    if "--repo" in command[:-1] and not Path(pinned := command[command.index("--repo") + 1]).is_dir():
        return Check(client.name, "fault", f"its repository {pinned} is gone", fix)
    env = {} if base else entry.get("env") or entry.get("environment") or {}
    if fault := start(tuple(command), tuple((name, str(value)) for name, value in env.items())):
        fix = f"Delete the gitmem entry in {file}, then: {fix}"
        return Check(client.name, "fault", f"its server does not start: {fault}", fix)
    if setting := connection.hooks_silenced(client, root):
        detail = "its hooks are switched off, so no memory arrives unasked"
        return Check(client.name, "warning", detail, f"Remove {setting}")
    return Check(client.name, "ok", f"connected in {file}")


def _skipped(client: Client, changes: list[ledger.Change]) -> Check | None:
    for change in changes:
        if change.action == "skipped":
            fix = f"Mend that file, then: git mem connect {client.name}"
            return Check(client.name, "fault", f"{change.path}: {change.reason}", fix)
    return None
