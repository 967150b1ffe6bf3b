"""Cases and what was learned from them, as text."""

from collections.abc import Iterable, Sequence

from gitmem.core.render.memory import COMMANDS, TOOLS, Voice
from gitmem.core.workspace import Workspace
from gitmem.upkeep.learning import cases, learning, prompts
from gitmem.upkeep.learning.cases import Case
from gitmem.upkeep.learning.learning import Learned
from gitmem.util.text import counted

NOTHING_NEW = "There is nothing new to learn from."
NAME_A_MODEL = (
    'To name a model, add --with COMMAND, such as --with "claude -p", or --endpoint. '
    'Or tell your agent: "learn from our past sessions with gitmem".'
)
_HOW = {
    COMMANDS: "Pipe a line of JSON for each case to `git mem learn --answers -`, then run this command again:",
    TOOLS: 'Call learn(answers) with one for each case, adding "model": your own name:',
}


def amount(found: Sequence[Case]) -> str:
    prompts_sent = [prompts.prompt(batch) for batch in learning.batches(found)]
    characters = sum(map(len, prompts_sent))
    return (
        f"{counted(len(found), 'case')}: {characters:,} characters in {counted(len(prompts_sent), 'request')}"
    )


def first_batch(ws: Workspace, found: Iterable[Case], voice: Voice) -> str:
    """For an agent, which answers some cases and asks for the next."""
    batch = next(learning.batches(found), [])
    cases.hand_out(ws, batch)
    return prompts.prompt(batch, _HOW[voice]) if batch else NOTHING_NEW


def summary(learned: Learned) -> str:
    said = f"{counted(len(learned.proposals), 'new lesson')} from {counted(len(learned.answered), 'case')}"
    said += f"; {len(learned.known):,} already known." if learned.known else "."
    return f"{said} Accept or reject in `git mem inbox`." if learned.proposals else said
