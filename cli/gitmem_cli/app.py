"""Finds the command that was asked for, runs it, and reports errors."""

import importlib
import os
import pkgutil
import sys
from collections.abc import Iterator

import typer
from typer.core import TyperGroup

import gitmem
from gitmem.util.errors import GitmemError, InputError
from gitmem_cli import commands
from gitmem_cli.options import tell_how_to_commit, warn_of_damaged_files
from gitmem_cli.terminal import complain

GROUPS = ("Every day", "Change", "Share", "Upkeep", "Collections", "Install")
# Listed and looked at first, so that the commands that are run most load little else.
_FIRST = ("remember", "read", "change", "status", "review", "sharing", "setup", "doctor")


def command_groups() -> Iterator[tuple[str, TyperGroup]]:
    """Each module's heading and commands, imported one by one."""
    others = (module.name for module in pkgutil.iter_modules(commands.__path__) if module.name not in _FIRST)
    for names in (_FIRST, others):
        for name in names:
            module = importlib.import_module(f"{commands.__name__}.{name}")
            yield module.GROUP, typer.main.get_group(module.app)


def run(args: list[str]) -> int:
    try:
        _dispatch(args)
    except GitmemError as error:
        complain(error.message, error.hint)
        return 2
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        if context and error.message == context.get_help():
            print(error.message)  # A group of commands, run without one.
        else:
            usage = context.command_path if context else "git mem"
            complain(error.format_message(), f"`{usage} -h` shows how to call it.")
        return 2
    except typer.Abort:
        print(file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("GITMEM_DEBUG"):
            raise
        if isinstance(error, OSError):
            complain(str(error), "Check the path, its permissions, and that the disk has room.")
        else:
            complain(
                f"gitmem hit a bug: {error!r}",
                "Run it again with GITMEM_DEBUG=1, and report what that prints.",
            )
        return 2
    return 0


def _dispatch(args: list[str]) -> None:
    if args[:1] == ["--version"]:
        return print(f"gitmem {gitmem.__version__}")
    if not args or args[0] in ("help", "-h", "--help"):
        topic = [arg for arg in args if not arg.startswith("-") and arg != "help"]
        return _run_command([*topic, "--help"]) if topic else print(overview())
    return _run_command(args)


def _run_command(args: list[str]) -> None:
    names: list[str] = []
    for _, group in command_groups():
        if args[0] in group.commands:
            command = group.commands[args[0]]
            name, help = f"git mem {args[0]}", ["-h", "--help"]
            try:
                status = command.main(args[1:], name, standalone_mode=False, help_option_names=help)
                tell_how_to_commit()
                sys.exit(status or 0)
            finally:
                warn_of_damaged_files()
        names += group.commands
    import difflib

    close = difflib.get_close_matches(args[0], names, 1)
    hint = f"Did you mean `git mem {close[0]}`?" if close else "`git mem -h` lists them."
    raise InputError(f"There is no command {args[0]!r}.", hint=hint)


def overview() -> str:
    import textwrap

    summaries: dict[str, dict[str, str]] = {heading: {} for heading in GROUPS}
    for heading, group in command_groups():
        summaries[heading] |= {
            name: c.get_short_help_str(66) for name, c in group.commands.items() if not c.hidden
        }
    rows = ["usage: git mem COMMAND [ARGS]    (git mem help COMMAND says more)", ""]
    rows += [f"  {name:<10} {summary}" for name, summary in summaries.pop(GROUPS[0]).items()]
    rows.append("")
    for heading, listed in summaries.items():
        if listed:
            rows += textwrap.wrap(
                " ".join(listed), 80, initial_indent=f"{heading + ':':<13}", subsequent_indent=" " * 13
            )
    return "\n".join([*rows, "", "New here? `git mem demo` is a short tour; `git mem setup` gets you going."])
