"""Review in pull requests."""

from gitmem.features.review import replies
from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.writes
    def sync() -> str:
        """Put this branch's memories up for review."""
        from gitmem.features.review import syncing

        with server.workspace() as ws:
            return replies.synced(syncing.sync(ws))
