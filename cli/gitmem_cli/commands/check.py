"""Finding what went stale, and seeing why."""

from typing import Annotated

import typer

from gitmem.core.render import memory
from gitmem.util.errors import InputError
from gitmem_cli.options import Id, Json, new_app, open_memories, open_workspace
from gitmem_cli.terminal import report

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
    change = staged or revisions is not None
    if change:
        from gitmem.core.comparing import outdated_by

        with open_workspace() as ws:
            stale = outdated_by(ws, revisions)
    else:
        with open_memories() as memories:
            stale = memories.check()

    def text() -> str:
        if stale:
            return memory.stale(stale, memory.COMMANDS) + "\nWhat changed: git mem diff ID"
        return "This change outdates no memory." if change else memory.stale([], memory.COMMANDS)

    report({"memories": stale}, text, as_json=json)
    raise typer.Exit(1 if stale else 0)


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
