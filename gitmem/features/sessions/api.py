"""Agent sessions, their summaries and saved prompts. All are private unless a scope is given."""

from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.memory import Memory
from gitmem.features.sessions import journal as sessions
from gitmem.features.sessions.journal import Session
from gitmem.memories import Memories, current
from gitmem.render.memory import indented
from gitmem.text import one_line


class Sessions(NamedTuple):
    sessions: list[Session]  # newest first
    summaries: list[Memory]  # saved outside any session
    prompts: list[Memory]


def start(memories: Memories, goal: str, *, scope: str | None = None) -> Session:
    with current(memories) as ws:
        return sessions.start(ws, goal, scope)


def end(memories: Memories, id: str | None = None) -> Session:
    """By default, the caller's open session."""
    with current(memories) as ws:
        return sessions.end(ws, id)


def summarise(
    memories: Memories,
    *,
    goal: str | None = None,
    findings: Sequence[str] = (),
    next_steps: Sequence[str] = (),
    scope: str | None = None,
) -> Memory:
    with current(memories) as ws:
        return sessions.summarise(ws, goal, findings, next_steps, scope)


def save_prompt(memories: Memories, text: str, *, scope: str | None = None) -> Memory:
    with current(memories) as ws:
        return sessions.save_prompt(ws, text, scope)


def listed(memories: Memories, limit: int | None = None) -> Sessions:
    with current(memories) as ws:
        loose = (sessions.outside_sessions(ws, name, limit) for name in ("summaries", "prompts"))
        return Sessions(sessions.sessions(ws, limit), *loose)


def described(found: Sessions) -> str:
    rows = []
    for session in found.sessions:
        notes = [session.started[:16].replace("T", " "), session.branch, session.tool, session.scope]
        notes.append("ended" if session.ended else "open")
        rows.append(
            f"[{session.short_id}] {one_line(session.goal, 100)} ({one_line('; '.join(filter(None, notes)))})"
        )
        rows += _saved(session.summaries[:1], session.prompts)
    if loose := _saved(found.summaries, found.prompts):
        rows += ["Outside any session:", *loose]
    return "\n".join(rows) or 'No sessions yet. Start one: git mem session start "GOAL"'


def _saved(summaries: Sequence[Memory], prompts: Sequence[Memory]) -> list[str]:
    rows = [f"  [{m.short_id}] {m.created[:10]}\n{indented(m.text, '    ')}" for m in summaries]
    return rows + [f"  [{prompt.short_id}] {prompt.title}" for prompt in prompts]
