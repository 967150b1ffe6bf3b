"""The calling agent as the model that learns from the past."""

from typing import Any

from gitmem.core.render.memory import TOOLS
from gitmem.mcp.server import Server
from gitmem.util.text import MOST_LISTED


def register(server: Server) -> None:
    if server.read_only:
        return

    @server.writes
    def learn(answers: list[dict[str, Any]] | None = None) -> str:
        """If the user asks: get past sessions and fixes to draw lessons from."""
        from gitmem.upkeep.learning import learning, replies

        with server.workspace() as ws:
            learned = learning.take_answers(
                ws, [(f"Answer {n}", each) for n, each in enumerate(answers or (), 1)]
            )
            skipped: list[str] = []
            following = replies.first_batch(ws, learning.new_cases(ws, (), skipped), TOOLS)
        said = [*learned.refused, replies.summary(learned)] if answers else skipped[:MOST_LISTED]
        return "\n".join([*said, "Only the user decides on lessons.", following])

    @server.prompt(name="learn")
    def learn_prompt() -> str:
        """Draw lessons from past sessions, reverts and fixes."""
        return (
            "Call gitmem's learn tool and answer its cases, until none is left or you have made ten calls. "
            "Then run `git mem inbox`, show me the lessons, and accept only those that I choose."
        )
