"""Agent sessions."""

from typing import Literal

from gitmem.collections import journal
from gitmem.mcp.server import Server
from gitmem.util.errors import InputError

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    @server.writes
    def session(action: Literal["start", "end", "prompt"], text: str | None = None) -> str:
        """Start a session with its goal as text, end it, or save a prompt's text. All stay private."""
        with server.workspace() as ws:
            if action == "end":
                return f"Ended [{journal.end(ws).short_id}]"
            if text is None:
                raise InputError("There is no text.", hint="Give the session's goal, or the prompt.")
            if action == "start":
                return f"Started [{journal.start(ws, text).short_id}]"
            return f"Saved [{journal.save_prompt(ws, text).short_id}]"

    @server.writes
    def summary(
        goal: str | None = None, findings: list[str] | None = None, next_steps: list[str] | None = None
    ) -> str:
        """Save where the work stands, privately. The next session on this branch starts with it."""
        with server.workspace() as ws:
            saved = journal.summarise(ws, goal=goal, findings=findings or (), next_steps=next_steps or ())
            return f"Saved [{saved.short_id}]"

    @server.reads
    def session_list(limit: int = 5) -> str:
        """The newest sessions, each with its last summary and its prompts."""
        with server.workspace() as ws:
            return journal.as_text(journal.newest(ws, limit))
