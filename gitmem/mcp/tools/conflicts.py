"""Listing and resolving conflicts."""

from gitmem.core.render.memory import TOOLS
from gitmem.mcp.server import Server
from gitmem.upkeep.conflicts import disagreements, replies
from gitmem.util.text import MOST_LISTED


def register(server: Server) -> None:
    @server.reads
    def conflicts(id: str | None = None) -> str:
        """List concurrent changes and likely contradictions."""
        with server.workspace() as ws:
            return replies.conflicts(disagreements.conflicts(ws, id), TOOLS, MOST_LISTED)

    @server.writes
    def resolve(keep: str, other: str | None = None, both: bool = False) -> str:
        """Resolve what conflicts listed."""
        with server.workspace() as ws:
            return replies.resolved(disagreements.resolve(ws, keep, other, both=both))
