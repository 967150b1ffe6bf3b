"""The section in AGENTS.md."""

from gitmem.features.review import api, replies
from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.writes
    def sync() -> str:
        """Update AGENTS.md with this branch's memories."""
        return replies.synced(api.sync(server.memories))
