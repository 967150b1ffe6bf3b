"""Browsing, labelling and pruning."""

from typing import Annotated

from typer import Option

from gitmem.render.memory import line
from gitmem_cli.options import Agent, Archive, Author, Ids, Json, Kind, Scope, Tags, new_app, open_memories
from gitmem_cli.terminal import report

GROUP = "Keep the store sharp"
app = new_app()


@app.command()
def topics(
    page: Annotated[int, Option(metavar="N", help="The page to show.")] = 1,
    kind: Kind = None,
    scope: Scope = None,
    author: Author = None,
    agent: Agent = None,
    archive: Archive = False,
    json: Json = False,
) -> None:
    """Browse the tags, each with its newest memories."""
    from gitmem.features.topics import api
    from gitmem.render import upkeep as reply

    with open_memories() as memories:
        found = api.topics(
            memories, page=page, kind=kind, scope=scope, author=author, agent=agent, archive=archive
        )
    report(found, reply.topics(found, reply.COMMANDS), as_json=json)


@app.command()
def label(
    ids: Ids,
    kind: Kind = None,
    tags: Tags = None,
    untag: Annotated[list[str] | None, Option(metavar="TAG", help="A tag to remove.")] = None,
    json: Json = False,
) -> None:
    """Set the kind, and add or remove tags, on many memories at once."""
    from gitmem.features.topics import api
    from gitmem.render import upkeep as reply

    with open_memories() as memories:
        found = api.label(memories, *ids, kind=kind, tags=tags or (), untag=untag or ())
    report({"memories": found}, reply.labelled(found), as_json=json)


@app.command()
def reinforce(ids: Ids, json: Json = False) -> None:
    """Mark memories as useful, so that they fade more slowly in this clone."""
    from gitmem.features.topics import api

    with open_memories() as memories:
        found = api.reinforce(memories, *ids)
    report({"memories": found}, "\n".join(f"Reinforced {line(memory)}" for memory in found), as_json=json)


@app.command()
def prune(
    apply: Annotated[bool, Option("--apply", help="Do it. `restore` undoes it.")] = False, json: Json = False
) -> None:
    """Propose long-stale and unused memories, and dead edges, to drop."""
    from gitmem.features.topics import api
    from gitmem.render import upkeep as reply

    with open_memories() as memories:
        found = api.prune(memories, apply=apply)
    report(found, lambda: reply.pruning(found, reply.COMMANDS), as_json=json)
