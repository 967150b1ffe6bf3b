"""The MCP server, the hooks' entry point and the cache."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gitmem.util.text import counted
from gitmem_cli.options import Json, new_app, open_memories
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
