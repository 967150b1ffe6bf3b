"""Sessions as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.core.render.memory import indented
from gitmem.util.text import one_line

if TYPE_CHECKING:
    from gitmem.collections.sessions.journal import Sessions
    from gitmem.core.memory import Memory


def sessions(found: Sessions) -> str:
    rows = []
    for session in found.sessions:
        notes = [session.started[:16].replace("T", " "), session.branch, session.tool, session.scope]
        notes.append("ended" if session.ended else "open")
        rows.append(
            f"[{session.short_id}] {one_line(session.goal, 100)} ({one_line('; '.join(filter(None, notes)))})"
        )
        rows += _saved(session.summaries[:1], session.prompts)
    if found.summaries or found.prompts:
        rows += ["Outside any session:", *_saved(found.summaries, found.prompts)]
    return "\n".join(rows) or 'No sessions yet. Start one: git mem session start "GOAL"'


def _saved(summaries: Sequence[Memory], prompts: Sequence[Memory]) -> list[str]:
    rows = [f"  [{m.short_id}] {m.created[:10]}\n{indented(m.text, '    ')}" for m in summaries]
    return rows + [f"  [{prompt.short_id}] {prompt.title}" for prompt in prompts]
