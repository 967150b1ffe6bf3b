"""Asks an agent, at the end of its turn, to settle the memories that its own edits outdated.

The notes are empty files, so a turn that outdated nothing ends without loading the library.
"""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from gitmem.briefing.snapshot import key_of
from gitmem.git.repository import Repository
from gitmem.settings import Settings
from gitmem_hooks.dialects import Event
from gitmem_hooks.session import Session

_MOST_NAMED = 10


class SettleRequest:
    def __init__(self, repo: Repository, event: Event) -> None:
        self._repo, self._event = repo, event
        # Apart from the session's other notes, to outlast compaction. A subagent's edits count as its parent's.
        name = key_of(f"settle {event.session.partition('/')[0] or os.getppid()}")
        self._folder = repo.common_dir / "gitmem" / "told" / name

    def begin_turn(self) -> None:
        self._note("turn")

    def note_outdated(self, keys: Iterable[str], session: Session) -> None:
        """After a tool ran on the files of these stale memories, and before the session is told of them."""
        for key in keys:
            # What a session knows without having caused it was stale before it began.
            if (self._folder / f"own-{key}").exists() or (not session.knows(key) and self._was_an_edit()):
                self._note(f"own-{key}")
                self._note(f"due-{key.partition('-')[0]}")

    def text(self) -> str:
        """Nothing in a turn that a hook asked for, so that it never loops."""
        due = [] if self._event.continued else sorted(self._folder.glob("due-*"))
        ids = [note.name.removeprefix("due-") for note in due if _take(note)]
        if not ids or not Settings(self._repo).flag("settleRequest", default=True):
            return ""
        from gitmem.features.settling import asked
        from gitmem.text import counted
        from gitmem_hooks import library

        with library.opened(self._repo, self._event.client) as ws:
            stale = [view for view in asked.still_waiting(ws, ids) if view.memory.freshness == "stale"]
            # Once for each memory, until someone changes or confirms it.
            new = [view for view in stale if self._note(f"asked-{view.record.events[-1].id}")]
            if not new:
                return ""
            asked.put_first(ws, new)
        named = " ".join(view.memory.short_id for view in new[:_MOST_NAMED])
        return (
            f"gitmem: your edits outdated {counted(len(new))} ({named}). Before you finish, call gitmem's `settle` "
            f"tool and answer its cases. Without that tool, run `git mem settle {named}`."
        )

    def _was_an_edit(self) -> bool:
        """A shell command may only have read a file that the user changed between turns."""
        if self._event.call.action != "shell":
            return True
        try:
            began = (self._folder / "turn").stat().st_mtime
            return any(os.stat(path).st_mtime >= began for path in self._event.call.paths)
        except OSError:
            return True

    def _note(self, name: str) -> bool:
        """Whether the note is new."""
        is_new = not (self._folder / name).exists()
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / name).touch()
        return is_new


def _take(note: Path) -> bool:
    """True for only one of the hooks that run side by side."""
    try:
        note.unlink()
    except OSError:
        return False
    return True
