"""The journal of sessions."""

from typing import Annotated

from typer import Argument, Option

from gitmem_cli.options import Json, Limit, Scope, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Upkeep"
app = new_app()
session = new_app("Keep track of agent sessions, their summaries and prompts. All are private by default.")
app.add_typer(session, name="session")


@session.command()
def start(
    goal: Annotated[str, Argument(metavar="GOAL", help="What the session is for.")],
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Start a session on this branch."""
    from gitmem.collections import journal

    with open_workspace() as ws:
        started = journal.start(ws, goal, scope=scope)
    report(started, f"Started [{started.short_id}]", as_json=json)


@session.command()
def summary(
    goal: Annotated[str | None, Option(metavar="TEXT", help="By default, the open session's.")] = None,
    findings: Annotated[
        list[str] | None, Option("--finding", metavar="TEXT", help="Repeat it for several.")
    ] = None,
    next_steps: Annotated[
        list[str] | None, Option("--next", metavar="TEXT", help="A next step; repeat it.")
    ] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Save where the work stands, for the next briefing on this branch."""
    from gitmem.collections import journal

    with open_workspace() as ws:
        saved = journal.summarise(
            ws, goal=goal, findings=findings or (), next_steps=next_steps or (), scope=scope
        )
    report(saved, f"Saved [{saved.short_id}] in the {saved.scope} scope", as_json=json)


@session.command()
def prompt(
    text: Annotated[str, Argument(metavar="TEXT", help="The prompt.")],
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Save a prompt that is worth keeping."""
    from gitmem.collections import journal

    with open_workspace() as ws:
        saved = journal.save_prompt(ws, text, scope=scope)
    report(saved, f"Saved [{saved.short_id}] in the {saved.scope} scope", as_json=json)


@session.command()
def end(
    id: Annotated[str | None, Argument(metavar="ID", help="By default, the open one on this branch.")] = None,
    json: Json = False,
) -> None:
    """End a session."""
    from gitmem.collections import journal

    with open_workspace() as ws:
        ended = journal.end(ws, id)
    report(ended, f"Ended [{ended.short_id}]", as_json=json)


@session.command("list")
def list_(limit: Limit = 10, json: Json = False) -> None:
    """List the newest sessions, each with its last summary and its prompts."""
    from gitmem.collections import journal

    with open_workspace() as ws:
        found = journal.newest(ws, limit)
    report(found, journal.as_text(found), as_json=json)
