"""Saving, reading and changing memories."""

from gitmem.core.render import memory as replies
from gitmem.core.render.memory import TOOLS
from gitmem.core.render.story import told
from gitmem.mcp.server import Server
from gitmem.upkeep.conflicts import disagreements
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
        globs: list[str] | None = None,
        on_command: list[str] | None = None,
        on_code: list[str] | None = None,
        until: str | None = None,
    ) -> str:
        """Save one fact or lesson for later sessions and teammates. kind: would a change of code make it false,
        or break it? If break, rule: what to do or avoid, and why; it outlasts the code. Else interface, pitfall,
        decision, measurement, workflow, history or note: withheld once its code changes. files: the code it
        rests on: path::Symbol (best), path:START-END or path. globs: where it applies. when: always give it;
        the tasks or symptoms that should bring it up, in other words. on_command, on_code: literal commands or
        new code that would break it. until: a workaround's last day. replaces: an older id. scope: team,
        private or user."""
        from gitmem.upkeep.thinking.distilling import distilled_on_save

        saved = server.memories.remember(
            text,
            files=files,
            when=when,
            kind=kind,
            tags=tags,
            replaces=replaces,
            scope=scope,
            globs=globs,
            on_command=on_command,
            on_code=on_code,
            until=until,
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

    @server.reads
    def conflicts(id: str | None = None) -> str:
        """List concurrent changes and likely contradictions."""
        with server.workspace() as ws:
            return disagreements.as_text(disagreements.conflicts(ws, id), TOOLS, MOST_LISTED)

    @server.writes
    def resolve(keep: str, other: str | None = None, both: bool = False) -> str:
        """Resolve what conflicts listed."""
        with server.workspace() as ws:
            return disagreements.resolved(disagreements.resolve(ws, keep, other, both=both))
