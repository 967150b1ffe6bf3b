"""How memories stand to each other."""

from gitmem.mcp.server import Server
from gitmem.upkeep.graph import edges, replies
from gitmem.upkeep.graph import timeline as chains

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    @server.reads
    def timeline(id: str) -> str:
        """How a belief changed, along its chain of replacements."""
        with server.workspace() as ws:
            return replies.timeline(chains.timeline(ws, id))

    @server.reads
    def graph(id: str, depth: int = 1) -> str:
        """The memories within depth edges of this one."""
        with server.workspace() as ws:
            return replies.tree(edges.graph(ws, id, depth=depth))

    @server.writes
    def link(source: str, relation: str, target: str, undo: bool = False) -> str:
        """Add an edge between two memories. relation: relates-to, depends-on, supports, contradicts or
        derived-from. undo=true removes it."""
        with server.workspace() as ws:
            if undo:
                return f"Removed: {replies.edge(edges.unlink(ws, source, target, relation)[0])}"
            return f"Added: {replies.edge(edges.link(ws, source, relation, target))}"
