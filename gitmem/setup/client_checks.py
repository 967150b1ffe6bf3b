"""What `doctor` asks of the MCP server and of each client's connection to it."""

import os
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import TextIO, cast

from gitmem.setup import clients, connection, ledger
from gitmem.setup.checks import Check
from gitmem.setup.clients import Client
from gitmem.setup.config_file import command_line, is_another_installation
from gitmem.util.programs import locate_program
from gitmem.util.text import one_line

_PATIENCE_SECONDS = 30


def server_and_clients(root: Path | None) -> Iterator[Check]:
    start_fault.cache_clear()  # A repair may have changed what starts.
    fault = start_fault((connection.program(), "mcp"), root or Path.cwd(), ())
    if fault:
        yield Check("server", "fault", f"It does not start: {fault}", "Install gitmem again.")
    else:
        yield Check("server", "ok", "starts, and offers its tools")
    installed, found = clients.installed(), []
    for client in clients.CLIENTS:
        connections = list(_connections(client, root))
        found += connections or ([_not_connected(client, root)] if client in installed else [])
    yield from found or [Check("clients", "ok", "none found; `git mem connect --print` serves any other")]


def out_of_date(root: Path | None) -> list[str]:
    """The clients that we connected, and whose server or hooks are not as they should be. It starts nothing."""
    owners = ledger.owners(None)
    ours = (client for client in clients.CLIENTS if client.name in owners)
    checks = (_file_problem(c, root, None, by_us=True) for c in ours if not connection.has_plugin(c, root))
    return [check.name for check in checks if check and check.status == "fault"]


def _connections(client: Client, root: Path | None) -> Iterator[Check]:
    """One check for the user's files and one for the project's, where they connect the client."""
    if connection.has_plugin(client, root):
        yield Check(client.name, "ok", "connected through the plugin")
        return
    for base in dict.fromkeys((None, root)):
        by_us = client.name in ledger.owners(base)
        if by_us or connection.configured_server(client, base):
            yield (
                _file_problem(client, root, base, by_us=by_us)
                or _server_problem(client, base, root or Path.cwd())
                or _hooks_problem(client, root)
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
    command = [] if base else command_line(connection.configured_server(client, None))
    is_other = command and is_another_installation(command[0], connection.program())
    if is_other:
        detail = f"it starts another installation of gitmem, {command[0]}; restart it once that is mended"
    if not by_us:
        return Check(client.name, "fault" if is_other else "warning", detail, fix)
    repair = partial(ledger.apply, wanted)
    return Check(client.name, "warning" if due == ["skill"] else "fault", detail, fix, repair)


def _server_problem(client: Client, base: Path | None, folder: Path) -> Check | None:
    file, entry = connection.servers_file(client, base), connection.configured_server(client, base) or {}
    if entry.get("enabled") is False or entry.get("disabled") is True:
        return Check(client.name, "warning", f"the server is switched off in {file}", "Switch it on there.")
    command, fix = command_line(entry), _connect_command(client, base)
    # A project's file may come from anyone, so nothing in it is used but our own command.
    if base and command != command_line(connection.server_entry(client, base, project=True)):
        return Check(client.name, "ok", f"{file} has a command of its own, which was not tried")
    env = {} if base else entry.get("env") or entry.get("environment") or {}

    if client.workspace:
        command = [word.replace(client.workspace, str(folder)) for word in command]
    pinned = command[command.index("--repo") + 1] if "--repo" in command[:-1] else None
    if pinned and not Path(pinned).is_dir():
        return Check(client.name, "fault", f"its repository {pinned} is gone", fix)
    fault = start_fault(tuple(command), folder, tuple((name, str(value)) for name, value in env.items()))
    if fault:
        fix = f"Delete the gitmem entry in {file}, then: {fix}"
        return Check(client.name, "fault", f"its server does not start: {fault}", fix)
    return None


def _hooks_problem(client: Client, root: Path | None) -> Check | None:
    setting = connection.hooks_silenced(client, root)
    if setting:
        detail = "its hooks are switched off, so no memory arrives unasked"
        return Check(client.name, "warning", detail, f"Remove {setting}")
    return None


def _unusable_file(client: Client, changes: list[ledger.FileOutcome]) -> Check | None:
    for change in changes:
        if change.action == "skipped":
            fix = f"Mend that file, then: git mem connect {client.name}"
            return Check(client.name, "fault", f"{change.path}: {change.reason}", fix)
    return None


def _connect_command(client: Client, base: Path | None) -> str:
    return f"git mem connect {client.name}" + (" --project" if base else "")


@cache  # Most clients name the same command.
def start_fault(command: tuple[str, ...], folder: Path, env: tuple[tuple[str, str], ...]) -> str | None:
    """Start the server as a client would. Return what keeps it from offering `recall`, or None if it does."""
    import asyncio
    import tempfile

    import mcp

    program = locate_program(command[0])
    if program is None:
        return f"{command[0]}: No such program"
    server = mcp.StdioServerParameters(
        command=program, args=list(command[1:]), cwd=folder, env=os.environ | dict(env)
    )
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:

        async def tools() -> list[str]:
            async with mcp.Client(mcp.stdio_client(server, cast("TextIO", log))) as client:
                return [tool.name for tool in (await client.list_tools()).tools]

        try:
            offered = asyncio.run(asyncio.wait_for(tools(), _PATIENCE_SECONDS))
        except TimeoutError:
            return f"it did not answer in {_PATIENCE_SECONDS} seconds"
        except OSError as error:
            return f"{command[0]}: {error.strerror}"
        except Exception:  # The SDK wraps a server's death in nested exception groups.
            log.seek(0)
            return one_line(" ".join(log.read().splitlines()[-2:]), 200) or "it stopped without a word"
    return None if "recall" in offered else "it offers no recall tool"
