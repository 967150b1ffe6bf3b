"""Showing what `setup`, `connect` and `uninstall` will change, and asking first."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from gitmem.util.programs import is_terminal
from gitmem_cli.terminal import complain, consent, say, warn

if TYPE_CHECKING:
    from gitmem.setup.ledger import FileOutcome

Sections = dict[str, list[str]]


def agree(sections: Sections, *, yes: bool, dry_run: bool, json: bool, default: bool = True) -> bool:
    """Show the plan and get consent. False for a dry run; a refusal ends the command."""
    rows = []
    for title, steps in sections.items():
        if steps:
            rows += [title, *(f"  {step}" for step in steps)]
    if not json:
        say("\n".join(rows) or "Nothing to change.")
    elif not (yes or dry_run):
        warn("\n".join(rows))
    if dry_run:
        return False
    # Without a terminal the answer must not depend on the state of the machine.
    nothing_to_ask = not rows and is_terminal(sys.stdin)
    if not consent("Go ahead?", yes=yes or nothing_to_ask, default=default):
        warn("Nothing was changed.")
        raise Exit(1)
    return True


def by_owner(changes: Sequence["FileOutcome"]) -> Sections:
    sections: Sections = {}
    for change in changes:
        if change.writes:
            row = f"{change.action.capitalize()} {short(change.path)} ({change.what})"
        elif change.reason:
            row = f"Leave {short(change.path)} alone. {change.reason}"
        else:
            continue
        if not any(row in rows for rows in sections.values()):
            sections.setdefault(f"{change.owner}:", []).append(row)
    return sections


def name_failures(changes: Sequence["FileOutcome"], hint: str) -> bool:
    failed = [change for change in changes if change.action == "skipped"]
    for change in failed:
        complain(f"{change.path} was left alone. {change.reason}.", hint.format(client=change.owner))
    return bool(failed)


def short(path: Path) -> str:
    return str("~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path)
