"""Reading."""

from typing import Annotated

from typer import Option

from gitmem.core.render import memory
from gitmem.core.render.memory import COMMANDS
from gitmem.core.render.story import told
from gitmem_cli.options import (
    Agent,
    Author,
    Files,
    Full,
    Id,
    Ids,
    Json,
    Kind,
    Limit,
    Scope,
    Tags,
    new_app,
    open_for,
    open_memories,
)
from gitmem_cli.terminal import report

GROUP = "Every day"
app = new_app()


@app.command()
def show(ids: Ids, full: Full = False, json: Json = False) -> None:
    """Print whole memories."""
    with open_for(*ids) as memories:
        found = memories.show(*ids)
    report({"memories": found}, memory.shown(found, COMMANDS, full=full), as_json=json)


@app.command()
def explain(
    id: Id,
    prompt: Annotated[str | None, Option(metavar="TEXT", help="Say if this prompt would bring it.")] = None,
    file: Annotated[
        str | None, Option(metavar="PATH", help="The same for a read of PATH or PATH:START-END.")
    ] = None,
    error: Annotated[str | None, Option(metavar="TEXT", help="The same for a command's output.")] = None,
    json: Json = False,
) -> None:
    """Tell a memory's origin, changes and deliveries, or why it would not arrive."""
    with open_for(id) as memories:
        story = memories.explain(id, prompt=prompt, file=file, error=error)
    report(story, told(story, COMMANDS), as_json=json)


@app.command("list")
def list_(
    limit: Limit = None,
    kind: Kind = None,
    tags: Tags = None,
    files: Files = None,
    scope: Scope = None,
    author: Author = None,
    agent: Agent = None,
    all: Annotated[bool, Option("--all", help="Add replaced and forgotten memories.")] = False,
    json: Json = False,
) -> None:
    """List memories, newest first."""
    with open_memories() as memories:
        found = memories.list(
            limit=limit,
            kind=kind,
            tags=tags or (),
            files=files or (),
            scope=scope,
            author=author,
            agent=agent,
            all=all,
        )
    empty = 'No memories here. Save one: git mem remember "TEXT" -f PATH::Symbol'
    report({"memories": found}, lambda: "\n".join(map(memory.line, found)) or empty, as_json=json)
