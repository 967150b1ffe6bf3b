"""Prompts, which clients offer as slash commands. They cost no context until they are used.

They hold no memory's text: a prompt speaks with the user's voice, and a memory must not.
"""

from gitmem.mcp.server import Server


def register(server: Server) -> None:
    if server.read_only:
        return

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
