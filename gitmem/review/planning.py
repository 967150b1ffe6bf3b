"""Decides which entries `sync` adds, rewrites and removes. This is rule 5 of docs/review.md."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from gitmem.core.approval import default_entries
from gitmem.core.lookup import Filter, select
from gitmem.core.source_notes import note_paths
from gitmem.core.unreviewed import labels_set_by
from gitmem.core.views import View, views
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.judge import Judge
from gitmem.review import syncs
from gitmem.review.branch import Branch
from gitmem.review.comparing_entries import findings
from gitmem.review.entry_history import Change, changes_of
from gitmem.review.layouts import Layout
from gitmem.review.placing import Edit
from gitmem.review.syncs import Step
from gitmem.section.entry import Entry, differing_labels, said_by, target
from gitmem.store.cache import queries, review_tables
from gitmem.store.events import Event
from gitmem.store.fold import Record, Revision, fold
from gitmem.store.links import Link

_REMOVALS = ("retired", "stale")


class Plan(NamedTuple):
    edits: dict[str, Edit]
    left: list[View]  # whose entries differ because a person changed them
    series: str | None = None  # that the branch goes on with


class _Case(NamedTuple):
    """One memory, and all that bears on its entry."""

    view: View
    entry: Entry | None
    news: list[Event]  # this branch's, which no `sync` has listed
    last: Step | None  # on this branch
    is_forced: bool

    @property
    def record(self) -> Record:
        """With the changes that await review, since the entry may say what a teammate proposes."""
        return fold(self.view.record.events) or self.view.record

    @property
    def is_edited_by_hand(self) -> bool:
        return self.entry is not None and not self.entry.revisions_in(self.record)


def needs_no_entry(view: View) -> bool:
    """Whether it says no more than the tracked note that it rests on, which is reviewed like any other file."""
    memory = view.memory
    return bool(note_paths(memory.links)) and not (memory.pinned or memory.when)


class Planner:
    def __init__(
        self,
        ws: Workspace,
        layout: Layout,
        judge: Judge,
        *,
        first: bool = False,
        all: bool = False,
        named: Collection[View] = (),
        working: Layout | None = None,
    ) -> None:
        """`working` is the working tree's layout, when the plan is for the staged one."""
        self._ws, self._layout, self._judge, self._branch = ws, layout, judge, Branch(ws)
        self._first, self._all, self._working = first, all, working
        self._named = {view.record.id: view for view in named}
        self._differing = findings(ws).differing
        self._lasts: dict[str, Step] = {}  # what `sync` last did to each entry on this branch
        self._ours = frozenset[str]()  # events
        self._on_default_branch: Collection[str] = ()

    def plan(self) -> Plan:
        purged = self._layout.entries(queries.purged_ids(self._ws.cache))
        edits, left = {id: Edit("purged", "", 0) for id in purged}, []
        cases = self._cases(self._layout.changed_ids())
        outdated = set() if self._layout.is_folder else self._outdated(cases)
        for case in cases:
            edit = self._edit(case, case.view.record.id in outdated)
            if edit and self._would_undo(case, edit):
                left.append(case.view)
                edit = self._deletion(case)
            if edit:
                edits[case.view.record.id] = edit
        return Plan(edits, left, self._series())

    def _series(self) -> str | None:
        """A series goes on while an entry of it awaits review."""
        waiting = [
            step for id, step in self._lasts.items() if step.action == "listed" and self._is_waiting(id)
        ]
        return max(waiting, key=lambda step: step.order).series if waiting else None

    def _cases(self, listed: Collection[str]) -> list[_Case]:
        ws = self._ws
        others = {*listed, *self._differing, *self._named}
        if not self._layout.is_folder:
            others |= review_tables.entry_ids(ws.cache)  # A line that this branch dropped may hold again.
        memories = review_tables.events_of_unlisted(ws.cache, others)
        self._ours = ws.local.written_here(memories)
        steps = self._own_steps({*memories.values()})
        ids = {memories[event] for event in self._ours} | self._lasts.keys() | self._named.keys()
        if self._all:
            numbers = select(ws, Filter(scope="team"), retired=True)
        else:
            numbers = queries.team_memories(ws.cache, ids if self._layout.is_folder else {*ids, *listed})
        found = [self._named.get(view.record.id, view) for view in views(ws, numbers, judge=self._judge)]
        entries = self._layout.entries([view.record.id for view in found])
        self._on_default_branch = default_entries(ws, [view.record.id for view in found]).keys()
        cases = []
        for view in found:
            id = view.record.id
            is_forced = self._all or id in self._named
            if (
                entries.get(id, True) or id in self._named
            ):  # A file that cannot be read is a person's to mend.
                news = self._news(view, steps.get(id, []))
                cases.append(_Case(view, entries.get(id), news, self._lasts.get(id), is_forced))
        return cases

    def _own_steps(self, ids: set[str]) -> dict[str, list[Step]]:
        every = syncs.steps_of(self._ws, ids)
        runs = {step.event.id: step.event for steps in every.values() for step in steps}
        ours = self._ws.local.written_here(runs)
        here = {id for id in ours if self._branch.made(runs[id])}
        self._lasts = {
            step.memory: step for steps in every.values() for step in steps if step.event.id in here
        }
        return {id: [step for step in steps if step.event.id in ours] for id, steps in every.items()}

    def _news(self, view: View, steps: list[Step]) -> list[Event]:
        """Each event is put up for review once."""
        own = [event for event in view.record.events if event.id in self._ours]
        if self._first:
            return own
        return [e for e in own if not any(step.follows(e) for step in steps) and self._branch.owns(e)]

    def _outdated(self, cases: list[_Case]) -> set[str]:
        """The lines that this branch made stale."""
        said = {case.view.record.id: said_by(case.entry, case.record) for case in cases}
        stale = _stale({id: revision for id, revision in said.items() if revision}, self._judge)
        if not stale or self._all or self._branch.is_default:
            return set(stale)
        before = _stale(stale, self._judge.against(Commit(self._ws.repo, self._branch.base)))
        inherited = before.keys() & self._on_default_branch
        return stale.keys() - (inherited - self._named.keys())

    def _edit(self, case: _Case, is_outdated: bool) -> Edit | None:
        """What the entry needs."""
        view, edit = case.view, self._unstaged(case)
        if edit is None and view.memory.state != "active":
            edit = _retirement(case)
        elif edit is None and not view.memory.withheld:
            edit = self._listing(case)
        said = said_by(case.entry, case.record) if is_outdated else None
        return edit or (said and Edit("stale", said.id, view.record.events[-1].clock))

    def _unstaged(self, case: _Case) -> Edit | None:
        """What an earlier `sync` did to the working tree, if that was not staged."""
        last = case.last
        if self._working is None or last is None or case.news:
            return None
        working = self._working.entries([last.memory]).get(last.memory)
        if not _is_only_in(working, case, last) or self._was_committed(case):
            return None
        return Edit(last.action, last.revision, last.clock or 0, working, rank=_rank(case.view))

    def _listing(self, case: _Case) -> Edit | None:
        view, entry = case.view, case.entry
        news = [event for event in case.news if self._vouches(case, event)]
        is_whole = case.is_forced or self._is_due_again(case)
        if not (is_whole or news) or self._is_reviewed_elsewhere(case):
            return None
        named = _labels_set_by(news)
        wanted = self._wanted(case, news, None if is_whole else named)
        pinned = view.memory.pinned if _may_change_files(case, named) else None
        if wanted.same_as(entry):
            # A line may still have to move between the list's two files.
            is_final = self._layout.is_folder or (pinned is None and not case.is_forced)
            return None if is_final else _as_edit(case, entry, pinned)
        return _as_edit(case, wanted, pinned)

    def _is_reviewed_elsewhere(self, case: _Case) -> bool:
        return case.entry is None and case.view.record.id not in self._named and needs_no_entry(case.view)

    def _wanted(self, case: _Case, news: list[Event], changed: set[str] | None) -> Entry:
        """With `changed`, the names of some labels, the entry keeps all that the news did not change."""
        view, entry = case.view, case.entry
        labels = view.record.labels | _labels_but(entry, changed)
        relinks = [version.links for version in view.revision.versions if version.event in news]
        wanted = self._layout.make(view.record, view.memory.text, [view.memory.links, *relinks][-1], labels)
        only_labels = changed is not None and all(event.type == "label" for event in news)
        return wanted.worded_as(entry) if only_labels or wanted.same_wording(entry) else wanted

    def _vouches(self, case: _Case, event: Event) -> bool:
        """Whether this event of ours stands behind the memory as it is now, and belongs in its entry."""
        view = case.view
        if event.type == "label":
            # Pinning a teammate's memory vouches for it; sorting it into a kind does not.
            return bool(event.data.get("pinned")) or view.memory.approved or view.memory.written_here
        if event.type == "confirm":
            is_current = view.record.revisions.get(event.data["revision"]) is view.revision
            return is_current and (not self._layout.is_folder or _changes_links(case, event))
        if event.type in ("remember", "edit"):
            return view.record.revisions.get(event.id) is view.revision
        return event.type in ("repeat", "restore")

    def _is_due_again(self, case: _Case) -> bool:
        """Whether what `sync` listed on this branch has vanished before it landed, or a stale line holds again."""
        last = case.last
        if last is None or case.view.record.revisions.get(last.revision) is not case.view.revision:
            return False
        if last.action == "stale":
            return case.entry is None
        if last.action not in ("listed", "labelled") or not self._is_waiting(last.memory):
            return False
        return last.action == "labelled" or not _shows(last, case.entry, case.record, strictly=True)

    def _is_waiting(self, id: str) -> bool:
        return id in self._differing or id not in self._on_default_branch

    def _would_undo(self, case: _Case, edit: Edit) -> bool:
        """Whether a person did to the entry what this edit would take back."""
        if case.is_forced or self._first or edit == self._unstaged(case):
            return False
        if case.is_edited_by_hand:
            return True
        if case.last and _repeats(case, case.last, edit):
            return self._was_committed(case) or self._rest_of_run_stands(case.last)
        # It was deleted here, or this branch is older than the entry, and would add the file a second time.
        is_missing = case.entry is None and case.view.record.id in self._on_default_branch
        return is_missing and not _last_was(case, *_REMOVALS)

    def _deletion(self, case: _Case) -> Edit | None:
        """A commit may yet be amended, and leave no trace of the entry that a person took out."""
        if self._working and case.entry is None and case.last and case.last.action == "listed":
            return Edit("deleted", case.last.revision, case.last.clock or 0)
        return None

    def _was_committed(self, case: _Case) -> bool:
        """Whether a commit on this branch holds what `sync` last did."""
        last = case.last
        changes = self._history.get(case.view.record.id, ())
        return last is not None and any(_shows(last, change.after, case.record) for change in changes)

    def _rest_of_run_stands(self, step: Step) -> bool:
        """A reset takes a whole run with it. A person takes out one entry."""
        others = [
            other for other in syncs.beside(step) if other.action == "listed" and other.clock is not None
        ]
        waiting = {other.memory for other in others} - default_entries(
            self._ws, [o.memory for o in others]
        ).keys()
        return bool((self._working or self._layout).entries(waiting))

    @cached_property
    def _history(self) -> dict[str, list[Change]]:
        head, base = self._branch.head, self._branch.base
        return changes_of(self._ws.repo, self._lasts, head, base) if head and head != base else {}


def _last_was(case: _Case, *actions: str) -> bool:
    return case.last is not None and case.last.action in actions


def _retirement(case: _Case) -> Edit | None:
    record = case.view.record
    is_due = any(event in record.retirements for event in case.news) or _last_was(case, "retired")
    if case.entry and (case.is_forced or is_due):
        return Edit("retired", case.view.revision.id, record.events[-1].clock)
    return None


def _as_edit(case: _Case, wanted: Entry | None, pinned: bool | None) -> Edit:
    view = case.view
    action = "labelled" if case.entry and wanted and case.entry.has_text(wanted.text) else "listed"
    return Edit(action, view.revision.id, view.record.events[-1].clock, wanted, pinned, _rank(view))


def _repeats(case: _Case, last: Step, edit: Edit) -> bool:
    """Whether `sync` has done this before, and nothing new asks for it."""
    is_same = (last.action in _REMOVALS) == (edit.action in _REMOVALS)
    return is_same and (not case.news or edit.action == "stale")


def _is_only_in(working: Entry | None, case: _Case, last: Step) -> bool:
    """Whether the working tree shows the last step, and the index does not."""
    if last.action == "deleted" or case.is_edited_by_hand:
        return False
    if case.entry is None:
        return working is not None and last.action not in _REMOVALS
    return not case.entry.same_as(working) and _shows(last, working, case.record, strictly=True)


def _may_change_files(case: _Case, labels: set[str]) -> bool:
    """Whether its pin decides which of the list's two files a line is in."""
    return case.entry is None or "pinned" in labels or (case.is_forced and case.view.memory.pinned)


def _labels_set_by(events: list[Event]) -> set[str]:
    return {name for event in events if event.type == "label" for name in labels_set_by(event)}


def _labels_but(entry: Entry | None, changed: set[str] | None) -> dict[str, Any]:
    if entry is None or changed is None:
        return {}
    return {name: value for name, value in entry.labels.items() if name not in changed}


def _shows(step: Step, entry: Entry | None, record: Record, *, strictly: bool = False) -> bool:
    """Whether the entry is as that step left it. Unless `strictly`, a person may have edited it since."""
    if step.action in _REMOVALS or entry is None:
        return step.action in _REMOVALS and entry is None
    said = entry.revisions_in(record)
    if step.action == "labelled" and differing_labels(entry.labels, record.labels):
        return False
    return record.revisions.get(step.revision) in said or not (said or strictly)


def _changes_links(case: _Case, confirmation: Event) -> bool:
    links = {target(Link.from_stored(link)) for link in confirmation.data["links"]}
    return case.entry is not None and links != case.entry.targets


def _stale(revisions: Mapping[str, Revision], judge: Judge) -> dict[str, Revision]:
    verdicts = zip(revisions, judge.verdicts(list(revisions.values())), strict=True)
    return {id: revisions[id] for id, verdict in verdicts if verdict.freshness == "stale"}


def _rank(view: View) -> tuple[object, ...]:
    memory = view.memory
    return memory.kind in ("history", "measurement"), memory.kind != "pitfall", memory.created, memory.id
