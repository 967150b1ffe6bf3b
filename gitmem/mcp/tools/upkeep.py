"""Browsing, connecting and tidying, and agent sessions."""

from typing import Literal

from gitmem.errors import InputError
from gitmem.features.graph import api as edges
from gitmem.features.graph import replies
from gitmem.features.sessions import api
from gitmem.features.topics import api as upkeep
from gitmem.mcp.server import Server
from gitmem.render import upkeep as reply
from gitmem.render.upkeep import TOOLS
from gitmem.text import MOST_LISTED

TOOL_SET = "upkeep"


def register(server: Server) -> None:
    _browsing(server)
    _tidying(server)
    _sessions(server)


def _browsing(server: Server) -> None:
    @server.reads
    def topics(
        page: int = 1, author: str | None = None, agent: str | None = None, archive: bool = False
    ) -> str:
        """Browse the tags, each with its newest memories."""
        found = upkeep.topics(server.memories, page=page, author=author, agent=agent, archive=archive)
        return reply.topics(found, TOOLS)

    @server.reads
    def timeline(id: str) -> str:
        """How a belief changed, along its chain of replacements."""
        return replies.timeline(edges.timeline(server.memories, id))

    @server.reads
    def graph(id: str, depth: int = 1) -> str:
        """The memories within depth edges of this one."""
        return replies.tree(edges.graph(server.memories, id, depth=depth))

    @server.writes
    def link(source: str, relation: str, target: str, undo: bool = False) -> str:
        """Add an edge between two memories. relation: relates-to, depends-on, supports, contradicts or
        derived-from. undo=true removes it."""
        if undo:
            return f"Removed: {replies.edge(edges.unlink(server.memories, source, target, relation)[0])}"
        return f"Added: {replies.edge(edges.link(server.memories, source, relation, target))}"

    @server.reads
    def stats() -> str:
        """Counts, freshness, use and size of the store."""
        return reply.stats(upkeep.stats(server.memories))


def _tidying(server: Server) -> None:
    @server.writes
    def label(
        ids: list[str], kind: str | None = None, tags: list[str] | None = None, untag: list[str] | None = None
    ) -> str:
        """Set the kind, and add or remove tags, on many memories."""
        return reply.labelled(
            upkeep.label(server.memories, *ids, kind=kind, tags=tags or (), untag=untag or ())
        )

    @server.writes
    def reinforce(ids: list[str]) -> str:
        """Mark memories that helped, so that they fade more slowly."""
        return "Reinforced " + " ".join(f"[{m.short_id}]" for m in upkeep.reinforce(server.memories, *ids))

    @server.reads
    def consolidate(
        kind: str | None = None, tag: str | None = None, threshold: float | None = None, archive: bool = False
    ) -> str:
        """List groups of near-duplicates. threshold: the least similarity, by default 0.85."""
        found = upkeep.near_duplicates(
            server.memories, kind=kind, tags=[tag] if tag else (), threshold=threshold, archive=archive
        )
        return reply.groups(found, TOOLS, MOST_LISTED)

    @server.writes
    def merge(ids: list[str], text: str | None = None) -> str:
        """Merge near-duplicates into the first of them. text: a new wording for it."""
        return reply.resolved(upkeep.merge(server.memories, *ids, text=text))

    @server.writes
    def prune(apply: bool = False) -> str:
        """Propose long-stale and unused memories, and dead edges, to drop. apply=true does it, reversibly."""
        return reply.pruning(upkeep.prune(server.memories, apply=apply), TOOLS, MOST_LISTED)


def _sessions(server: Server) -> None:
    @server.writes
    def session(action: Literal["start", "end", "prompt"], text: str | None = None) -> str:
        """Start a session with its goal as text, end it, or save a prompt's text. All stay private."""
        if action == "end":
            return f"Ended [{api.end(server.memories).short_id}]"
        if text is None:
            raise InputError("There is no text.", hint="Give the session's goal, or the prompt.")
        if action == "start":
            return f"Started [{api.start(server.memories, text).short_id}]"
        return f"Saved [{api.save_prompt(server.memories, text).short_id}]"

    @server.writes
    def summary(
        goal: str | None = None, findings: list[str] | None = None, next_steps: list[str] | None = None
    ) -> str:
        """Save where the work stands, privately. The next session on this branch starts with it."""
        saved = api.summarise(
            server.memories, goal=goal, findings=findings or (), next_steps=next_steps or ()
        )
        return f"Saved [{saved.short_id}]"

    @server.reads
    def session_list(limit: int = 5) -> str:
        """The newest sessions, each with its last summary and its prompts."""
        return api.described(api.listed(server.memories, limit))
