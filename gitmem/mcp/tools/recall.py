"""Searching."""

from gitmem.core.render.memory import TOOLS
from gitmem.core.render.recall import recalled
from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.reads
    def recall(
        query: str, limit: int = 8, kind: str | None = None, tag: str | None = None, file: str | None = None
    ) -> str:
        """Search the project's memories by meaning. Use it before exploring or changing code."""
        from gitmem.core.indexing import fill_in_background

        found = server.memories.recall(
            query, limit=limit, kind=kind, tags=[tag] if tag else (), files=[file] if file else ()
        )
        if found.notice:
            with server.workspace() as ws:
                fill_in_background(ws)
        return recalled(found, TOOLS)
