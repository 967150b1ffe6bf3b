"""Decides which lines `sync` adds, rewrites and removes."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitmem.cache import queries
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.features.review.branch import Branch
from gitmem.features.review.records import numbers_of, said_by
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.judge import Judge
from gitmem.section.lines import Line, make_line
from gitmem.store.events import Event
from gitmem.store.fold import Record, Revision, fold

_VOUCHING = ("remember", "edit", "confirm", "repeat", "restore")


class Edit(NamedTuple):
    action: str  # listed, stale, retired or purged
    revision: str
    line: Line | None = None
    pinned: bool | None = None  # None leaves a line in the file that it is in
    rank: tuple[object, ...] = ()  # who gets the room first


class Plan(NamedTuple):
    edits: dict[str, Edit]
    left: list[View]  # whose lines differ because a person changed them


class Planner:
    def __init__(
        self,
        ws: Workspace,
        branch: Branch,
        judge: Judge,
        *,
        first: bool = False,
        all: bool = False,
        named: Collection[View] = (),
        unstaged: Mapping[str, Line] | None = None,
    ) -> None:
        """`unstaged` holds the working file's lines, when the plan is for the staged one."""
        self._ws, self._branch, self._judge = ws, branch, judge
        self._first, self._all, self._unstaged = first, all, unstaged
        self._named = {view.record.id: view for view in named}
        self._ours = frozenset[str]()

    def plan(self, lines: Mapping[str, Line]) -> Plan:
        ws, purged = self._ws, queries.purged_ids(self._ws.cache)
        plan = Plan({id: Edit("purged", "") for id in lines if id in purged}, [])
        rows = ws.cache.rows("SELECT id, memory FROM events WHERE scope = 'team'")
        self._ours = ws.local.written_here([id for id, _ in rows])
        ids = {memory for id, memory in rows if self._all or id in self._ours}
        ids |= {*lines, *self._named, *self._branch.last_here}
        found = [self._named.get(v.record.id, v) for v in views(ws, numbers_of(ws, ids), judge=self._judge)]
        said = {v.record.id: r for v in found if (r := said_by(lines.get(v.record.id), _whole(v)))}
        outdated = self._outdated(said)
        for view in found:
            id = view.record.id
            edit, undoes = self._edit(view, lines.get(id), said.get(id), id in outdated)
            if edit and undoes and not (self._all or self._first or id in self._named):
                plan.left.append(view)
            elif edit:
                plan.edits[id] = edit
        return plan

    def _outdated(self, said: Mapping[str, Revision]) -> set[str]:
        """The lines that this branch made stale."""
        branch, verdicts = self._branch, self._judge.verdicts(list(said.values()))
        stale = [id for id, verdict in zip(said, verdicts, strict=True) if verdict.freshness == "stale"]
        if not stale or self._all or branch.is_default:
            return set(stale)
        before = self._judge.against(Commit(self._ws.repo, branch.base)).verdicts([said[id] for id in stale])
        return {
            id
            for id, was in zip(stale, before, strict=True)
            if was.freshness != "stale" or id not in branch.base_lines or id in self._named
        }

    def _edit(
        self, view: View, line: Line | None, said: Revision | None, outdated: bool
    ) -> tuple[Edit | None, bool]:
        """What the line needs, and whether that would undo what a person did to it."""
        memory, id = view.memory, view.record.id
        forced = self._all or id in self._named
        by_hand = line is not None and said is None
        last = self._branch.last_here.get(id)
        if memory.state != "active":
            own = [event for event in view.record.retirements if event.id in self._ours]
            if line and (own or forced):
                put_back = bool(own) and self._is_put_back(id, "retired", own[-1].recorded)
                return Edit("retired", view.revision.id), by_hand or put_back
        elif not memory.withheld:
            vouched = [event for event in self._vouching(view) if self._first or self._branch.owns(event)]
            pending = [event for event in vouched if self._is_pending(event)]
            returns = last is not None and (last.action, last.revision) == ("stale", view.revision.id)
            if forced or pending or (returns and line is None) or self._is_unstaged(view, line):
                gone = (
                    line is None and id in self._branch.base_lines and (not last or last.action == "listed")
                )
                return self._listing(view, line, pending, forced), by_hand or gone
            proposed = last and last.revision == view.revision.id and self._branch.is_recent(last)
            if proposed and not (memory.approved or (line and line.says(view.revision)) or outdated):
                return self._listing(view, line, [], forced), True
        if outdated and said:
            return Edit("stale", said.id), self._is_put_back(id, "stale", "")
        return None, False

    def _vouching(self, view: View) -> list[Event]:
        """This clone's events that stand behind the text as it is now."""
        events = view.record.events
        return [
            event
            for event in events[events.index(view.revision.event) :]
            if event.id in self._ours
            and (event.type in _VOUCHING or (event.type == "label" and _shows_in_line(view, event)))
            and view.record.revisions.get(event.data.get("revision", ""), view.revision) is view.revision
        ]

    def _is_pending(self, event: Event) -> bool:
        """Each event is proposed once. If its line is gone after that, someone took it out."""
        last = self._branch.last.get(event.memory)
        return self._first or last is None or last.event.recorded < event.recorded

    def _is_unstaged(self, view: View, staged: Line | None) -> bool:
        """Whether an earlier `sync` wrote this line, and it was not staged."""
        last, line = self._branch.last.get(view.record.id), (self._unstaged or {}).get(view.record.id)
        listed = last is not None and (last.action, last.revision) == ("listed", view.revision.id)
        return listed and line is not None and line.says(view.revision) and not line.same_as(staged)

    def _is_put_back(self, id: str, action: str, since: str) -> bool:
        last = self._branch.last_here.get(id)
        if last is None or last.action != action or last.event.recorded < since:
            return False
        return (self._unstaged is None or id in self._unstaged) and self._branch.is_recent(last)

    def _listing(self, view: View, line: Line | None, pending: list[Event], forced: bool) -> Edit:
        memory, labels = (
            view.memory,
            {name for event in pending if event.type == "label" for name in event.data},
        )
        kind = line.kind if line and line.kind and not (forced or "kind" in labels) else memory.kind
        wanted = make_line(memory.id, memory.text, kind, memory.links)
        if line is None and wanted.same_as(landed := self._branch.base_lines.get(memory.id)):
            wanted = landed or wanted
        moves = line is None or "pinned" in labels or (forced and memory.pinned)
        return Edit(
            "listed",
            view.revision.id,
            line if line and line.same_as(wanted) else wanted,
            memory.pinned if moves else None,
            (memory.kind in ("history", "measurement"), memory.kind != "pitfall", memory.created, memory.id),
        )


def _whole(view: View) -> Record | None:
    """A line may say what a teammate proposes."""
    return fold(view.record.events) if view.memory.proposed else view.record


def _shows_in_line(view: View, label: Event) -> bool:
    """Pinning a teammate's memory vouches for it; sorting it into a kind does not."""
    memory = view.memory
    known = memory.approved or memory.written_here
    return bool(label.data.get("pinned") or (known and label.data.keys() & {"kind", "pinned"}))
