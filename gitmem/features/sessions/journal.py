"""Agent sessions, their summaries and saved prompts: three collections that recall does not search."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem.cache import queries
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.memory import Memory
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, active
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.errors import InputError
from gitmem.text import one_line

_LOADED_AT_ONCE = 20


class Session(NamedTuple):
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


def start(ws: Workspace, goal: str, scope: str | None) -> Session:
    return _sessions(ws, [_save(ws, "sessions", clean_text(goal), None, scope or "private")])[0]


def end(ws: Workspace, id: str | None) -> Session:
    view = _named(ws, id) if id else _open_session(ws)
    if view is None:
        raise InputError("No session is open on this branch.", hint="`git mem session list` shows them all.")
    if not view.record.annotations("end"):
        with writing(ws, view.scope) as writer:
            writer.add("annotate", view.record, {"name": "end", "value": {}})
    return _sessions(ws, [find(ws, view.memory.id)])[0]


def summarise(
    ws: Workspace, goal: str | None, findings: Sequence[str], next_steps: Sequence[str], scope: str | None
) -> Memory:
    """Needs no open session; within one, its goal is the default."""
    session = _open_session(ws)
    # A private session's goal must not ride along in a summary that is shared.
    if session and scope not in (None, "private", session.scope):
        session = None
    goal = goal or (session.memory.text if session else None)
    lists = {"Findings": [*map(clean_text, findings)], "Next steps": [*map(clean_text, next_steps)]}
    if not any(lists.values()):
        raise InputError("The summary is empty.", hint="Give at least one finding or next step.")
    rows = [f"Goal: {one_line(goal)}"] if goal else []
    for heading, items in lists.items():
        rows += [f"{heading}:", *(f"- {one_line(item)}" for item in items)] if items else []
    details = {"goal": goal, "findings": lists["Findings"], "next_steps": lists["Next steps"]}
    details["session"] = session.memory.id if session else None
    return _save(ws, "summaries", clean_text("\n".join(rows)), details, scope or "private").memory


def save_prompt(ws: Workspace, text: str, scope: str | None) -> Memory:
    session = _open_session(ws)
    within = session and scope in (None, "private", session.scope)
    details = {"session": session.memory.id} if session and within else None
    return _save(ws, "prompts", clean_text(text), details, scope or "private").memory


def sessions(ws: Workspace, limit: int | None) -> list[Session]:
    return _sessions(ws, listed(ws, Filter(collection="sessions"), limit=limit))


def outside_sessions(ws: Workspace, collection: str, limit: int | None) -> list[Memory]:
    found = [view.memory for view in listed(ws, Filter(collection=collection))]
    return [memory for memory in found if not memory.details.get("session")][:limit]


def last_summary(ws: Workspace) -> Memory | None:
    """The newest that was written in this clone, on this branch. A teammate's is never delivered unasked."""
    return view.memory if (view := _newest_here(ws, "summaries")) else None


def _newest_here(ws: Workspace, collection: str) -> View | None:
    numbers = queries.select(ws.cache, collection=collection, scopes=SCOPES)
    for first in range(0, len(numbers), _LOADED_AT_ONCE):
        for view in active(ws, numbers[first : first + _LOADED_AT_ONCE]):
            if _is_from_here(ws, view):
                return view
    return None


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


def _save(ws: Workspace, collection: str, text: str, details: dict[str, Any] | None, scope: str) -> View:
    with writing(ws, scope.strip().lower()) as writer:
        event = writer.create({"text": text, "details": details}, collection=collection)
    return find(ws, f"{collection}#{event.memory}")


def _sessions(ws: Workspace, found: Sequence[View]) -> list[Session]:
    summaries, prompts = (
        [view.memory for view in listed(ws, Filter(collection=name))] for name in ("summaries", "prompts")
    )
    return [
        Session(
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
