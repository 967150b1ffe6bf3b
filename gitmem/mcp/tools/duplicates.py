"""Listing and merging near-duplicates."""

from gitmem.core.lookup import Filter
from gitmem.core.render.memory import TOOLS
from gitmem.mcp.server import Server
from gitmem.upkeep.conflicts import duplicates, replies
from gitmem.util.text import MOST_LISTED

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    @server.reads
    def consolidate(
        kind: str | None = None, tag: str | None = None, threshold: float | None = None, archive: bool = False
    ) -> str:
        """List groups of near-duplicates. threshold: the least similarity, by default 0.85."""
        with server.workspace() as ws:
            among = Filter(kind, [tag] if tag else (), collection="archive" if archive else "memories")
            return replies.groups(duplicates.groups(ws, among, threshold), TOOLS, MOST_LISTED)

    @server.writes
    def merge(ids: list[str], text: str | None = None) -> str:
        """Merge near-duplicates into the first of them. text: a new wording for it."""
        with server.workspace() as ws:
            return replies.resolved(duplicates.merge(ws, ids, text=text))
