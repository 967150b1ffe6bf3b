"""What a client's files should hold for it to use gitmem."""

import json
import os
import shlex
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import Any

from gitmem.git import user_files
from gitmem.setup import clients
from gitmem.setup.clients import Client, ClientFiles, Hooks
from gitmem.setup.config_file import ConfigFile, ConfigItem, runs_gitmem
from gitmem.setup.ledger import Wanted
from gitmem.util.errors import InputError
from gitmem.util.programs import find_program

NAME = "gitmem"
# It must succeed, quietly, where gitmem is missing. Git runs an alias with sh, whichever shell the client uses,
# and passes on the here-config that Cursor appends. Codex asks for trust again whenever this string changes.
HOOK_COMMAND = 'git -c "alias.gitmem=!git mem hook 2>/dev/null || echo {}" gitmem'
PLUGIN = Path(__file__).parents[1] / "plugin"
SKILL = Path(NAME, "SKILL.md")


def program() -> str:
    """Return this installation's executable by a full path: desktop apps lack the shell's PATH."""
    own = find_program("git-mem", [sysconfig.get_path("scripts")])
    called_from = os.path.dirname(os.path.abspath(sys.argv[0])) if os.path.dirname(sys.argv[0]) else ""
    # A link to it, as uv and pipx make, outlives the environment that it leads to.
    for link in (find_program("git-mem"), find_program("git-mem", [called_from])):
        if link and (not own or os.path.samefile(own, link)):
            return link
    return own or "git-mem"


def server_entry(client: Client | None, root: Path | None, *, project: bool) -> dict[str, Any]:
    # A project's file is committed, so it holds nothing about this machine.
    command, args = "git-mem" if project else program(), ["mcp"]
    if client is None:
        return {"command": command, "args": args}
    if client.workspace:
        args += ["--repo", client.workspace]
    elif client.project is None and root:
        args += ["--repo", str(root)]
    if client.command_is_list:
        return {**client.fields, "command": [command, *args]}
    return {"command": command, "args": args, **client.fields}


def snippet(client: Client | None, root: Path | None, *, project: bool) -> tuple[dict[str, Any], str]:
    """Return the server's entry to paste by hand, as data and in the client's syntax."""
    keys = (client.key if client else "mcpServers", NAME)
    config = ConfigFile(Path(client.user.servers[0] if client else "any.json"), None)
    config.add(ConfigItem(keys, server_entry(client, root, project=project)))
    return config.get(()), config.text


def hook_command(hooks: Hooks, *, project: bool) -> str:
    """Desktop apps start with a short PATH. A project's file names no folder, and relies on `init`'s alias."""
    # Git itself fails on a broken configuration. This ending works in sh and in PowerShell.
    command = f"{HOOK_COMMAND} ; exit 0" if hooks.failure_refuses else HOOK_COMMAND
    folder = os.path.dirname(program())
    if project or sys.platform == "win32" or not folder:  # Windows gives every app the user's PATH.
        return command
    return f'PATH="$PATH":{shlex.quote(folder)} {command}'


def hook_entries(hooks: Hooks, command: str) -> tuple[ConfigItem, ...]:
    entries = []
    for event, matcher in hooks.events.items():
        value: dict[str, Any] = {"command": command, "timeout": hooks.timeout}
        if hooks.typed:
            value = {"type": "command", **value}
        if hooks.grouped:
            value = {"hooks": [value]}
        if matcher:
            value = {"matcher": matcher, **value}
        entries.append(ConfigItem(("hooks", event), value))
    return tuple(entries)


def wanted(client: Client, root: Path | None, *, project: bool, repoint: bool = False) -> list[Wanted]:
    """`repoint` moves a client that sees only one repository to this one."""
    base = root if project else None
    places = _places(client, project)
    path = servers_file(client, base)
    server = ConfigItem(
        (client.key, NAME),
        server_entry(client, root, project=project),
        replace=repoint and client.project is None and root is not None,
    )
    hooks = hook_entries(client.hooks, hook_command(client.hooks, project=project)) if client.hooks else ()
    if places.hooks in places.servers:
        found = [Wanted(path, client.name, "server and hooks", base, (server, *hooks))]
    else:
        found = [Wanted(path, client.name, "server", base, (server,))]
        if places.hooks and client.hooks:
            path = clients.locate(places.hooks, base)
            found.append(Wanted(path, client.name, "hooks", base, hooks, client.hooks.blank))
    if places.plugin:
        folder = json.dumps("" if project else os.path.dirname(program()))
        script = (PLUGIN / "opencode.js").read_text("utf-8").replace('FOLDER = ""', f"FOLDER = {folder}")
        found.append(Wanted(clients.locate(places.plugin, base), client.name, "hooks", base, text=script))
    if places.skills:
        skill = (PLUGIN / "skills" / SKILL).read_text("utf-8")
        found.append(
            Wanted(clients.locate(places.skills, base) / SKILL, client.name, "skill", base, text=skill)
        )
    return found


def servers_file(client: Client, root: Path | None) -> Path:
    """Return the project's file or, with no `root`, the user's."""
    paths = [clients.locate(template, root) for template in _places(client, root is not None).servers]
    return next((path for path in paths if path.exists()), paths[0])


def configured_server(client: Client, root: Path | None) -> dict[str, Any] | None:
    """Return gitmem's entry in that file, whoever wrote it."""
    if root and not client.project:
        return None
    entry = _setting(servers_file(client, root), (client.key, NAME))
    return entry if runs_gitmem(entry) else None


def hooks_silenced(client: Client, root: Path | None) -> str | None:
    """Name the setting that keeps this client from running any hook in that project."""
    if not (client.hooks and client.hooks.off):
        return None
    keys, value = client.hooks.off
    for base in dict.fromkeys((root, None)):
        places = _places(client, base is not None)
        for template in (*places.settings, places.hooks or ""):
            path = clients.locate(template, base)
            found = _setting(path, keys)
            if found is not None:
                return f"{'.'.join(keys)} in {path}" if found is value else None
    return None


def has_plugin(client: Client, root: Path | None) -> bool:
    """Tell whether the plugin is on, which brings server, hooks and skill by itself."""
    for base in {None, root} if client.name == "claude-code" else ():
        path = clients.locate(_places(client, base is not None).hooks or "", base)
        plugins = _setting(path, ("enabledPlugins",))
        if isinstance(plugins, dict) and any(
            plugins[name] for name in plugins if name.startswith(f"{NAME}@")
        ):
            return True
    return False


def _setting(path: Path, keys: tuple[str, ...]) -> Any:
    """None also if the file cannot be read."""
    with suppress(OSError, ValueError):
        return ConfigFile(path, user_files.read(path)).get(keys)
    return None


def _places(client: Client, project: bool) -> ClientFiles:
    if not project:
        return client.user
    if client.project is None:
        raise InputError(f"{client.title} has no settings per project.", hint="Leave out --project.")
    return client.project
