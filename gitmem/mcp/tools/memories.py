"""Saving, reading and changing memories."""

from gitmem.core.render import memory as replies
from gitmem.core.render.memory import TOOLS
from gitmem.core.render.story import told
from gitmem.mcp.server import Server
from gitmem.util.text import MOST_LISTED


def register(server: Server) -> None:
    @server.writes
    def remember(
        text: str,
        files: list[str] | None = None,
        when: str | None = None,
        kind: str | None = None,
        tags: list[str] | None = None,
        replaces: str | None = None,
        scope: str | None = None,
    ) -> str:
        """Save one fact for later sessions and teammates. files: the code it rests on, from the repository
        root: path::Symbol (best), path:START-END or path. when: always give it; the tasks or symptoms
        that should bring this up, in other words than the text. kind: interface, pitfall, decision, measurement,
        workflow, history or note. replaces: the id of an older one. scope: team, private or user."""
        from gitmem.upkeep.thinking.distilling import distilled_on_save

        saved = server.memories.remember(
            text, files=files or (), when=when, kind=kind, tags=tags or (), replaces=replaces, scope=scope
        )
        with server.workspace() as ws:
            if saved.known or not ws.settings.flag("distill", default=False):
                return replies.saved(saved, TOOLS)
        with server.own_workspace() as ws:
            distilled = distilled_on_save(
                ws, saved.memory, agent=True, can_propose="upkeep" in server.tool_sets
            )
        return f"{replies.saved(saved, TOOLS)}\n{distilled}".rstrip()

    @server.reads
    def show(ids: list[str], full: bool = False) -> str:
        """Read whole memories."""
        return replies.shown(server.memories.show(*ids), TOOLS, full=full)

    @server.reads
    def explain(id: str) -> str:
        """A memory's origin and history."""
        return told(server.memories.explain(id), TOOLS)

    @server.reads
    def check() -> str:
        """List the memories whose code has changed."""
        return replies.stale(server.memories.check(), TOOLS, MOST_LISTED)

    @server.writes
    def confirm(id: str, files: list[str] | None = None) -> str:
        """Mark a memory as true of the current code, once you have read it. files: only if the code moved."""
        return f"Confirmed {replies.line(server.memories.confirm(id, files=files or ()))}"

    @server.writes
    def replace(old: str, new: str, reason: str | None = None) -> str:
        """Retire the memory with id old in favour of the one with id new."""
        before, after = server.memories.replace(old, new, reason=reason)
        return f"Replaced [{before.short_id}] with [{after.short_id}]{replies.where_it_applies(before)}"

    @server.writes
    def forget(id: str, reason: str | None = None, undo: bool = False) -> str:
        """Retire a wrong or useless memory. undo=true restores it."""
        if undo:
            return f"Restored {replies.line(server.memories.restore(id, reason=reason)[0])}"
        (memory,) = server.memories.forget(id, reason=reason)
        return f"Forgot [{memory.short_id}]{replies.where_it_applies(memory)}"
