"""All that waits for a person, in the terminal and in the dashboard."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from gitmem.core.render.memory import COMMANDS, line
from gitmem.util.errors import InputError
from gitmem_cli.options import Json, Scope, new_app, open_workspace
from gitmem_cli.terminal import report, show_progress, warn

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace

GROUP = "Every day"
app = new_app()
inbox = new_app("List all that waits for a decision, each with its next command.")


app.add_typer(inbox, name="inbox", invoke_without_command=True, no_args_is_help=False)

Proposals = Annotated[
    list[str] | None, Argument(metavar="ID", help="Ids from `git mem inbox`, or unique prefixes of them.")
]
All = Annotated[bool, Option("--all", help="Every proposal of `learn` or a model; never a teammate's.")]


@inbox.callback()
def list_(
    context: Context,
    limit: Annotated[int, Option("--limit", "-n", metavar="N", min=1, help="Show N of each kind.")] = 30,
    json: Json = False,
) -> None:
    from gitmem.upkeep.inbox import queue, replies

    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"json": json}}
        return
    with open_workspace() as ws:
        found = queue.inbox(ws)
        report(replies.as_json(ws, found, limit), replies.listing(ws, found, COMMANDS, limit), as_json=json)


@inbox.command()
def accept(
    ids: Proposals = None,
    every: All = False,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="Reword a model's proposal.")] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Save a model's proposal, or mark a person's for your next commit."""
    from gitmem.upkeep.inbox import decisions, replies

    with open_workspace() as ws:
        chosen = decisions.choices(ws, _named(ids, every, ws, outdated=False))
        found, told = replies.decide(ws, chosen, COMMANDS, accept=True, text=text, scope=scope)
    report({"memories": found}, told, as_json=json)


@inbox.command()
def reject(ids: Proposals = None, every: All = False, json: Json = False) -> None:
    """Drop proposals; the memory that one would change stays."""
    from gitmem.upkeep.inbox import decisions, replies

    with open_workspace() as ws:
        chosen = decisions.choices(ws, _named(ids, every, ws, outdated=True))
        _, told = replies.decide(ws, chosen, COMMANDS, accept=False)
    from_models = [choice.card.subject for choice in chosen if choice.card.kind == "derived"]
    report(
        {"proposals": from_models, "rejected": [choice.memory.id for choice in chosen]}, told, as_json=json
    )


@inbox.command()
def undo(json: Json = False) -> None:
    """Take back the last accept or reject."""
    from gitmem.upkeep.inbox import undoing

    with open_workspace() as ws:
        found = undoing.undo(ws)
    report({"memories": found}, "\n".join(["Undone. They now read:", *map(line, found)]), as_json=json)


def _named(ids: list[str] | None, every: bool, ws: "Workspace", *, outdated: bool) -> list[str]:
    from gitmem.upkeep.thinking import proposals

    from_models = [each.id for each in proposals.inbox(ws) if outdated or not each.outdated] if every else []
    if not (ids or from_models):
        raise InputError(
            "No proposal of a model waits." if every else "Name the proposals, or give --all.",
            hint="`git mem inbox` lists what waits, with the ids.",
        )
    return [*(ids or ()), *from_models]


@app.command()
def ui(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, show_default=False, help="Default: a free port.")
    ] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Open the dashboard, to browse memories and decide on stale ones."""
    import threading
    import webbrowser

    from gitmem.dashboard.open_projects import OpenProjects
    from gitmem.dashboard.server import Dashboard

    projects = OpenProjects(Path.cwd(), show_progress)
    dashboard = Dashboard(projects, port)
    print(dashboard.url, flush=True)
    warn("Press Ctrl+C to stop.")
    projects.read_ahead()
    if not no_open:
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[dashboard.single_use_url], daemon=True).start()
    dashboard.serve()
