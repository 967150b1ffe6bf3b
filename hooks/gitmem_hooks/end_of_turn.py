"""Asks an agent, at the end of its turn, to settle the memories that its own edits outdated.

A turn that outdated nothing ends without loading the library.
"""

import os
import time
from collections.abc import Iterable
from pathlib import Path

from gitmem.delivery.answers import Answers
from gitmem.delivery.snapshot import Mention
from gitmem.git.settings import Settings
from gitmem_hooks.dialects import ClientEvent
from gitmem_hooks.session import LASTING, Session

_TURN_BEGAN = LASTING + "turn-began"
_DUE = LASTING + "to-settle"  # holds ids
_MOST_NAMED = 10


class SettleRequest:
    def __init__(self, common_dir: Path, event: ClientEvent) -> None:
        self._call = event.call
        self._session = Session(common_dir, event.session)  # A subagent's edits count as its parent's.

    def begin_turn(self) -> None:
        self._session.write(_TURN_BEGAN, str(time.time()))

    def track_outdated(self, mentions: Iterable[Mention]) -> None:
        """After a tool ran on the files of these stale memories, and before the session is told of them."""
        for mention in mentions:
            own = f"{LASTING}outdated-{mention.key}"
            # What a session has heard of without having caused it was stale already.
            if self._session.knows(own) or (not self._session.knows(mention.key) and self._was_an_edit()):
                self._session.claim(own)
                self._session.append(_DUE, mention.key.partition("-")[0] + " ")

    def text(self, settings: Settings, answers: Answers) -> str:
        ids = sorted(set(self._session.read(_DUE).split()))
        if not self._session.release(_DUE) or not settings.flag("settleRequest", default=True):
            return ""
        from gitmem.upkeep.settling import asked
        from gitmem.util.text import counted

        ws = answers.workspace
        stale = [view for view in asked.still_waiting(ws, ids) if view.memory.freshness == "stale"]
        # Once for each memory, until someone changes or confirms it.
        new = [view for view in stale if self._session.claim(f"{LASTING}asked-{view.record.events[-1].id}")]
        if not new:
            return ""
        asked.put_first(ws, new)
        named = " ".join(view.memory.short_id for view in new[:_MOST_NAMED])
        return (
            f"gitmem: your edits outdated {counted(len(new))}. Before you finish, call gitmem's `settle` tool "
            f"and answer its cases. Without that tool, run `git mem settle {named}`."
        )

    def _was_an_edit(self) -> bool:
        """A shell command may only have read a file that the user changed between turns."""
        if self._call.action != "shell":
            return True
        try:
            began = float(self._session.read(_TURN_BEGAN))
            return any(os.stat(path).st_mtime >= began for path in self._call.paths)
        except (OSError, ValueError):
            return True
