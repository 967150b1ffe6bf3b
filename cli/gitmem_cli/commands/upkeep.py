"""Browsing, labelling and pruning."""

from typing import Annotated

from typer import Option

from gitmem.core.render.memory import COMMANDS, line
from gitmem_cli.options import (
    Agent,
    Archive,
    Author,
    Globs,
    Ids,
    Json,
    Kind,
    OnCode,
    OnCommand,
    Scope,
    Tags,
    Until,
    When,
    new_app,
    open_workspace,
)
from gitmem_cli.terminal import report

GROUP = "Keep the store sharp"
app = new_app()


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
