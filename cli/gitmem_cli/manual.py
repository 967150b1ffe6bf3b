"""The man page and the completions, both read off the commands themselves."""

import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import gitmem
from gitmem.errors import GitmemError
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
        arguments = [p for p in command.params if p.param_type_name == "argument" and not p.hidden]
        usage = (_metavar(p) if p.required or "[" in _metavar(p) else f"[{_metavar(p)}]" for p in arguments)
        yield f".SS {_roff(' '.join([prefix, name, *usage]))}"
        yield _roff(inspect.cleandoc(command.help or ""))
        for param in command.params:
            if param.help and not param.hidden:
                label = _metavar(param)
                if param not in arguments:
                    label = ", ".join(param.opts + param.secondary_opts) + (
                        "" if param.is_flag else f" {label}"
                    )
                yield from (".TP", rf"\fB{_roff(label)}\fR", _roff(param.help))
        if hasattr(command, "commands"):
            yield from _describe(f"{prefix} {name}", command)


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
    commands = _visible({name: c for _, group in command_groups() for name, c in group.commands.items()})
    before, command = before[1:] if before[:1] == ["help"] else before, None
    while before and before[0] in commands:
        command = commands[before.pop(0)]
        commands = _visible(getattr(command, "commands", {}))
    params = [param for param in command.params if not param.hidden] if command else []
    options = {flag: p for p in params if p.param_type_name == "option" for flag in p.opts + p.secondary_opts}
    arguments = [param for param in params if param.param_type_name == "argument"]

    def takes_value(word: str) -> bool:
        return word in options and not options[word].is_flag

    position = sum(
        not word.startswith("-") and not takes_value(previous)
        for previous, word in zip(["", *before], before, strict=False)
    )
    if before and takes_value(before[-1]):
        found = _values(options[before[-1]])
    elif current.startswith("-"):
        found = [flag for flag in options if flag.startswith("--")]
    elif commands:
        found = [] if position else sorted(commands)
    elif position < len(arguments) or (arguments and arguments[-1].nargs == -1):
        found = _values(arguments[min(position, len(arguments) - 1)])
    else:
        found = []
    return [word for word in found if word.startswith(current)]


def _values(param: Any) -> list[str]:
    from gitmem.install import setting_up

    metavar = _metavar(param).strip("[].")
    if metavar in ("ID", "OLD", "NEW"):
        with suppress(GitmemError), open_memories() as memories:
            return [memory.short_id for memory in memories.list(limit=200, all=True)]
    return list(setting_up.VOCABULARY.get(metavar, ()))
