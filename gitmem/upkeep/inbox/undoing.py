"""Records what a decision writes and marks, and takes it back by adding the opposite events."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from gitmem.core import changes
from gitmem.core.memory import Memory
from gitmem.core.stamps import changed
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.review import marks
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.util import dates
from gitmem.util.errors import InputError

_MOST_KEPT = 100
_OPPOSITE_EDGE = {"relate": "unrelate", "unrelate": "relate"}
# `opposites` has the ids of the events that its undo added, once there was one.
_SCHEMA = """CREATE TABLE IF NOT EXISTS decisions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, tool TEXT, effects TEXT, opposites TEXT);"""


class _Effect(NamedTuple):
    """What one decision did to one memory. The lists hold the ids of events."""

    scope: str
    id: str
    earlier: list[str]
    added: list[str]
    place: str  # of the marks
    marked_before: list[str]
    marked_after: list[str]


class Recording:
    number: int | None = None  # for `undo`. It is set when the block ends, if anything was done.


@contextmanager
def recording(ws: Workspace) -> Iterator[Recording]:
    recorded, change, started, before = Recording(), ws.cache.change, dates.now(), _marked_here(ws)
    yield recorded
    after, place, effects = _marked_here(ws), marks.places_here(ws)[-1], []
    for _, scope, record in queries.load(ws.cache, queries.changed_since(ws.cache, change)):
        added = [
            e.id for e in record.events if e.recorded > started and e.origin.tool == ws.tool and not e.derived
        ]
        earlier = [event.id for event in record.events if event.id not in added]
        marked = [each.get(record.id, []) if scope == "team" else [] for each in (before, after)]
        if added or marked[0] != marked[1]:
            effects.append(_Effect(scope, record.id, earlier, added, place, *marked))
    if effects:
        sql = "INSERT INTO decisions (tool, effects) VALUES (?, ?) RETURNING number"
        recorded.number = ws.local.rows(sql, [ws.tool, json.dumps(effects)], schema=_SCHEMA)[0][0]
        ws.local.rows(
            "DELETE FROM decisions WHERE number + ? <= ?", [_MOST_KEPT, recorded.number], schema=_SCHEMA
        )


def undo(ws: Workspace, number: int | None = None) -> list[Memory]:
    """Take back that decision, or else this tool's last. Refused if one of its memories has changed since."""
    number, effects = _decision(ws, number)
    with ExitStack() as stack:
        writers = {
            scope: stack.enter_context(writing(ws, scope)) for scope in sorted({e.scope for e in effects})
        }
        found, cancelled = _views(ws, effects), _cancelled(ws)
        committed = {
            m.event for m in marks.on_memories(ws, [e.id for e in effects]) if m.held_by or m.written_after
        }
        copies: dict[str, str] = {}
        for effect, view in found:
            _require_undoable(ws, effect, view, cancelled)
            copies |= _take_back(writers[effect.scope], view, effect)
    opposites = [event.id for writer in writers.values() for event in writer.events + writer.foreign]
    sql = "UPDATE decisions SET opposites = ? WHERE number = ?"
    ws.local.rows(sql, [json.dumps(opposites), number], schema=_SCHEMA)
    # What a commit has recorded is taken back by the next one, so that undo stays marked like any change.
    _mark_as_before(ws, [e for e in effects if e.scope == "team" and committed.isdisjoint(e.added)], copies)
    return [view.memory for _, view in _views(ws, effects)]


def _marked_here(ws: Workspace) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for mark in marks.waiting_at(ws, marks.places_here(ws)):
        found.setdefault(mark.memory, []).append(mark.event)
    return found


def _decision(ws: Workspace, number: int | None) -> tuple[int, list[_Effect]]:
    sql = "SELECT number, effects FROM decisions WHERE opposites IS NULL AND tool = ? ORDER BY number DESC"
    for each, effects in ws.local.rows(sql, [ws.tool], schema=_SCHEMA):
        if number in (None, each):
            return each, [_Effect(*effect) for effect in json.loads(effects)]
    raise InputError("There is nothing to undo.", hint="`git mem restore ID` brings back a forgotten memory.")


def _views(ws: Workspace, effects: Sequence[_Effect]) -> list[tuple[_Effect, View]]:
    by_key = {(effect.scope, effect.id): effect for effect in effects}
    stored = (row for effect in effects for row in queries.starting_with(ws.cache, effect.id))
    numbers = dict.fromkeys(number for number, scope, id, _ in stored if (scope, id) in by_key)
    return [(by_key[view.scope, view.record.id], view) for view in views(ws, list(numbers))]


def _cancelled(ws: Workspace) -> set[str]:
    """The events of the decisions that were undone, and of their undos. They are no change."""
    found: set[str] = set()
    sql = "SELECT effects, opposites FROM decisions WHERE opposites NOTNULL"
    for effects, opposites in ws.local.rows(sql, schema=_SCHEMA):
        found.update(json.loads(opposites), *(_Effect(*effect).added for effect in json.loads(effects)))
    return found


def _require_undoable(ws: Workspace, effect: _Effect, view: View, cancelled: set[str]) -> None:
    if {event.id for event in view.record.events}.difference(effect.earlier, effect.added, cancelled):
        raise changed(view.memory)
    if effect.marked_before == effect.marked_after:
        return
    places, short_id = marks.places_here(ws), view.memory.short_id
    if effect.place not in places:
        raise InputError(
            f"Nothing was undone: {short_id} was decided on another branch.", hint="Switch back to it first."
        )
    accepted = set(effect.marked_after).difference(effect.marked_before).intersection(effect.earlier)
    unwritten = {mark.event for mark in marks.waiting_at(ws, places, [effect.id]) if not mark.written_after}
    if accepted - unwritten and not effect.added:
        raise InputError(
            f"Nothing was undone: the file of {short_id} is written or committed already.",
            hint="Change its file in .gitmem/ back with git, or edit or forget the memory.",
        )


def _take_back(writer: Writer, view: View, effect: _Effect) -> dict[str, str]:
    """Returns, by the id of each event that had to be written anew, that of its copy."""
    record, undone, copies = view.record, [], dict[str, str]()
    if not effect.earlier:
        changes.undo_saving(writer, record)
        return {}
    earlier = [event for event in record.events if event.id in effect.earlier]
    for event in [event for event in reversed(record.events) if event.id in effect.added]:
        if event.type == "restore":
            # A `restore` cannot be undone, so what it took back is written anew.
            copies |= {e.id: _copy(writer, view, e) for e in earlier if e.id in event.data["undoes"]}
        elif event.type in _OPPOSITE_EDGE:
            writer.add(_OPPOSITE_EDGE[event.type], record, event.data)
        elif event.type == "annotate":
            writer.add(
                "annotate", record, {"name": event.data["name"], "value": {}, "supersedes": [event.id]}
            )
        else:
            undone.append(event.id)
    if undone:
        writer.add("restore", record, {"undoes": undone})
    return copies


def _copy(writer: Writer, view: View, original: Event) -> str:
    """It keeps its author. A teammate's change must not count as this clone's own, which would be trusted."""
    ours, writer.origin = writer.origin, original.origin
    copy = writer.add(original.type, view.record, original.data, since=original.since)
    writer.origin = ours
    if not writer.ws.local.written_here([original.id]):
        writer.foreign.append(writer.events.pop())
    return copy.id


def _mark_as_before(ws: Workspace, effects: Sequence[_Effect], copies: dict[str, str]) -> None:
    wanted = {copies.get(id, id) for effect in effects for id in effect.marked_before}
    now = marks.waiting_at(ws, marks.places_here(ws), [effect.id for effect in effects])
    marks.unmark(ws, [mark for mark in now if mark.event not in wanted])
    missing = wanted.difference(mark.event for mark in now)
    marks.mark(ws, [e for _, view in _views(ws, effects) for e in view.record.events if e.id in missing])
