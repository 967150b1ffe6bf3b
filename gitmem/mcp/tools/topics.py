"""Browsing and labelling."""

from gitmem.core.lookup import Filter
from gitmem.core.render.memory import TOOLS
from gitmem.mcp.server import Server
from gitmem.upkeep import topics as tagging

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    @server.reads
    def topics(
        page: int = 1, author: str | None = None, agent: str | None = None, archive: bool = False
    ) -> str:
        """Browse the tags, each with its newest memories."""
        with server.workspace() as ws:
            found = tagging.browse(
                ws, Filter(author=author, tool=agent, collection="archive" if archive else "memories"), page
            )
            return tagging.as_text(found, TOOLS)

    @server.writes
    def label(
        ids: list[str],
        kind: str | None = None,
        tags: list[str] | None = None,
        untag: list[str] | None = None,
        when: str | None = None,
        globs: list[str] | None = None,
        on_command: list[str] | None = None,
        on_code: list[str] | None = None,
        until: str | None = None,
    ) -> str:
        """Set labels, as in remember, on many memories. Tags add up. An empty value, given alone, clears a label."""
        with server.workspace() as ws:
            found = tagging.label(
                ws,
                ids,
                kind=kind,
                tags=tags,
                untag=untag,
                when=when,
                globs=globs,
                on_command=on_command,
                on_code=on_code,
                until=until,
            )
            return tagging.labelled(ws.repo, found)
