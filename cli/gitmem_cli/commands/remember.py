"""Saving."""

from typing import Annotated

from typer import Argument, Option

from gitmem.errors import InputError
from gitmem.render import memory as replies
from gitmem.text import counted
from gitmem_cli.options import AllowSecret, Everywhere, Json, Kind, Links, Scope, Tags, new_app, open_memories
from gitmem_cli.terminal import report, warn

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
    when: Annotated[
        str | None, Option("--when", metavar="TEXT", help="The tasks or symptoms that should bring it up.")
    ] = None,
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
    """Save a fact, tied to the code it rests on."""
    from gitmem.memories import current

    if batch is None:
        from gitmem.features.thinking.distilling import distilled_on_save

        if relate:
            raise InputError("--relate goes with --batch.", hint="For one edge, use `git mem graph link`.")
        with open_memories() as memories:
            saved = memories.remember(
                text or "",
                files=files or (),
                kind=kind,
                tags=tags or (),
                replaces=replaces,
                key=key,
                when=when,
                scope=scope,
                everywhere=everywhere,
                allow_secret=allow_secret,
            )
            report(saved, replies.saved(saved, replies.COMMANDS), as_json=json)
            with current(memories) as ws:
                distilled = "" if saved.known else distilled_on_save(ws, saved.memory)
            if distilled:
                warn(distilled)
        return None
    if text is not None or replaces or key or everywhere:
        raise InputError(
            "--batch takes no TEXT, --replaces, --key or --everywhere.", hint="Put those in the lines."
        )
    from gitmem.core.input_files import read_batch
    from gitmem.features.graph.edges import link_related

    drafts = [
        draft._replace(
            files=draft.files or files or (),
            kind=draft.kind or kind,
            when=draft.when or when,
            tags=[*draft.tags, *(tags or ())],
        )
        for draft in read_batch(batch)
    ]
    with open_memories() as memories:
        found = memories.remember_batch(drafts, scope=scope, allow_secret=allow_secret)
        with current(memories) as ws:
            edges = link_related(ws, [memory.id for memory in found]) if relate else []
    said = (
        f"Saved {counted(len({memory.id for memory in found}))}"
        + f", with {counted(len(edges), 'edge')}" * relate
    )
    return report({"memories": found, "edges": edges}, said, as_json=json)
