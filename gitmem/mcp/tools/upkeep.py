"""The store's figures, and pruning."""

from gitmem.core.render.memory import TOOLS
from gitmem.mcp.server import Server
from gitmem.upkeep import pruning
from gitmem.upkeep.stats import counts
from gitmem.upkeep.stats.replies import stats as figures
from gitmem.util.text import MOST_LISTED

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    @server.reads
    def stats() -> str:
        """Counts, freshness, use and size of the store."""
        with server.workspace() as ws:
            return figures(counts.stats(ws))

    @server.writes
    def reinforce(ids: list[str]) -> str:
        """Mark memories that helped, so that they fade more slowly."""
        with server.workspace() as ws:
            return "Reinforced " + " ".join(f"[{m.short_id}]" for m in pruning.reinforce(ws, ids))

    @server.writes
    def prune(apply: bool = False) -> str:
        """Propose long-stale and unused memories, and dead edges, to drop. apply=true does it, reversibly."""
        with server.workspace() as ws:
            return pruning.as_text(pruning.prune(ws, apply=apply), TOOLS, MOST_LISTED)
