"""Reminds an agent to save what it learned. That costs the user a turn, so it takes a hard-won fix, and comes once."""

import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from gitmem.delivery.answers import Answers
from gitmem.delivery.snapshot import key_of
from gitmem.git.settings import Settings
from gitmem_hooks.session import LASTING, Session
from gitmem_hooks.tool_calls import ToolCall

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace

_LOST = "is lost unless it is saved with `remember`, with a `when` line and a link to the code."
_AFTER_A_FIGHT = (
    f"gitmem: a command failed in this session and now passes. The cause of that error {_LOST} "
    "If it was a slip, or the code now tells it, no action is needed."
)
_ALWAYS = (
    f"gitmem: a failed approach, a reason, a correction or an error's cause from this session {_LOST} "
    "If there is none left to save, no action is needed."
)
_STEPS, _WON, _REMINDED = (LASTING + name for name in ("steps", "won", "reminded"))
# A failure counts three, and any other tool call until the command passes counts one. One test run, one edit
# and a pass are everyday work.
_FAILURE_EFFORT, _FIGHT_EFFORT = 3, 6
_NEWEST_CHECKED = 20


def follow(session: Session, call: ToolCall, *, explained: bool) -> None:
    """Notice when a command that failed passes at last. Only a digest of the command is kept."""
    if not call.failure and not session.knows(_STEPS):
        return
    session.begin()
    session.append(_STEPS, ".")
    if not call.command:
        return
    steps, key = len(session.read(_STEPS)), f"{LASTING}failing-{key_of(_gist(call.command))}"
    failures = session.read(key).split()
    if explained:
        session.claim(f"{key}-explained")  # There is nothing new to save about it.
    if call.failure:
        session.append(key, f"{steps} ")
    elif failures and session.release(key) and not session.release(f"{key}-explained"):
        others = steps - int(failures[0]) - len(failures)
        if _FAILURE_EFFORT * len(failures) + others >= _FIGHT_EFFORT:
            session.claim(_WON)


def text(session: Session, settings: Settings, answers: Answers) -> str:
    """Empty unless it is due. `gitmem.saveReminder`, if set, means every session or none."""
    if settings.text("saveReminder") is not None:
        return _ALWAYS if settings.flag("saveReminder", default=False) and session.claim(_REMINDED) else ""
    if (
        session.release(_WON)
        and not _saved_since(answers.workspace, session.began)
        and session.claim(_REMINDED)
    ):
        return _AFTER_A_FIGHT
    return ""


def _gist(command: str) -> str:
    """The program and what it runs on. `pytest -x tests/a.py::one | tail` is still `pytest tests/a.py`."""
    words = re.split(r"[|;&>\n]", command)[0].split()
    named = [word.partition("::")[0] for word in words if not word.startswith("-") and not word.isdigit()]
    return " ".join(named[:2])


def _saved_since(ws: "Workspace", start: float) -> bool:
    from gitmem.core.views import views
    from gitmem.store.cache import queries

    newest = (view.memory for view in views(ws, queries.select(ws.cache)[:_NEWEST_CHECKED]))
    since = datetime.fromtimestamp(start, UTC)
    return any(memory.written_here and datetime.fromisoformat(memory.updated) >= since for memory in newest)
