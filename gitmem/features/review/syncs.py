"""What `sync` did to the section on a branch. A squash merge leaves no other trace of it."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitmem.cache import queries
from gitmem.cache.tables import SYNCS
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.store.events import Event
from gitmem.text import counted

_ACTIONS = ("listed", "stale", "retired")
_STEPS_IN_AN_EVENT = 5000


class Step(NamedTuple):
    """One line, which one run of `sync` listed, dropped as stale, or removed as retired."""

    memory: str
    action: str
    revision: str
    series: str  # shared by the runs that go into one pull request
    event: Event


def record(writer: Writer, series: str, steps: Mapping[str, tuple[str, str]]) -> None:
    """`steps` has an action and a revision for each memory."""
    listed = list(steps.items())
    for start in range(0, len(listed), _STEPS_IN_AN_EVENT):
        parts: dict[str, dict[str, str]] = {}
        for id, (action, revision) in listed[start : start + _STEPS_IN_AN_EVENT]:
            parts.setdefault(action, {})[id] = revision
        writer.subject = f"Sync {counted(len(listed), 'line')} on {writer.origin.branch or 'a detached HEAD'}"
        writer.create({"text": writer.subject, "details": {"series": series, **parts}}, collection=SYNCS)


def steps_of(ws: Workspace, ids: Collection[str] | None = None) -> list[Step]:
    """Oldest first. With `ids`, only the runs that touched one of them."""
    terms = [] if ids is None else [("line", ids)]
    numbers = queries.select(ws.cache, collection=SYNCS, scopes=["team"], terms=terms)
    steps = []
    for entry in queries.load(ws.cache, numbers[::-1]):
        event, details = entry.record.first, entry.record.first.data.get("details", {})
        for action in _ACTIONS:
            if isinstance(part := details.get(action), dict):
                series = str(details.get("series"))
                steps += [Step(id, action, str(revision), series, event) for id, revision in part.items()]
    return steps
