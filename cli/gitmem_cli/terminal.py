"""Output that is pleasant in a terminal and plain in a pipe, and the one way to ask."""

import json
import os
import re
import sys
import time
from collections.abc import Callable

import typer

from gitmem.util.documents import to_json
from gitmem.util.errors import InputError
from gitmem.util.programs import is_terminal
from gitmem.util.text import printable

_STYLES = (
    (re.compile(r"\[(?:[\w.-]+#)?[0-9a-f]{8,16}\]"), "yellow"),
    (re.compile(r"(?<=[( ])(?:stale(?=:)|in conflict)|^Withheld\b", re.MULTILINE), "red"),
    (re.compile(r"(?<=[( ])(?:touched|elsewhere|unchecked)(?=:)"), "cyan"),
    (re.compile(r"^(?:Saved|Confirmed|Restored)\b"), "green"),
)
_progress_shown = 0.0


def say(text: str) -> None:
    text = printable(text)
    if is_terminal(sys.stdout) and not os.environ.get("NO_COLOR"):
        for pattern, colour in _STYLES:
            text = pattern.sub(typer.style(r"\g<0>", fg=colour), text)
    typer.echo(text)


def report(document: object, text: str | Callable[[], str], *, as_json: bool) -> None:
    """Print a command's result: exactly one JSON document, or its text."""
    if as_json:
        print(json.dumps(to_json(document), indent=2 if is_terminal(sys.stdout) else None))
    elif message := text if isinstance(text, str) else text():
        say(message)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def complain(message: str, hint: str) -> None:
    warn(f"error: {message}\nhint: {hint}")


def show_progress(what: str, done: int, total: int) -> None:
    global _progress_shown
    if is_terminal(sys.stderr):
        print(
            "\r\033[K" + (f"{what}: {done:,} of {total:,}" if done < total else ""),
            end="",
            file=sys.stderr,
            flush=True,
        )
    elif not _progress_shown:
        _progress_shown = time.monotonic()
    elif time.monotonic() - _progress_shown > 5:
        _progress_shown = time.monotonic()
        warn(f"{what}: {done:,} of {total:,}")


def consent(question: str, *, yes: bool, default: bool = False) -> bool:
    """Ask, unless `--yes` was given. Without a terminal, refuse rather than hang."""
    if yes:
        return True
    if not is_terminal(sys.stdin):
        raise InputError(
            "This needs your consent, and there is no terminal to ask in.", hint="Run it again with --yes."
        )
    return typer.confirm(question, default=default, err=True)
