"""Distills each new memory, if `gitmem.distill` asks for it. Every save imports this, so it stays light."""

from gitmem.core.memory import Memory
from gitmem.core.render.memory import COMMANDS
from gitmem.core.workspace import Workspace
from gitmem.util.errors import GitmemError


def distilled_on_save(ws: Workspace, new: Memory, *, agent: bool = False, can_propose: bool = False) -> str:
    """What to add to the save's reply. An agent that can propose is asked itself; a failure costs no memory."""
    try:
        # As in `dream`, a memory set apart in another scope reaches a model only by name.
        if not ws.settings.flag("distill", default=False) or new.scope != ws.scopes.default():
            return ""
        from gitmem.upkeep.models import readers
        from gitmem.upkeep.thinking import proposals, questions, replies

        asked = questions.question(ws, "distill", [new.id])
        if can_propose:
            return replies.for_agent([asked])
        filed = proposals.ask(ws, asked, readers.chosen(ws))
        next_step = "They wait for the user in `git mem inbox`." if agent else replies.DECIDE[COMMANDS]
        return replies.proposals(filed, next_step)
    except GitmemError as error:
        return f"Not distilled. {error.message} {error.hint}"
