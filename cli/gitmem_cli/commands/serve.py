"""What clients run: the MCP server, the hooks and the briefing. Also the cache."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from gitmem.util.text import counted
from gitmem_cli.options import Json, new_app, open_memories, open_workspace
from gitmem_cli.terminal import report

GROUP = "Install"
app = new_app()


@app.command()
def mcp(
    repo: Annotated[
        Path | None, Option(metavar="PATH", help="The repository; by default, the current one.")
    ] = None,
    tools: Annotated[
        list[str] | None, Option(metavar="SET", help="Add a tool set: upkeep, archive or lab.")
    ] = None,
    read_only: Annotated[
        bool, Option("--read-only", help="Offer no writing tools, and record no use.")
    ] = False,
) -> None:
    """Serve the memories to an MCP client, over stdio."""
    from gitmem.mcp.server import build

    sets = [name.strip().lower() for listed in tools or () for name in listed.split(",")]
    build(repo, sets, read_only=read_only).serve()


@app.command()
def reindex(json: Json = False) -> None:
    """Rebuild the cache from the refs."""
    with open_memories() as memories:
        count = memories.reindex()
    report({"indexed": count}, f"Indexed {counted(count)}", as_json=json)


@app.command()
def context(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[PATH]...", help="Files or folders, in place of this branch's changes."),
    ] = None,
    json: Json = False,
) -> None:
    """Print the briefing that an agent gets when it starts."""
    from gitmem.delivery.composing import context

    with open_workspace() as ws:
        briefing = context(ws, paths or ())
    report(briefing, briefing.text or "There are no memories to tell of yet.", as_json=json)


@app.command()
def hook(args: Annotated[list[str] | None, Argument(metavar="[git HOOK ARGS...]")] = None) -> None:
    """Answer an agent's hook: its event on stdin, the reply on stdout.

    Clients run this; `git mem connect` sets them up. Git hooks run `git mem hook git HOOK ARGS...`.
    """
    from gitmem_hooks.entry import main

    raise Exit(main(args or []))
