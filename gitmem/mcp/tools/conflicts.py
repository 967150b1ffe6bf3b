"""Listing and settling conflicts."""

from gitmem.features.conflicts import api
from gitmem.mcp.server import Server
from gitmem.render import upkeep as reply
from gitmem.text import MOST_LISTED


def register(server: Server) -> None:
    @server.reads
    def conflicts(id: str | None = None) -> str:
        """List concurrent changes and likely contradictions."""
        return reply.conflicts(api.conflicts(server.memories, id), reply.TOOLS, MOST_LISTED)

    @server.writes
    def resolve(keep: str, other: str | None = None, both: bool = False) -> str:
        """Settle what conflicts listed."""
        return reply.resolved(api.resolve(server.memories, keep, other, both=both))
