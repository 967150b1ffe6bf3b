"""Review in pull requests."""

from typing import Annotated

import typer
from typer import Argument, Option

from gitmem.core.render import memory as replies
from gitmem.util.errors import InputError
from gitmem_cli.options import Ids, Json, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Share"
app = new_app()


@app.command()
def sync(
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Also mark these as they are now, whoever changed them."),
    ] = None,
    all: Annotated[bool, Option("--all", help="Also mark everyone's memories that have no file.")] = False,
    folder: Annotated[bool, Option("--folder", help="Also bring back the pointer in AGENTS.md.")] = False,
    check: Annotated[bool, Option("--check", help="Change nothing; exit 1 if it is out of date.")] = False,
    json: Json = False,
) -> None:
    """Write this branch's marked memories to .gitmem/. The first run starts review."""
    from gitmem import catching_up
    from gitmem.review import replies as review_reply

    with open_workspace() as ws:
        result = catching_up.sync(ws, ids or (), all=all, check=check, folder=folder)
    report(result, lambda: review_reply.synced(result, check=check), as_json=json)
    raise typer.Exit(1 if check and result.files else 0)


@app.command()
def review(
    base: Annotated[
        str | None, Argument(metavar="[BASE]", help="What to compare with; by default, the default branch.")
    ] = None,
    format: Annotated[
        str, Option("--format", metavar="FORMAT", help="text, markdown, json, or github for annotations.")
    ] = "text",
    branch: Annotated[
        str | None, Option("--head", metavar="BRANCH", help="The branch's name, when HEAD is detached.")
    ] = None,
    reject: Annotated[
        str | None,
        Option(
            "--reject", metavar="ID", help="Instead, turn down this memory, or the changes proposed to it."
        ),
    ] = None,
    json: Json = False,
) -> None:
    """Report what this branch does to memories, and which rules it touches."""
    from gitmem.review import replies as review_reply
    from gitmem.review import report as reporting

    if reject:
        _reject(reject, json)
        return
    formats = {
        "text": review_reply.as_text,
        "markdown": review_reply.as_markdown,
        "github": review_reply.as_annotations,
    }
    format = format.lower()
    if format not in (*formats, "json"):
        raise InputError(f"There is no format {format!r}.", hint="Use text, markdown, json or github.")
    with open_workspace() as ws:
        result = reporting.review(ws, base, branch)
    report(result, lambda: formats[format](result), as_json=json or format == "json")


@app.command()
def pin(ids: Ids, json: Json = False) -> None:
    """Keep a memory in AGENTS.md and in every briefing."""
    _pin(ids, "Pinned", json)


@app.command()
def unpin(ids: Ids, json: Json = False) -> None:
    """Undo pin."""
    _pin(ids, "Unpinned", json)


def _reject(id: str, json: bool) -> None:
    from gitmem.review import decisions

    with open_workspace() as ws:
        memory = decisions.reject(ws, id)
    report({"memories": [memory]}, f"Turned down what was proposed: {replies.line(memory)}", as_json=json)


def _pin(ids: list[str], verb: str, json: bool) -> None:
    from gitmem.review import decisions

    with open_workspace() as ws:
        changed = decisions.pin(ws, ids, verb == "Pinned")
    report(
        {"memories": changed}, "\n".join(f"{verb} {replies.line(memory)}" for memory in changed), as_json=json
    )
