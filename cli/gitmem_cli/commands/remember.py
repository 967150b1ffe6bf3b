"""Saving."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gitmem.core.render import memory as replies
from gitmem.util.errors import InputError
from gitmem.util.text import counted
from gitmem_cli.options import (
    AllowSecret,
    Everywhere,
    Globs,
    Json,
    Kind,
    Links,
    OnCode,
    OnCommand,
    Scope,
    Tags,
    Until,
    When,
    new_app,
    open_memories,
    open_workspace,
)
from gitmem_cli.terminal import report, warn

if TYPE_CHECKING:
    from gitmem import Draft, Memories, Memory
    from gitmem.core.workspace import Workspace

GROUP = "Every day"
app = new_app()


@app.command()
def remember(
    text: Annotated[
        str | None, Argument(metavar="TEXT", help="One fact. Its first line is its title.")
    ] = None,
    files: Links = None,
    kind: Kind = None,
    tags: Tags = None,
    when: When = None,
    globs: Globs = None,
    on_command: OnCommand = None,
    on_code: OnCode = None,
    until: Until = None,
    replaces: Annotated[str | None, Option(metavar="ID", help="The memory that this one replaces.")] = None,
    key: Annotated[
        str | None, Option("--key", metavar="KEY", help="Replace the memory that has this key.")
    ] = None,
    scope: Scope = None,
    batch: Annotated[
        str | None, Option(metavar="FILE", help="Save each line of JSON Lines; - is stdin.")
    ] = None,
    relate: Annotated[bool, Option("--relate", help="With --batch: add edges between related ones.")] = False,
    everywhere: Everywhere = False,
    allow_secret: AllowSecret = False,
    json: Json = False,
) -> None:
    """Save a fact or a rule, tied to the code it rests on.

    If a change of code would make it false, it is a fact. If a change would break it, give --kind rule.
    """
    given: dict[str, Any] = {"files": files, "kind": kind, "tags": tags, "when": when, "globs": globs}
    given |= {"on_command": on_command, "on_code": on_code, "until": until}
    if batch is not None:
        if text is not None or replaces or key or everywhere:
            raise InputError(
                "--batch takes no TEXT, --replaces, --key or --everywhere.", hint="Put those in the lines."
            )
        drafts = _read_batch(batch, given)
        with open_workspace(allow_secret=allow_secret) as ws:
            return _save_batch(ws, drafts, scope, relate=relate, as_json=json)
    if relate:
        raise InputError("--relate goes with --batch.", hint="For one edge, use `git mem graph link`.")
    with open_memories() as memories:
        saved = memories.remember(
            text or "",
            **given,
            replaces=replaces,
            key=key,
            scope=scope,
            everywhere=everywhere,
            allow_secret=allow_secret,
        )
        report(saved, replies.saved(saved, replies.COMMANDS), as_json=json)
        return None if saved.known else _distil(memories, saved.memory)


def _distil(memories: "Memories", new: "Memory") -> None:
    from gitmem.memories import current
    from gitmem.upkeep.thinking.distilling import distilled_on_save

    with current(memories) as ws:
        distilled = distilled_on_save(ws, new)
    if distilled:
        warn(distilled)


def _read_batch(name: str, flags: dict[str, Any]) -> "list[Draft]":
    """The flags fill in what a line leaves out. Tags add up."""
    from gitmem.core.batch import parse_batch
    from gitmem.core.input_files import read_input

    drafts = []
    for draft in parse_batch(read_input(name)):
        filled = {name: value for name, value in flags.items() if value and not getattr(draft, name)}
        filled["tags"] = [*draft.tags, *(flags["tags"] or ())]
        drafts.append(draft._replace(**filled))
    return drafts


def _save_batch(
    ws: "Workspace", drafts: "list[Draft]", scope: str | None, *, relate: bool, as_json: bool
) -> None:
    from gitmem.core.indexing import current_index
    from gitmem.core.saving import save
    from gitmem.upkeep.edges import link_related

    outcomes = save(ws, drafts, scope)
    current_index(ws).fill()
    found = [outcome.view.memory for outcome in outcomes]
    said, edges = f"Saved {counted(len({memory.id for memory in found}))}", []
    if relate:
        edges = link_related(ws, [memory.id for memory in found])
        said += f", with {counted(len(edges), 'edge')}"
    report({"memories": found, "edges": edges}, said, as_json=as_json)
    for outcome in outcomes:
        for row in replies.lost_links(outcome.view.memory, outcome.lost_links):
            warn(row)
