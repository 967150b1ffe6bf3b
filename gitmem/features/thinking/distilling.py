"""Distills each new memory, if `gitmem.distill` asks for it. Every save imports this, so it stays light."""

from gitmem.errors import GitmemError
from gitmem.memories import Memories, Saved, current


def distilled_on_save(
    memories: Memories, saved: Saved, *, agent: bool = False, can_propose: bool = False
) -> str:
    """What to add to the save's reply. An agent that can propose is asked itself; a failure costs no memory."""
    try:
        with current(memories) as ws:
            # As in `dream`, a memory set apart in another scope reaches a model only by name.
            wanted = ws.settings.flag("distill", default=False) and saved.memory.scope == ws.scopes.default()
        if saved.known or not wanted:
            return ""
        from gitmem.features.thinking import api, replies
        from gitmem.render.upkeep import COMMANDS, TOOLS

        asked = [api.question(memories, "distill", saved.memory.id)]
        if can_propose:
            return replies.for_agent(asked)
        (filed,) = api.ask_endpoint(memories, asked)
        advice = TOOLS._replace(decide="They wait for the user in `git mem inbox`.") if agent else COMMANDS
        return replies.proposals(filed, advice)
    except GitmemError as error:
        return f"Not distilled. {error.message} {error.hint}"
