"""Memory that arrives unasked."""

from typing import Annotated

from typer import Argument, Exit

from gitmem_cli.options import Json, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Install"
app = new_app()


@app.command()
def context(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[PATH]...", help="Files or folders, in place of this branch's changes."),
    ] = None,
    json: Json = False,
) -> None:
    """Print the briefing that an agent gets when it starts."""
    from gitmem.delivery.composing import context

    with open_workspace() as ws:
        briefing = context(ws, paths or ())
    report(briefing, briefing.text or "There are no memories to tell of yet.", as_json=json)


@app.command()
def hook(args: Annotated[list[str] | None, Argument(metavar="[git HOOK ARGS...]")] = None) -> None:
    """Answer an agent's hook: its event on stdin, the reply on stdout.

    Clients run this; `git mem connect` sets them up. Git hooks run `git mem hook git HOOK ARGS...`.
    """
    from gitmem_hooks.entry import main

    raise Exit(main(args or []))
