"""`git mem hook`. Whatever goes wrong here, the user's command and the agent's turn go on."""

import os
import sys

from gitmem.util import limits, waiting
from gitmem.util.errors import GitmemError, NoRepositoryError
from gitmem.util.programs import is_terminal
from gitmem_hooks import say


@waiting.briefly()
def main(args: list[str]) -> int:
    is_off = os.environ.get("GITMEM_OFF", "").lower() not in ("", "0", "false", "no", "off")
    try:
        if args[:1] == ["git"]:
            from gitmem_hooks import git_events

            return git_events.run(args[1], args[2:]) if args[1:] and not is_off else 0
        _answer_agent(is_off)
    except (NoRepositoryError, BrokenPipeError, KeyboardInterrupt):
        pass
    except GitmemError as error:
        say(f"{error.message} {error.hint}")
    except Exception as error:
        if os.environ.get("GITMEM_DEBUG"):
            import traceback

            traceback.print_exc()
        say(f"the hook failed and was skipped: {error!r}. `git mem doctor` looks for the cause.")
    return 0


def _answer_agent(is_off: bool) -> None:
    if is_terminal(sys.stdin):
        say("agents' hooks run this, with an event on stdin; `git mem context` shows the briefing")
        return
    raw, reply = sys.stdin.buffer.read(limits.HOOK_BYTES + 1), ""
    try:
        if len(raw) > limits.HOOK_BYTES:
            say(f"the event is larger than the limit of {limits.HOOK_BYTES:,} bytes, and was skipped")
        elif not is_off:
            from gitmem_hooks import agent_events

            reply = agent_events.answer(raw)
    finally:
        # At this event of Cursor's, silence can count as invalid JSON, which refuses the call.
        if reply or b'"preToolUse"' in raw:
            print(reply or "{}", flush=True)
