"""Settling the memories whose code has changed."""

from typing import Any

from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.writes
    def settle(answers: list[dict[str, Any]] | None = None, when: bool = False) -> str:
        """Get memories whose code changed, each with that code; call again with your answers.
        when: get those that lack a when line instead."""
        from gitmem.upkeep.settling.asked import exchange

        with server.workspace() as ws:
            return exchange(ws, answers or (), when=when)
