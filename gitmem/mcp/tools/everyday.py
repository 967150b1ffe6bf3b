"""The tools and prompts that every client gets."""

from typing import Any

from gitmem import catching_up
from gitmem.core.render import memory as render
from gitmem.core.render.memory import TOOLS
from gitmem.core.render.recall import recalled
from gitmem.core.render.story import told
from gitmem.mcp.server import Server
from gitmem.review.replies import synced
from gitmem.upkeep.conflicts import disagreements
from gitmem.util.text import MOST_LISTED


def register(server: Server) -> None:
    _add_memory_tools(server)
    _add_team_tools(server)
    if not server.read_only:
        _add_learning(server)
        _add_prompts(server)


def _add_memory_tools(server: Server) -> None:
    @server.reads
    def recall(
        query: str, limit: int = 8, kind: str | None = None, tag: str | None = None, file: str | None = None
    ) -> str:
        """Search the project's memories by meaning. Use it before exploring or changing code."""
        from gitmem.core.indexing import fill_in_background

        found = server.memories.recall(query, limit=limit, kind=kind, tags=tag, files=file)
        if found.notice:
            with server.workspace() as ws:
                fill_in_background(ws)
        return recalled(found, TOOLS)

    @server.reads
    def context(paths: list[str] | None = None) -> str:
        """Get briefed before you start, or on paths."""
        from gitmem.delivery.composing import context

        with server.workspace() as ws:
            return context(ws, paths or ()).text or "There are no memories to tell of yet."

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
                return render.saved(saved, TOOLS)
        with server.own_workspace() as ws:
            distilled = distilled_on_save(
                ws, saved.memory, agent=True, can_propose="upkeep" in server.tool_sets
            )
        return f"{render.saved(saved, TOOLS)}\n{distilled}".rstrip()

    @server.reads
    def show(ids: list[str], full: bool = False) -> str:
        """Read whole memories."""
        return render.shown(server.memories.show(*ids), TOOLS, full=full)

    @server.reads
    def explain(id: str) -> str:
        """A memory's origin and history."""
        return told(server.memories.explain(id), TOOLS)

    @server.reads
    def check() -> str:
        """List the memories whose code has changed."""
        return render.stale(server.memories.check(), TOOLS, MOST_LISTED)

    @server.writes
    def confirm(id: str, files: list[str] | None = None) -> str:
        """Mark a memory as true of the current code, once you have read it. files: only if the code moved."""
        return f"Confirmed {render.line(server.memories.confirm(id, files=files))}"

    @server.writes
    def replace(old: str, new: str, reason: str | None = None) -> str:
        """Retire the memory with id old in favour of the one with id new."""
        before, after = server.memories.replace(old, new, reason=reason)
        return f"Replaced [{before.short_id}] with [{after.short_id}]{render.where_it_applies(before)}"

    @server.writes
    def forget(id: str, reason: str | None = None, undo: bool = False) -> str:
        """Retire a wrong or useless memory. undo=true restores it."""
        if undo:
            return f"Restored {render.line(server.memories.restore(id, reason=reason)[0])}"
        (memory,) = server.memories.forget(id, reason=reason)
        return f"Forgot [{memory.short_id}]{render.where_it_applies(memory)}"


def _add_team_tools(server: Server) -> None:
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

    @server.writes
    def sync() -> str:
        """Put this branch's memories up for review."""
        with server.workspace() as ws:
            return synced(catching_up.sync(ws))

    @server.writes
    def settle(answers: list[dict[str, Any]] | None = None, when: bool = False) -> str:
        """Get memories whose code changed, each with that code; call again with your answers.
        when: get those that lack a when line instead."""
        from gitmem.upkeep.settling.asked import exchange

        with server.workspace() as ws:
            return exchange(ws, answers or (), when=when)


def _add_learning(server: Server) -> None:
    @server.writes
    def learn(answers: list[dict[str, Any]] | None = None) -> str:
        """If the user asks: get past sessions and fixes to draw lessons from."""
        from gitmem.upkeep.learning import learning

        with server.workspace() as ws:
            learned = learning.take_answers(
                ws, [(f"Answer {n}", each) for n, each in enumerate(answers or (), 1)]
            )
            skipped: list[str] = []
            following = learning.first_batch(ws, learning.new_cases(ws, (), skipped), TOOLS)
        said = [*learned.refused, learning.summary(learned)] if answers else skipped[:MOST_LISTED]
        return "\n".join([*said, "Only the user decides on lessons.", following])

    @server.prompt(name="learn")
    def learn_prompt() -> str:
        """Draw lessons from past sessions, reverts and fixes."""
        return (
            "Call gitmem's learn tool and answer its cases, until none is left or you have made ten calls. "
            "Then run `git mem inbox`, show me the lessons, and accept only those that I choose."
        )


def _add_prompts(server: Server) -> None:
    """Clients offer these as slash commands. None holds a memory's text: a prompt speaks with the user's voice."""

    @server.prompt()
    def tidy() -> str:
        """Settle stale, conflicting and duplicate memories."""
        return (
            "Tidy this repository's gitmem memories. Read the code before each decision, and ask me where it "
            "does not decide the matter.\n"
            "1. Call settle, and answer its cases until none is left.\n"
            "2. Call conflicts, and resolve each one.\n"
            "3. Call consolidate, or run `git mem consolidate`. Merge only groups that state one fact.\n"
            "4. Call prune, or run `git mem prune`, and show me its proposal. Do not apply it unasked.\n"
            "5. Call settle(when=true), and give up to 20 memories their `when` line.\n"
            "Then tell me what you changed."
        )

    @server.prompt()
    def wrap_up() -> str:
        """Save what this session learned, and where the work stands."""
        return (
            "Wrap up this session in gitmem.\n"
            "1. Call remember for each fact or rule that a later session would need and could not read off the code: "
            "one fact each, linked to the code it rests on. Having none is fine.\n"
            "2. Save the goal, the findings and the next steps: call summary, or run "
            "`git mem session summary --goal TEXT --finding TEXT --next TEXT`."
        )
