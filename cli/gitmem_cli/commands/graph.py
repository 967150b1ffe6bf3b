"""How memories stand to each other."""

from typing import Annotated

from typer import Argument, Option

from gitmem.upkeep.graph import replies
from gitmem_cli.options import Id, Json, Reason, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Keep the store sharp"
app = new_app()
graph = new_app("Show and change the edges between memories. (To tie a memory to code, use `confirm -f`.)")
app.add_typer(graph, name="graph")

_RELATIONS = "relates-to, depends-on, supports, contradicts or derived-from."
Source = Annotated[str, Argument(metavar="FROM", help="A memory's id.")]
Target = Annotated[str, Argument(metavar="TO", help="Another memory's id.")]


@app.command("timeline")
def timeline_(id: Id, json: Json = False) -> None:
    """Tell how a belief changed, along its chain of replacements."""
    from gitmem.upkeep.graph.timeline import timeline

    with open_workspace() as ws:
        found = timeline(ws, id)
    report(found, replies.timeline(found), as_json=json)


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
    from gitmem.upkeep.graph import edges

    with open_workspace() as ws:
        found = edges.graph(ws, id, depth=depth)
    report(found, lambda: (replies.mermaid if mermaid else replies.tree)(found), as_json=json)


@graph.command()
def link(
    source: Source,
    relation: Annotated[str, Argument(metavar="RELATION", help=_RELATIONS)],
    target: Target,
    reason: Reason = None,
    json: Json = False,
) -> None:
    """Add an edge from one memory to another."""
    from gitmem.upkeep.graph import edges

    with open_workspace() as ws:
        edge = edges.link(ws, source, relation, target, reason=reason)
    report({"edges": [edge]}, f"Added: {replies.edge(edge)}", as_json=json)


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
    from gitmem.upkeep.graph import edges

    with open_workspace() as ws:
        removed = edges.unlink(ws, source, target, relation)
    report({"edges": removed}, "\n".join(f"Removed: {replies.edge(edge)}" for edge in removed), as_json=json)
