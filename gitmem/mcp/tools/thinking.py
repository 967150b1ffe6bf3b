"""The calling agent as the model: `think` hands it a question, and `propose` takes its answer."""

from typing import Literal

from gitmem.core.render.memory import TOOLS
from gitmem.mcp.server import Server
from gitmem.upkeep.thinking import proposals, replies, subjects

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    if server.read_only:
        return

    @server.reads
    def think(
        task: Literal["distill", "collide", "judge", "dream"], ids: list[str] | None = None, limit: int = 3
    ) -> str:
        """Get material and a question, to answer with propose. distill: one id's fact, pattern and principle.
        collide: what follows from two ids. judge: whether two ids contradict. dream: collide up to limit
        related pairs, which are picked for you."""
        with server.workspace() as ws:
            if task == "dream":
                return replies.for_agent(subjects.dreams(ws, limit))
            return replies.for_agent([subjects.question(ws, task, ids or ())])

    @server.writes
    def propose(
        task: Literal["distill", "collide", "judge"],
        ids: list[str],
        answer: dict[str, str | None],
        model: str,
    ) -> str:
        """File your answer to a question from think. model: your own model's name."""
        with server.workspace() as ws:
            return replies.proposals(proposals.propose(ws, task, ids, answer, model), replies.DECIDE[TOOLS])

    @server.prompt()
    def dream() -> str:
        """Look for what follows from related memories."""
        return 'Call gitmem\'s think(task="dream"), answer each question with propose, and show me the proposals.'

    @server.prompt()
    def distill(id: str) -> str:
        """Draw the fact, the pattern and the principle from a memory."""
        return f'Call gitmem\'s think(task="distill", ids=[{id!r}]), answer with propose, and show me the proposals.'
