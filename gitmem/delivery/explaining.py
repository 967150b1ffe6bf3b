"""Whether a memory would reach an agent in a new session, and if not, why. It asks the hooks' own code."""

from collections.abc import Iterator
from contextlib import nullcontext

from gitmem.core.history import Prospect
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.delivery import selection
from gitmem.delivery.answers import Answers
from gitmem.delivery.budget import fitting_with_first
from gitmem.delivery.choosing import Chooser, Pick
from gitmem.delivery.deliveries import recent_sessions
from gitmem.delivery.loaded_files import LoadedFiles
from gitmem.delivery.snapshot import Span
from gitmem.freshness.citations import parse_citation

_USUAL_CLIENT = "claude-code"


def prospect(ws: Workspace, view: View, prompt: str | None, file: str | None, error: str | None) -> Prospect:
    """The session sends the prompt, then reads the file, and then meets the error. None leaves a step out."""
    if ws.repo.root is None or not ws.settings.flag("agentHooks", default=True):
        return Prospect(
            False, "Agent hooks do nothing here: gitmem.agentHooks is off, or there is no checkout."
        )
    if reason := selection.why_never(view.memory):
        return Prospect(False, reason)
    # Which instruction files an agent reads anyway depends on its client.
    client = next((one.client for one in recent_sessions(ws.repo.common_dir, 1)), _USUAL_CLIENT)
    chooser = Chooser(Answers(ws.repo, lambda: nullcontext(ws)), LoadedFiles(ws.repo.root, ws.cwd, client))
    for cause, choice in _choices(ws, chooser, prompt, file, error):
        numbers = [one.number for one in choice.mentions]
        if view.number not in numbers:
            reason = choice.reasons.get(view.number, choice.otherwise)
        elif numbers.index(view.number) in fitting_with_first([one.line for one in choice.mentions]):
            return Prospect(True, cause)
        else:
            reason = "Other memories come first and leave no room, so only its id is named."
    return Prospect(False, reason)


def _choices(
    ws: Workspace, chooser: Chooser, prompt: str | None, file: str | None, error: str | None
) -> Iterator[tuple[str, Pick]]:
    request = Pick([], {}, "")
    if prompt is not None:
        request = chooser.for_prompt(prompt)
        yield "It fits the prompt.", request
    if file is not None:
        path, _, lines = parse_citation(file, ws.cwd, ws.repo.root)
        read = [Span(path, *lines)] if lines else []
        yield "Reading that file brings it.", chooser.for_files([path], request.scores, read)
    if error is not None:
        yield "It explains the error.", chooser.for_error("", error)
