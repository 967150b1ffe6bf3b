"""Moves an agent to save what it learned.

The hint rides on a turn of the user's, and costs one line. The reminder costs a turn of its own, so it takes a
hard-won fix or an approach that was thrown away, and comes once.
"""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.delivery.answers import Answers
from gitmem.delivery.snapshot import Mention, key_of
from gitmem.git.settings import Settings
from gitmem.upkeep.learning import signs
from gitmem_hooks.session import LASTING, Session
from gitmem_hooks.tool_calls import ToolCall

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace

_HINT = (
    "gitmem: if what the user just said holds beyond this task, save it with `remember` as a rule, "
    "in the `user` scope if it is only a personal taste."
)
_IF_KNOWN = (
    " If [{id}] already says it, that failed to prevent the mistake: save nothing, and give it a guard or a better "
    "`when` line (`git mem label {id}` with --on-command, --on-code or --when)."
)
# "Never push" has no topic, and is no small talk.
_BLUNT_WORDS = ("always", "never", "remember", "don't", "do not")

_LOST = "is lost unless it is saved with `remember`, with a `when` line and a link to the code."
_AFTER_A_FIGHT = (
    f'gitmem: `{{command}}` now passes, after it had printed "{{error}}". The cause of that error {_LOST} '
    "If it was a slip, or the code now tells it, no action is needed."
)
_AFTER_A_RETREAT = (
    f"gitmem: `{{command}}` threw away your edits. Why that approach failed {_LOST} "
    "If nobody would try it again, no action is needed."
)
_ALWAYS = (
    f"gitmem: a failed approach, a reason, a correction or an error's cause from this session {_LOST} "
    "If there is none left to save, no action is needed."
)
_STEPS, _EDITED, _DUE, _REMINDED = (LASTING + name for name in ("steps", "edited", "due", "reminded"))
# A failure counts three, and any other tool call until the command passes counts one.
_FAILURE_EFFORT, _FIGHT_EFFORT = 3, 6
_QUOTED_CHARACTERS = 160
_NEWEST_CHECKED = 20


def hint(prompt: str, fitting: Sequence[Mention], settings: Settings) -> str:
    """`fitting` are the memories that fit the prompt, best first."""
    from gitmem.delivery.prompts import query_in

    if not (query_in(prompt) or any(word in prompt.lower() for word in _BLUNT_WORDS)):
        return ""
    if not signs.seems_lasting(signs.typed(prompt)) or not settings.flag("saveReminder", default=True):
        return ""
    return _HINT + (_IF_KNOWN.format(id=fitting[0].short_id) if fitting else "")


def follow(session: Session, call: ToolCall, *, explained: bool) -> None:
    """Notice, after each tool call, what makes the reminder due. `explained`: a memory is about this failure."""
    if call.action == "edit":
        session.begin()
        session.append(_EDITED, "".join(f"{key_of(path)} " for path in call.paths))
    elif "git" in call.command and not call.failure and session.knows(_EDITED):
        _follow_git(session, call)
    is_trouble = call.failure and not signs.is_everyday_failure(call.command, call.failure)
    if is_trouble or session.knows(_STEPS):
        session.begin()
        session.append(_STEPS, ".")
        if is_trouble or (call.command and not call.failure):
            _follow_fight(session, call, explained)


def _follow_fight(session: Session, call: ToolCall, explained: bool) -> None:
    steps, key = len(session.read(_STEPS)), f"{LASTING}failing-{key_of(signs.gist(call.command))}"
    failures, error_key = session.read(key).split(), f"{key}-error"
    if call.failure:
        session.append(key, f"{steps} ")
        if explained:
            session.release(error_key)  # There is nothing new to save about it.
        elif not failures:
            session.write(error_key, _error_line(call.failure))
    elif failures and session.release(key):
        error, others = session.read(error_key), steps - int(failures[0]) - len(failures)
        if session.release(error_key) and _FAILURE_EFFORT * len(failures) + others >= _FIGHT_EFFORT:
            session.write(_DUE, _AFTER_A_FIGHT.format(command=_shown(call.command), error=error))


def _follow_git(session: Session, call: ToolCall) -> None:
    from gitmem.util.shell_lines import runs

    uncommitted, words = set(session.read(_EDITED).split()), call.command.split()
    names_edits = not uncommitted.isdisjoint(map(key_of, call.paths))
    names_all = bool(uncommitted) and not call.paths and not {".", "--", "restore"}.isdisjoint(words)
    discards = {
        "git restore": (names_edits or names_all) and ("--staged" not in words or "--worktree" in words),
        "git checkout": names_edits or names_all,
        "git reset --hard": uncommitted or re.search(r"HEAD[~^]", call.command),
        "git stash drop": uncommitted,
        "git revert": "--abort" not in words,
    }
    if any(holds and runs(call.line, command) for command, holds in discards.items()):
        session.write(_DUE, _AFTER_A_RETREAT.format(command=_shown(call.command)))
    elif runs(call.line, "git commit"):
        session.write(_EDITED, "")


def _error_line(output: str) -> str:
    from gitmem.delivery.error_lines import error_lines, states_error

    lines = error_lines(output) or [""]
    return _shown(next(filter(states_error, lines), lines[-1]))


def _shown(text: str) -> str:
    """It waits in the git directory for the end of the turn, so it must hold no secret."""
    from gitmem.core.secrets import without_secrets
    from gitmem.util.text import one_line

    return one_line(without_secrets(text[: 10 * _QUOTED_CHARACTERS]), _QUOTED_CHARACTERS)


def text(session: Session, settings: Settings, answers: Answers) -> str:
    """Empty unless it is due. `gitmem.saveReminder`, if set, means every session or none."""
    if settings.text("saveReminder") is not None:
        return _ALWAYS if settings.flag("saveReminder", default=False) and session.claim(_REMINDED) else ""
    due = session.read(_DUE)
    if due and session.release(_DUE) and not _saved_since(answers.workspace, session.began):
        return due if session.claim(_REMINDED) else ""
    return ""


def _saved_since(ws: "Workspace", start: float) -> bool:
    from datetime import UTC, datetime

    from gitmem.core.views import views
    from gitmem.store.cache import queries

    newest = (view.memory for view in views(ws, queries.select(ws.cache)[:_NEWEST_CHECKED]))
    since = datetime.fromtimestamp(start, UTC)
    return any(memory.written_here and datetime.fromisoformat(memory.updated) >= since for memory in newest)
