"""Notes the events that an action adds, and takes them back by adding their opposites."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.stamps import changed
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer, writing
from gitmem.review.filed import label_data, labels_set_by
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.store.fold import fold
from gitmem.util import dates

_OPPOSITE_EDGE = {"relate": "unrelate", "unrelate": "relate"}


class Step(NamedTuple):
    """What one action added to one memory."""

    scope: str
    id: str
    earlier: list[Event]
    added: list[Event]


@contextmanager
def recording(ws: Workspace) -> Iterator[list[Step]]:
    """The list is filled when the block ends."""
    steps: list[Step] = []
    change, started = ws.cache.change, dates.now()
    yield steps
    for _, scope, record in queries.load(ws.cache, queries.changed_since(ws.cache, change)):
        added = [
            e for e in record.events if e.recorded > started and e.origin.tool == ws.tool and not e.derived
        ]
        earlier = [event for event in record.events if event not in added]
        if added:
            steps.append(Step(scope, record.id, earlier, added))


def undo(ws: Workspace, steps: Sequence[Step], cancelled: set[str]) -> None:
    """Refused if a memory has changed since. Changes that were undone, which are in `cancelled`, do not count."""
    by_key = {(step.scope, step.id): step for step in steps}
    with recording(ws) as opposites, ExitStack() as stack:
        writers = {
            scope: stack.enter_context(writing(ws, scope)) for scope in sorted({s.scope for s in steps})
        }
        stored = (row for step in steps for row in queries.starting_with(ws.cache, step.id))
        for view in views(ws, [number for number, scope, id, _ in stored if (scope, id) in by_key]):
            step = by_key[view.scope, view.record.id]
            _require_unchanged(ws, view, step, cancelled)
            _take_back(writers[view.scope], view, step)
    cancelled.update(event.id for step in (*steps, *opposites) for event in step.added)


def _require_unchanged(ws: Workspace, view: View, step: Step, cancelled: set[str]) -> None:
    known = {event.id for event in (*step.earlier, *step.added)}
    if not all(event.id in known or event.id in cancelled for event in view.record.events):
        raise changed(view.memory)


def _take_back(writer: Writer, view: View, step: Step) -> None:
    if not step.earlier:
        changes.undo_saving(writer, view.record)
        return
    undone = []
    for event in reversed(step.added):
        if event.type == "label":
            _label_as_before(writer, view, event, step.earlier)
        elif event.type == "restore":
            _do_again(writer, view, event, step.earlier)
        elif event.type in _OPPOSITE_EDGE:
            writer.add(_OPPOSITE_EDGE[event.type], view.record, event.data)
        elif event.type == "annotate":
            writer.add(
                "annotate", view.record, {"name": event.data["name"], "value": {}, "supersedes": [event.id]}
            )
        else:
            undone.append(event.id)
    if undone:
        writer.add("restore", view.record, {"undoes": undone})


def _label_as_before(writer: Writer, view: View, label: Event, earlier: list[Event]) -> None:
    before, after = fold(earlier), fold([*earlier, label])
    assert before and after
    data = label_data(after, {name: before.labels[name] for name in labels_set_by(label)})
    last_setter = next((event for event in reversed(earlier) if event.type == "label"), None)
    if data:
        _add_in_place_of(writer, view, last_setter or label, data)


def _do_again(writer: Writer, view: View, restore: Event, earlier: list[Event]) -> None:
    """A `restore` cannot be undone, so what it took back is written anew."""
    taken_back = [event for event in earlier if event.id in restore.data["undoes"]]
    for event in taken_back:
        _add_in_place_of(writer, view, event, event.data)


def _add_in_place_of(writer: Writer, view: View, original: Event, data: dict[str, Any]) -> None:
    """What a teammate proposed returns as a proposal. As this clone's own change, it would skip review."""
    writer.add(original.type, view.record, data)
    if not writer.ws.local.written_here([original.id]):
        writer.foreign.append(writer.events.pop())
