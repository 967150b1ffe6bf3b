"""Disagreements and duplicates."""

from typing import Annotated

from typer import Argument, Option

from gitmem.core.render.memory import COMMANDS
from gitmem.util.errors import InputError
from gitmem_cli.options import Archive, Json, Kind, Reason, Scope, Tags, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Keep the store sharp"
app = new_app()


@app.command()
def conflicts(
    id: Annotated[str | None, Argument(metavar="ID", help="Only this memory's.")] = None, json: Json = False
) -> None:
    """List concurrent changes and likely contradictions."""
    from gitmem.upkeep.conflicts import disagreements, replies

    with open_workspace() as ws:
        found = disagreements.conflicts(ws, id)
    report(found, lambda: replies.conflicts(found, COMMANDS), as_json=json)


@app.command()
def resolve(
    keep: Annotated[
        str, Argument(metavar="KEEP", help="The side of a concurrent change, or the memory, to keep.")
    ],
    other: Annotated[str | None, Argument(metavar="OTHER", help="The memory that contradicts KEEP.")] = None,
    both: Annotated[bool, Option("--both", help="Keep both, and never list the pair again.")] = False,
    reason: Reason = None,
    json: Json = False,
) -> None:
    """Resolve a conflict: keep one side, or both."""
    from gitmem.upkeep.conflicts import disagreements, replies

    with open_workspace() as ws:
        found = disagreements.resolve(ws, keep, other, both=both, reason=reason)
    report({"memories": found}, replies.resolved(found), as_json=json)


@app.command()
def consolidate(
    ids: Annotated[list[str] | None, Argument(metavar="ID", help="Merge these into the first.")] = None,
    text: Annotated[str | None, Option("--text", metavar="TEXT", help="The merged memory's wording.")] = None,
    kind: Kind = None,
    tags: Tags = None,
    scope: Scope = None,
    threshold: Annotated[
        float | None, Option(metavar="X", help="The least similarity in a group; by default 0.85.")
    ] = None,
    archive: Archive = False,
    json: Json = False,
) -> None:
    """List groups of near-duplicates, or merge the memories named."""
    from gitmem.core.lookup import Filter
    from gitmem.upkeep.conflicts import duplicates, replies

    if (kind or tags or scope or threshold is not None) if ids else text is not None:
        raise InputError(
            "--text goes with the ids to merge; the filters and --threshold go without ids.",
            hint="List the groups first, then name one group's ids.",
        )
    with open_workspace() as ws:
        if ids:
            merged = duplicates.merge(ws, ids, text)
            return report({"memories": merged}, replies.resolved(merged), as_json=json)
        among = Filter(kind, tags or (), scope=scope, collection="archive" if archive else "memories")
        groups = duplicates.groups(ws, among, threshold)
    return report({"groups": groups}, lambda: replies.groups(groups, COMMANDS), as_json=json)
