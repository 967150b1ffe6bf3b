"""The section in AGENTS.md."""

from gitmem.features.review import replies
from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.writes
    def sync() -> str:
        """Update AGENTS.md with this branch's memories."""
        from gitmem.features.review import syncing

        with server.workspace() as ws:
            return replies.synced(syncing.sync(ws))
