"""Finding what went stale, and seeing why."""

from typing import TYPE_CHECKING, Annotated

import typer

from gitmem.core.render import memory
from gitmem.util.errors import InputError
from gitmem_cli.options import Id, Json, new_app, open_memories, open_workspace
from gitmem_cli.terminal import report

if TYPE_CHECKING:
    from gitmem import Memory

_DIFF = "\nWhat changed: git mem diff ID"
GROUP = "Every day"
app = new_app()


@app.command()
def check(
    revisions: Annotated[
        str | None,
        typer.Argument(metavar="[RANGE]", help="Only what these commits outdate, such as main...HEAD."),
    ] = None,
    staged: Annotated[
        bool, typer.Option("--staged", help="Only what the staged change would outdate.")
    ] = False,
    json: Json = False,
) -> None:
    """List stale memories; exit 1 if there are any."""
    if staged and revisions is not None:
        raise InputError("--staged and a range are two different changes.", hint="Give one of them.")
    if staged or revisions is not None:
        stale = _check_change(revisions, as_json=json)
    else:
        with open_memories() as memories:
            stale = memories.check()
        text = memory.stale(stale, memory.COMMANDS) + (_DIFF if stale else "")
        report({"memories": stale}, text, as_json=json)
    raise typer.Exit(1 if stale else 0)


def _check_change(revisions: str | None, *, as_json: bool) -> "list[Memory]":
    from gitmem.core.comparing import effects_of_range, effects_of_staging

    with open_workspace() as ws:
        found = effects_of_staging(ws) if revisions is None else effects_of_range(ws, revisions)
    parts = [part[0].upper() + part[1:] for part in memory.effects(found)]
    text = "\n".join(parts) + _DIFF if parts else "This change outdates no memory."
    report({"memories": found.outdated, "rules": found.rules}, text, as_json=as_json)
    return found.outdated


@app.command()
def diff(id: Id, json: Json = False) -> None:
    """Show the code that a memory rests on, then and now."""
    from gitmem.core.comparing import compare
    from gitmem.core.render.evidence import compared
    from gitmem.util.text import one_line

    with open_workspace() as ws:
        comparison = compare(ws, id)
    heading = f"[{comparison.memory.short_id}] {one_line(comparison.memory.text, 300)}"
    report(comparison, lambda: compared(comparison, heading), as_json=json)
