"""The journal: agents' sessions, their summaries and saved prompts. Recall searches none of the three."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem.core.lookup import Filter, find, listed
from gitmem.core.memory import Memory
from gitmem.core.render.memory import indented
from gitmem.core.scopes import SCOPES, clean_scope
from gitmem.core.views import View, active
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.store.cache import queries
from gitmem.util.errors import InputError
from gitmem.util.text import one_line

_LOADED_AT_ONCE = 20


class SessionRecord(NamedTuple):
    id: str
    short_id: str
    goal: str
    scope: str
    branch: str | None
    tool: str
    started: str
    ended: str | None
    summaries: list[Memory]  # newest first
    prompts: list[Memory]


class Journal(NamedTuple):
    sessions: list[SessionRecord]  # newest first
    summaries: list[Memory]  # saved outside any session
    prompts: list[Memory]


def start(ws: Workspace, goal: str, scope: str | None = None) -> SessionRecord:
    return _sessions(ws, [_save(ws, "sessions", clean_text(goal), None, scope)])[0]


def end(ws: Workspace, id: str | None = None) -> SessionRecord:
    """By default, the caller's open session."""
    view = _named(ws, id) if id else _open_session(ws)
    if view is None:
        raise InputError("No session is open on this branch.", hint="`git mem session list` shows them all.")
    if not view.record.annotations("end"):
        with writing(ws, view.scope) as writer:
            writer.add("annotate", view.record, {"name": "end", "value": {}})
    return _sessions(ws, [find(ws, view.memory.id)])[0]


def summarise(
    ws: Workspace,
    goal: str | None = None,
    findings: Sequence[str] = (),
    next_steps: Sequence[str] = (),
    scope: str | None = None,
) -> Memory:
    """Needs no open session; within one, its goal is the default."""
    findings, next_steps = [*map(clean_text, findings)], [*map(clean_text, next_steps)]
    if not (findings or next_steps):
        raise InputError("The summary is empty.", hint="Give at least one finding or next step.")
    session = _session_to_name(ws, scope)
    goal = goal or (session.text if session else None)
    rows = [f"Goal: {one_line(goal)}"] if goal else []
    rows += _bullets("Findings", findings) + _bullets("Next steps", next_steps)
    details = {
        "goal": goal,
        "findings": findings,
        "next_steps": next_steps,
        "session": session and session.id,
    }
    return _save(ws, "summaries", clean_text("\n".join(rows)), details, scope).memory


def save_prompt(ws: Workspace, text: str, scope: str | None = None) -> Memory:
    session = _session_to_name(ws, scope)
    details = {"session": session.id} if session else None
    return _save(ws, "prompts", clean_text(text), details, scope).memory


def newest(ws: Workspace, limit: int | None = None) -> Journal:
    def outside_sessions(collection: str) -> list[Memory]:
        return [memory for memory in _all(ws, collection) if not memory.details.get("session")][:limit]

    sessions = _sessions(ws, listed(ws, Filter(collection="sessions"), limit=limit))
    return Journal(sessions, outside_sessions("summaries"), outside_sessions("prompts"))


def last_summary(ws: Workspace) -> Memory | None:
    """The newest that was written in this clone, on this branch. A teammate's is never delivered unasked."""
    numbers = queries.select(ws.cache, collection="summaries", scopes=SCOPES)
    for first in range(0, len(numbers), _LOADED_AT_ONCE):
        for view in active(ws, numbers[first : first + _LOADED_AT_ONCE]):
            if _is_from_here(ws, view):
                return view.memory
    return None


def _bullets(heading: str, items: Sequence[str]) -> list[str]:
    return [f"{heading}:", *(f"- {one_line(item)}" for item in items)] if items else []


def _all(ws: Workspace, collection: str) -> list[Memory]:
    return [view.memory for view in listed(ws, Filter(collection=collection))]


def _session_to_name(ws: Workspace, scope: str | None) -> Memory | None:
    """The open one, unless that would put a private session's goal into something shared."""
    session = _open_session(ws)
    return session.memory if session and clean_scope(scope) in (None, "private", session.scope) else None


def _is_from_here(ws: Workspace, view: View) -> bool:
    origin = view.record.first.origin
    same_project = view.scope != "user" or origin.project == ws.local.project()
    return view.memory.written_here and same_project and origin.branch == ws.repo.head().branch


def _open_session(ws: Workspace) -> View | None:
    """Agents work side by side, so a caller with a session id of its own gets only its own."""
    terms = [("session", [ws.session])] if ws.session else []
    numbers = queries.select(ws.cache, collection="sessions", scopes=SCOPES, terms=terms)
    for view in active(ws, numbers):
        ours = bool(ws.session) or (_is_from_here(ws, view) and view.memory.session is None)
        if ours and not view.record.annotations("end"):
            return view
    return None


def _named(ws: Workspace, id: str) -> View:
    return find(ws, "sessions#" + id.strip("[] ").removeprefix("sessions#"))


def _save(
    ws: Workspace, collection: str, text: str, details: dict[str, Any] | None, scope: str | None
) -> View:
    with writing(ws, clean_scope(scope) or "private") as writer:
        event = writer.create({"text": text, "details": details}, collection=collection)
    return find(ws, f"{collection}#{event.memory}")


def _sessions(ws: Workspace, found: Sequence[View]) -> list[SessionRecord]:
    summaries, prompts = _all(ws, "summaries"), _all(ws, "prompts")
    return [
        SessionRecord(
            memory.id,
            memory.short_id,
            memory.text,
            memory.scope,
            record.first.origin.branch,
            memory.tool,
            memory.created,
            next((event.since for event in record.annotations("end")), None),
            [summary for summary in summaries if summary.details.get("session") == memory.id],
            [prompt for prompt in prompts if prompt.details.get("session") == memory.id],
        )
        for memory, record in ((view.memory, view.record) for view in found)
    ]


def as_text(found: Journal) -> str:
    rows = []
    for session in found.sessions:
        facts = [session.started[:16].replace("T", " "), session.branch, session.tool, session.scope]
        facts.append("ended" if session.ended else "open")
        rows.append(
            f"[{session.short_id}] {one_line(session.goal, 100)} ({one_line('; '.join(filter(None, facts)))})"
        )
        rows += _saved(session.summaries[:1], session.prompts)
    if found.summaries or found.prompts:
        rows += ["Outside any session:", *_saved(found.summaries, found.prompts)]
    return "\n".join(rows) or 'No sessions yet. Start one: git mem session start "GOAL"'


def _saved(summaries: Sequence[Memory], prompts: Sequence[Memory]) -> list[str]:
    rows = [f"  [{m.short_id}] {m.created[:10]}\n{indented(m.text, '    ')}" for m in summaries]
    return rows + [f"  [{prompt.short_id}] {prompt.title}" for prompt in prompts]
