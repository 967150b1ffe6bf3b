"""The briefing, for clients that have no hooks."""

from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.reads
    def context(paths: list[str] | None = None) -> str:
        """Get briefed before you start, or on paths."""
        from gitmem.delivery.composing import context

        with server.workspace() as ws:
            return context(ws, paths or ()).text or "There are no memories to tell of yet."
