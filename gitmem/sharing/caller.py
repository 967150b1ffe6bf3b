"""Asks which git command runs a hook. Git tells pre-push nothing about `--dry-run`, or a branch that is up to date."""

import re
from collections.abc import Sequence

_GIT_OPTIONS_WITH_VALUE = (
    "-C",
    "-c",
    "--git-dir",
    "--work-tree",
    "--namespace",
    "--config-env",
    "--attr-source",
)
_PUSH_OPTIONS_WITH_VALUE = ("--repo", "--receive-pack", "--exec", "--push-option", "--recurse-submodules")


def calling_push() -> list[str] | None:
    """The arguments of the `git push` among this process's ancestors. None if there is none to be seen."""
    import psutil

    try:
        for parent in psutil.Process().parents():
            arguments = push_arguments(parent.cmdline())
            if arguments is not None:
                return arguments
    except psutil.Error:
        pass
    return None


def push_arguments(command: Sequence[str]) -> list[str] | None:
    """What follows `git ... push`. Git runs an alias as such a command of its own."""
    words = iter(command)
    program = re.search(r"(?:^|[/\\])(git|git-push)(?:\.exe)?$", next(words, ""))
    if not program:
        return None
    if program[1] == "git-push":
        return list(words)
    for word in words:
        if word in _GIT_OPTIONS_WITH_VALUE:
            next(words, None)
        elif not word.startswith("-"):
            return list(words) if word == "push" else None
    return None


def named_sources(arguments: Sequence[str]) -> list[str]:
    """The local side of each refspec. With none, git pushes HEAD's branch, unless it is told to push tags."""
    operands, words = [], iter(arguments)
    for word in words:
        if word in (*_PUSH_OPTIONS_WITH_VALUE, "-o"):
            next(words, None)
        elif not word.startswith("-"):
            operands.append(word.removeprefix("+").partition(":")[0])
    if {"--delete", "-d"} & set(arguments):
        return []
    return operands[1:] or ([] if "--tags" in arguments else ["HEAD"])


def is_dry_run(arguments: Sequence[str]) -> bool:
    """As git reads them: options may be shortened or bundled, and the last one wins."""
    dry, words = False, iter(arguments)
    for word in words:
        if word == "--":
            break
        if word.startswith("--dr") and "--dry-run".startswith(word):
            dry = True
        elif word.startswith("--no-dr") and "--no-dry-run".startswith(word):
            dry = False
        elif word in _PUSH_OPTIONS_WITH_VALUE:
            next(words, None)
        elif re.match(r"-\w", word):
            flags, takes_value, value = word.partition("o")
            dry = dry or "n" in flags
            if takes_value and not value:
                next(words, None)
    return dry
