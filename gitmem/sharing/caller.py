"""Asks which git command runs a hook. Git tells pre-push nothing about `--dry-run`."""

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


def is_real_push() -> bool | None:
    """None if no `git push` is among this process's ancestors, or they cannot be seen."""
    import psutil

    try:
        for parent in psutil.Process().parents():
            arguments = push_arguments(parent.cmdline())
            if arguments is not None:
                return not is_dry_run(arguments)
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
