"""Review in pull requests."""

from gitmem.mcp.server import Server
from gitmem.review import replies


def register(server: Server) -> None:
    @server.writes
    def sync() -> str:
        """Put this branch's memories up for review."""
        from gitmem import catching_up

        with server.workspace() as ws:
            return replies.synced(catching_up.sync(ws))
