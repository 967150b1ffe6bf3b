"""Disagreements and duplicates."""

from typing import Annotated

from typer import Argument, Option

from gitmem.errors import InputError
from gitmem_cli.options import Archive, Json, Kind, Reason, Scope, Tags, new_app, open_memories
from gitmem_cli.terminal import report

GROUP = "Keep the store sharp"
app = new_app()


@app.command()
def conflicts(
    id: Annotated[str | None, Argument(metavar="ID", help="Only this memory's.")] = None, json: Json = False
) -> None:
    """List concurrent changes and likely contradictions."""
    from gitmem.features.conflicts import api
    from gitmem.render import upkeep as reply

    with open_memories() as memories:
        found = api.conflicts(memories, id)
    report(found, lambda: reply.conflicts(found, reply.COMMANDS), as_json=json)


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
    """Settle a conflict: keep one side, or both."""
    from gitmem.features.conflicts import api
    from gitmem.render import upkeep as reply

    with open_memories() as memories:
        found = api.resolve(memories, keep, other, both=both, reason=reason)
    report({"memories": found}, reply.resolved(found), as_json=json)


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
    from gitmem.features.topics import api as upkeep
    from gitmem.render import upkeep as reply

    if (kind or tags or scope or threshold is not None) if ids else text is not None:
        raise InputError(
            "--text goes with the ids to merge; the filters and --threshold go without ids.",
            hint="List the groups first, then name one group's ids.",
        )
    with open_memories() as memories:
        if ids:
            merged = upkeep.merge(memories, *ids, text=text)
            return report({"memories": merged}, reply.resolved(merged), as_json=json)
        groups = upkeep.near_duplicates(
            memories, kind=kind, tags=tags or (), scope=scope, threshold=threshold, archive=archive
        )
    return report({"groups": groups}, lambda: reply.groups(groups, reply.COMMANDS), as_json=json)
