"""Cases and what became of them, as text."""

from collections import Counter
from collections.abc import Sequence

from gitmem.core.render.memory import COMMANDS, TOOLS, Voice
from gitmem.upkeep.settling import prompts
from gitmem.upkeep.settling.answering import Settled
from gitmem.upkeep.settling.cases import Case
from gitmem.util.text import title

NOTHING_WAITS = "Nothing waits to be settled."
_HOW = {
    COMMANDS: "Answer with a line of JSON for each, piped to `git mem settle --answers -`:",
    TOOLS: 'Call settle(answers) with one for each, adding "model": your own name:',
}


def cases(found: Sequence[Case], voice: Voice, *, when: bool = False, explained: bool = False) -> str:
    """For a reader who can open the files too. One who has answered before needs no instructions."""
    if not found:
        return NOTHING_WAITS
    packets = [case.packet for case in found]
    if explained:
        return "\n\n".join(["Next:", *packets])
    if when:
        return "\n\n".join([prompts.WHEN_QUESTION, *packets, f"{_HOW[voice]}\n{prompts.WHEN_FORM}"])
    ending = f"Read the code before you answer unsure. {_HOW[voice]}\n{prompts.FORM}"
    return "\n\n".join([prompts.QUESTION, *packets, ending])


def settled(found: Sequence[Settled]) -> str:
    return "\n".join(f"{item.action.capitalize()} [{item.id[:8]}] {title(item.text)}" for item in found)


def summary(found: Sequence[Settled], unanswered: int = 0) -> str:
    counts = [f"{count:,} {action}" for action, count in Counter(item.action for item in found).items()]
    if unanswered:
        return ", ".join([*counts, f"{unanswered:,} not answered. Run it again to go on."])
    if not counts:
        return NOTHING_WAITS
    return f"{', '.join(counts)}. `git mem restore ID` undoes a verdict."
