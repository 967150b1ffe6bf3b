"""What `doctor` asks of the MCP server and of each client's connection to it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from gitmem.setup import clients, connection, ledger
from gitmem.setup.checks import Check
from gitmem.setup.clients import Client
from gitmem.setup.config_file import command_line, is_another_installation


class _Starter:
    """Starts each distinct server command once, since most clients name the same one."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self.folder = root or Path.cwd()
        self._faults: dict[str, str | None] = {}

    def fault(self, command: Sequence[str], env: Mapping[str, str]) -> str | None:
        from gitmem.setup import probe

        key = repr((list(command), env))
        if key not in self._faults:
            self._faults[key] = probe.fault(command, self.folder, env)
        return self._faults[key]


def server_and_clients(root: Path | None) -> Iterator[Check]:
    starter = _Starter(root)
    fault = starter.fault([connection.program(), "mcp"], {})
    if fault:
        yield Check("server", "fault", f"It does not start: {fault}", "Install gitmem again.")
    else:
        yield Check("server", "ok", "starts, and offers its tools")
    installed, found = clients.installed(), []
    for client in clients.CLIENTS:
        connections = list(_connections(client, starter))
        found += connections or ([_not_connected(client, root)] if client in installed else [])
    yield from found or [Check("clients", "ok", "none found; `git mem connect --print` serves any other")]


def out_of_date(root: Path | None) -> list[str]:
    """The clients that we connected, and whose server or hooks are not as they should be. It starts nothing."""
    owners = {
        owner for record in ledger.records().values() if not record["root"] for owner in record["owners"]
    }
    ours = (client for client in clients.CLIENTS if client.name in owners)
    checks = (_file_problem(c, root, None, by_us=True) for c in ours if not connection.has_plugin(c, root))
    return [check.name for check in checks if check and check.status == "fault"]


def _other_installation(client: Client) -> str | None:
    """The program that the client starts, if that is a git-mem other than this one."""
    command = command_line(connection.configured_server(client, None))
    return command[0] if command and is_another_installation(command[0], connection.program()) else None


def _connections(client: Client, starter: _Starter) -> Iterator[Check]:
    """One check for the user's files and one for the project's, where they connect the client."""
    if connection.has_plugin(client, starter.root):
        yield Check(client.name, "ok", "connected through the plugin")
        return
    ours = {record["root"] for record in ledger.records().values() if client.name in record["owners"]}
    for base in dict.fromkeys((None, starter.root)):
        by_us = (base and str(base)) in ours
        if by_us or connection.configured_server(client, base):
            yield (
                _file_problem(client, starter.root, base, by_us=by_us)
                or _server_problem(client, base, starter)
                or _hooks_problem(client, starter.root)
                or Check(client.name, "ok", f"connected in {connection.servers_file(client, base)}")
            )


def _not_connected(client: Client, root: Path | None) -> Check:
    unusable = _unusable_file(client, ledger.plan(connection.wanted(client, root, project=False)))
    if unusable:
        return unusable._replace(status="warning")
    return Check(client.name, "warning", "not connected", _connect_command(client, None))


def _file_problem(client: Client, root: Path | None, base: Path | None, *, by_us: bool) -> Check | None:
    wanted = connection.wanted(client, root, project=base is not None)
    changes = ledger.plan(wanted)
    unusable, due = _unusable_file(client, changes), [change.what for change in changes if change.writes]
    if unusable or not due:
        return unusable
    detail, fix = f"missing or out of date: {', '.join(due)}", _connect_command(client, base)
    other = _other_installation(client) if base is None else None
    if other:
        detail = f"it starts another installation of gitmem, {other}; restart it once that is mended"
    if not by_us:
        return Check(client.name, "fault" if other else "warning", detail, fix)
    repair = partial(ledger.apply, wanted)
    return Check(client.name, "warning" if due == ["skill"] else "fault", detail, fix, repair)


def _server_problem(client: Client, base: Path | None, starter: _Starter) -> Check | None:
    file, entry = connection.servers_file(client, base), connection.configured_server(client, base) or {}
    if entry.get("enabled") is False or entry.get("disabled") is True:
        return Check(client.name, "warning", f"the server is switched off in {file}", "Switch it on there.")
    command = command_line(entry)
    if not base:
        return _start_problem(client, base, command, entry.get("env") or entry.get("environment"), starter)
    # A project's file may come from anyone, so nothing in it is run but our own command.
    if command != command_line(connection.server_entry(client, base, project=True)):
        return Check(client.name, "ok", f"{file} has a command of its own, which was not tried")
    return _start_problem(client, base, command, None, starter)


def _start_problem(
    client: Client, base: Path | None, command: list[str], env: Mapping[str, object] | None, starter: _Starter
) -> Check | None:
    fix = _connect_command(client, base)
    if client.workspace:
        command = [word.replace(client.workspace, str(starter.folder)) for word in command]
    pinned = command[command.index("--repo") + 1] if "--repo" in command[:-1] else None
    if pinned and not Path(pinned).is_dir():
        return Check(client.name, "fault", f"its repository {pinned} is gone", fix)
    fault = starter.fault(command, {name: str(value) for name, value in (env or {}).items()})
    if fault:
        fix = f"Delete the gitmem entry in {connection.servers_file(client, base)}, then: {fix}"
        return Check(client.name, "fault", f"its server does not start: {fault}", fix)
    return None


def _hooks_problem(client: Client, root: Path | None) -> Check | None:
    setting = connection.hooks_silenced(client, root)
    if setting:
        detail = "its hooks are switched off, so no memory arrives unasked"
        return Check(client.name, "warning", detail, f"Remove {setting}")
    return None


def _unusable_file(client: Client, changes: list[ledger.Change]) -> Check | None:
    for change in changes:
        if change.action == "skipped":
            fix = f"Mend that file, then: git mem connect {client.name}"
            return Check(client.name, "fault", f"{change.path}: {change.reason}", fix)
    return None


def _connect_command(client: Client, base: Path | None) -> str:
    return f"git mem connect {client.name}" + (" --project" if base else "")
