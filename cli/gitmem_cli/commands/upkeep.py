"""Keeping the store sharp: conflicts, duplicates, the graph, labels and pruning."""

from typing import Annotated

from typer import Argument, Option

from gitmem.core.render.memory import COMMANDS, line
from gitmem.util.errors import InputError
from gitmem_cli.options import (
    Agent,
    Archive,
    Author,
    Globs,
    Id,
    Ids,
    Json,
    Kind,
    OnCode,
    OnCommand,
    Reason,
    Scope,
    Tags,
    Until,
    When,
    new_app,
    open_workspace,
)
from gitmem_cli.terminal import report

GROUP = "Upkeep"
app = new_app()
graph = new_app("Show and change the edges between memories. (To tie a memory to code, use `confirm -f`.)")
app.add_typer(graph, name="graph")

_RELATIONS = "relates-to, depends-on, supports, contradicts or derived-from."
Source = Annotated[str, Argument(metavar="FROM", help="A memory's id.")]
Target = Annotated[str, Argument(metavar="TO", help="Another memory's id.")]


@app.command("topics")
def topics_(
    page: Annotated[int, Option(metavar="N", help="The page to show.")] = 1,
    kind: Kind = None,
    scope: Scope = None,
    author: Author = None,
    agent: Agent = None,
    archive: Archive = False,
    json: Json = False,
) -> None:
    """Browse the tags, each with its newest memories."""
    from gitmem.core.lookup import Filter
    from gitmem.upkeep import topics

    collection = "archive" if archive else "memories"
    with open_workspace() as ws:
        found = topics.browse(
            ws, Filter(kind, scope=scope, author=author, tool=agent, collection=collection), page
        )
    report(found, topics.as_text(found, COMMANDS), as_json=json)


@app.command()
def label(
    ids: Ids,
    kind: Kind = None,
    tags: Tags = None,
    untag: Annotated[list[str] | None, Option(metavar="TAG", help="A tag to remove.")] = None,
    when: When = None,
    globs: Globs = None,
    on_command: OnCommand = None,
    on_code: OnCode = None,
    until: Until = None,
    json: Json = False,
) -> None:
    """Set the kind, tags, guards and other labels of many memories at once.

    Tags add up. Any other option replaces what was there, and "" clears it.
    """
    from gitmem.upkeep import topics

    with open_workspace() as ws:
        found = topics.label(
            ws,
            ids,
            kind=kind,
            tags=tags,
            untag=untag,
            when=when,
            globs=globs,
            on_command=on_command,
            on_code=on_code,
            until=until,
        )
        report({"memories": found}, topics.labelled(ws.repo, found), as_json=json)


@app.command()
def reinforce(ids: Ids, json: Json = False) -> None:
    """Mark memories as useful, so that they fade more slowly in this clone."""
    from gitmem.upkeep import pruning

    with open_workspace() as ws:
        found = pruning.reinforce(ws, ids)
    report({"memories": found}, "\n".join(f"Reinforced {line(memory)}" for memory in found), as_json=json)


@app.command()
def prune(
    apply: Annotated[bool, Option("--apply", help="Do it. `restore` undoes it.")] = False, json: Json = False
) -> None:
    """Propose long-stale and unused memories, and dead edges, to drop."""
    from gitmem.upkeep import pruning

    with open_workspace() as ws:
        found = pruning.prune(ws, apply=apply)
    report(found, lambda: pruning.as_text(found, COMMANDS), as_json=json)


@app.command()
def conflicts(
    id: Annotated[str | None, Argument(metavar="ID", help="Only this memory's.")] = None, json: Json = False
) -> None:
    """List concurrent changes and likely contradictions."""
    from gitmem.upkeep.conflicts import disagreements

    with open_workspace() as ws:
        found = disagreements.conflicts(ws, id)
    report(found, lambda: disagreements.as_text(found, COMMANDS), as_json=json)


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
    from gitmem.upkeep.conflicts import disagreements

    with open_workspace() as ws:
        found = disagreements.resolve(ws, keep, other, both=both, reason=reason)
    report({"memories": found}, disagreements.resolved(found), as_json=json)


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
    from gitmem.upkeep.conflicts import disagreements, duplicates

    if (kind or tags or scope or threshold is not None) if ids else text is not None:
        raise InputError(
            "--text goes with the ids to merge; the filters and --threshold go without ids.",
            hint="List the groups first, then name one group's ids.",
        )
    with open_workspace() as ws:
        if ids:
            merged = duplicates.merge(ws, ids, text)
            return report({"memories": merged}, disagreements.resolved(merged), as_json=json)
        among = Filter(kind, tags or (), scope=scope, collection="archive" if archive else "memories")
        groups = duplicates.groups(ws, among, threshold)
    return report({"groups": groups}, lambda: duplicates.as_text(groups, COMMANDS), as_json=json)


@app.command("timeline")
def timeline_(id: Id, json: Json = False) -> None:
    """Tell how a belief changed, along its chain of replacements."""
    from gitmem.upkeep.timeline import as_text, timeline

    with open_workspace() as ws:
        found = timeline(ws, id)
    report(found, as_text(found), as_json=json)


@graph.command()
def show(
    id: Annotated[
        str | None, Argument(metavar="ID", help="Where to start; by default, show every edge.")
    ] = None,
    depth: Annotated[int, Option(metavar="N", help="Follow up to N edges from ID.")] = 2,
    mermaid: Annotated[bool, Option("--mermaid", help="Print a Mermaid flowchart.")] = False,
    json: Json = False,
) -> None:
    """Draw the memories around one, as a tree."""
    from gitmem.upkeep import edges

    with open_workspace() as ws:
        found = edges.graph(ws, id, depth=depth)
    report(found, lambda: (edges.mermaid if mermaid else edges.tree)(found), as_json=json)


@graph.command()
def link(
    source: Source,
    relation: Annotated[str, Argument(metavar="RELATION", help=_RELATIONS)],
    target: Target,
    reason: Reason = None,
    json: Json = False,
) -> None:
    """Add an edge from one memory to another."""
    from gitmem.upkeep import edges

    with open_workspace() as ws:
        edge = edges.link(ws, source, relation, target, reason=reason)
    report({"edges": [edge]}, f"Added: {edge}", as_json=json)


@graph.command()
def unlink(
    source: Source,
    target: Target,
    relation: Annotated[
        str | None, Option("--relation", metavar="RELATION", help=f"Only {_RELATIONS}")
    ] = None,
    json: Json = False,
) -> None:
    """Remove the edges between two memories, whichever way they point."""
    from gitmem.upkeep import edges

    with open_workspace() as ws:
        removed = edges.unlink(ws, source, target, relation)
    report({"edges": removed}, "\n".join(f"Removed: {edge}" for edge in removed), as_json=json)
