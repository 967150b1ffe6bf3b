"""Figures and backups."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from gitmem.util.text import counted
from gitmem_cli.options import Json, Limit, Scope, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Upkeep"
app = new_app()
backup = new_app("Save every scope as git bundles, or merge such a backup in.")
app.add_typer(backup, name="backup")


@app.command()
def stats(limit: Limit = 5, json: Json = False) -> None:
    """Count the memories, their freshness, their use, their deliveries and their size."""
    from gitmem.upkeep.stats import as_text, stats

    with open_workspace() as ws:
        found = stats(ws, limit or 5)
    report(found, as_text(found), as_json=json)


@app.command("eval")
def eval_(
    file: Annotated[
        str | None,
        Argument(
            metavar="FILE",
            help='JSON Lines of {"query": TEXT, "answers": [ID]}; - is stdin. By default, the logged queries.',
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Measure how well recall answers questions on this store."""
    from gitmem.upkeep import evaluation

    with open_workspace() as ws:
        found = evaluation.evaluate(ws, evaluation.logged(ws) if file is None else evaluation.read(ws, file))
    report(found, evaluation.as_text(found), as_json=json)


@backup.command()
def create(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="A new or empty folder.")],
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Write one bundle for each scope, with its whole history."""
    from gitmem.sharing import backups

    with open_workspace() as ws:
        done = backups.create(ws, folder, scope=scope)
    rows = (f"Wrote {bundle.path} ({counted(bundle.events, 'event')})" for bundle in done)
    report({"bundles": done}, "\n".join(rows), as_json=json)


@backup.command()
def restore(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="What `backup create` wrote.")],
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Merge a backup into the stores. Newer work stays."""
    from gitmem.sharing import backups

    with open_workspace() as ws:
        done = backups.restore(ws, folder, scope=scope)
    rows = (f"Restored {bundle.scope}: {counted(bundle.events, 'new event')}" for bundle in done)
    report({"bundles": done}, "\n".join(rows), as_json=json)
