"""docs/commands.md, read off the commands and tools themselves."""

import asyncio
import inspect
from pathlib import Path

from gitmem.mcp.server import build
from gitmem_cli.app import GROUPS, command_groups

PAGE = Path(__file__).parents[2] / "docs/commands.md"
TOOL_SETS = ("upkeep", "archive", "lab")
_HEAD = """\
# Commands and tools

`git mem help COMMAND` prints the same. This page is generated: see [CONTRIBUTING](../CONTRIBUTING.md).

- An **ID** is 16 hex digits. Text shows 8, and any unique prefix is accepted.
- A **LINK** is `path::Symbol`, `path:START-END` or `path`, relative to the current folder ([links](saving.md#facts)).
- Every command but `mcp`, `ui` and `hook` takes **`--json`**, and then prints [one JSON document](api.md).
- An error goes to stderr with a hint, and exits 2. Exit 1 is a finding, such as a stale memory for `check`.
- A command with `--yes` asks first. Without `--yes` and without a terminal, it refuses.
"""


def commands():
    """Each command that runs, as (heading, name, command)."""

    def walk(heading, prefix, group):
        for name, command in group.commands.items():
            if not hasattr(command, "commands") or command.invoke_without_command:
                yield heading, prefix + name, command
            if hasattr(command, "commands"):
                yield from walk(heading, f"{prefix}{name} ", command)

    found = [entry for heading, group in command_groups() for entry in walk(heading, "", group)]
    return sorted(found, key=lambda entry: GROUPS.index(entry[0]))


def tools(*tool_sets):
    return {tool.name: tool for tool in asyncio.run(build(None, tool_sets).list_tools())}


def page():
    rows, last = [_HEAD], None
    for heading, name, command in commands():
        if not command.hidden:
            rows += [f"## {heading}\n"] * (heading != last) + _command(name, command)
            last = heading
    rows.append(
        "## MCP tools\n\n`git mem mcp` serves these. Replies are compact text; `?` marks an optional argument."
    )
    default = tools()
    for tool_set in (None, *TOOL_SETS):
        listed = {n: t for n, t in tools(tool_set).items() if n not in default} if tool_set else default
        rows.append(f"\n### With `--tools {tool_set}`\n" if tool_set else "\n### By default\n")
        rows += [f"- `{name}({_arguments(tool)})`: {tool.description}" for name, tool in listed.items()]
    return "\n".join(rows) + "\n"


def _command(name, command):
    params = [param for param in command.params if not param.hidden and param.name != "json"]
    arguments = [param for param in params if param.param_type_name == "argument"]
    rows = [f"### `{' '.join([name, *map(_usage, arguments)])}`\n", inspect.cleandoc(command.help) + "\n"]
    described = [f"- `{_label(param)}`: {param.help}" for param in params if param.help]
    return [*rows, *described, ""] if described else rows


def _label(param):
    value = param.metavar or param.name.upper()
    if param.param_type_name == "argument":
        return value
    return ", ".join(sorted(param.opts + param.secondary_opts, key=len)) + (
        "" if param.is_flag else f" {value}"
    )


def _usage(argument):
    label = _label(argument)
    if label.startswith("["):
        return label
    return (label if argument.required else f"[{label}]") + "..." * (argument.nargs == -1)


def _arguments(tool):
    required = tool.input_schema.get("required", ())
    return ", ".join(name + "?" * (name not in required) for name in tool.input_schema["properties"])
