"""The man page and the completions, both read off the commands themselves."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import gitmem
from gitmem.util.errors import GitmemError
from gitmem_cli.app import GROUPS, command_groups
from gitmem_cli.options import open_memories

_ABOUT = """gitmem keeps facts about a repository on a git ref, each tied to the code it rests on. \
It withholds a fact once that code changes, and shares the rest through push and pull.

Start with git mem setup. Settings are git config keys under gitmem."""


def man_page() -> str:
    rows = [f'.TH GIT-MEM 1 "" "gitmem {gitmem.__version__}" "Git Manual"', ".ad l", ".nh"]
    rows += [".SH NAME", r"git-mem \- memory for AI coding tools that lives in the repository"]
    rows += [".SH SYNOPSIS", ".B git mem", "COMMAND [OPTIONS] [ARGS]", ".SH DESCRIPTION", _roff(_ABOUT)]
    groups = list(command_groups())
    for heading in GROUPS:
        described = [row for name, group in groups if name == heading for row in _describe("git mem", group)]
        rows += [f".SH {heading.upper()}", *described] if described else []
    return "\n".join(rows) + "\n"


def _describe(prefix: str, group: Any) -> Iterator[str]:
    for name, command in _visible(group.commands).items():
        yield f".SS {_roff(' '.join([prefix, name, *map(_usage, _arguments(command))]))}"
        yield _roff(inspect.cleandoc(command.help or ""))
        for param in command.params:
            if param.help and not param.hidden:
                yield from (".TP", rf"\fB{_roff(_label(param))}\fR", _roff(param.help))
        if hasattr(command, "commands"):
            yield from _describe(f"{prefix} {name}", command)


def _arguments(command: Any) -> list[Any]:
    return [param for param in command.params if param.param_type_name == "argument" and not param.hidden]


def _usage(argument: Any) -> str:
    name = _metavar(argument)
    return name if argument.required or "[" in name else f"[{name}]"


def _label(param: Any) -> str:
    if param.param_type_name == "argument":
        return _metavar(param)
    flags = ", ".join(param.opts + param.secondary_opts)
    return flags if param.is_flag else f"{flags} {_metavar(param)}"


def _roff(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace('"', r"\(dq").replace("`", r"\(ga")
    text = "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
    return "\n".join(rf"\&{line}" if line.strip() else ".PP" for line in text.split("\n"))


def _metavar(param: Any) -> str:
    return str(param.metavar or param.name.upper())


def _visible(commands: Mapping[str, Any]) -> dict[str, Any]:
    return {name: command for name, command in commands.items() if not command.hidden}


def completions(words: list[str]) -> list[str]:
    """What may stand in place of the last of the words after `git mem`."""
    *before, current = words
    if before[:1] == ["help"]:
        del before[0]
    commands = {name: c for _, group in command_groups() for name, c in group.commands.items()}
    command = SimpleNamespace(commands=commands, params=[])
    while before and before[0] in _subcommands(command):
        command = command.commands[before.pop(0)]
    return [word for word in _candidates(command, before, current) if word.startswith(current)]


def _subcommands(command: Any) -> dict[str, Any]:
    return _visible(getattr(command, "commands", {}))


def _options(command: Any) -> dict[str, Any]:
    """By each of their flags."""
    options = (param for param in command.params if param.param_type_name == "option" and not param.hidden)
    return {flag: option for option in options for flag in option.opts + option.secondary_opts}


def _candidates(command: Any, before: list[str], current: str) -> list[str]:
    options = _options(command)
    with_value = {flag for flag, option in options.items() if not option.is_flag}
    if before and before[-1] in with_value:
        return _values(options[before[-1]])
    if current.startswith("-"):
        return [flag for flag in options if flag.startswith("--")]
    pairs = zip(["", *before], before, strict=False)
    return _for_position(command, sum(word[:1] != "-" and last not in with_value for last, word in pairs))


def _for_position(command: Any, position: int) -> list[str]:
    if _subcommands(command):
        return [] if position else sorted(_subcommands(command))
    arguments = _arguments(command)
    if arguments and arguments[-1].nargs == -1:
        position = min(position, len(arguments) - 1)
    return _values(arguments[position]) if position < len(arguments) else []


def _values(param: Any) -> list[str]:
    from gitmem.core.memory import KINDS
    from gitmem.core.scopes import SCOPES
    from gitmem.setup import clients, shell

    metavar = _metavar(param).strip("[].")
    if metavar in ("ID", "OLD", "NEW"):
        with suppress(GitmemError), open_memories() as memories:
            return [memory.short_id for memory in memories.list(limit=200, all=True)]
    known = {"CLIENT": clients.NAMES, "KIND": KINDS, "SCOPE": SCOPES, "SHELL": tuple(shell.SCRIPTS)}
    return list(known.get(metavar, ()))
