"""What became of the changes that `sync` listed and that never landed. These are rules 6 and 7 of docs/review.md.

The answers are never stored on the ref, so each ends as soon as the entry lands.
"""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitmem.core.approval import Default, branch_prefix, default_entries, records_of
from gitmem.core.unreviewed import Outcome
from gitmem.core.workspace import Workspace
from gitmem.git.partial import missing
from gitmem.review.branch import unmerged_tips
from gitmem.review.comparing_entries import Findings
from gitmem.review.entry_history import changes_of
from gitmem.review.knowledge import Knowledge, point_of
from gitmem.review.syncs import Step, steps_in, steps_of
from gitmem.section.document import OVERFLOW
from gitmem.section.entry import Entry, said_by
from gitmem.section.markers import FILE, FOLDER
from gitmem.section.working_tree import entries_on_disk
from gitmem.store.fold import Record

Tips = dict[str, str | None]
_ASKED_FIRST = 20  # entries of a series, which may have thousands
_TIME_TO_PUSH = timedelta(days=7)
_BEFORE_ALL = (-1, "")


class _Waiting(NamedTuple):
    """A step that still awaits review."""

    step: Step
    events: list[str]  # the edits or retirements that it proposes; none if it adds the memory
    record: Record


def judge_unlanded(ws: Workspace, default: Default, found: Findings) -> tuple[dict[str, Outcome], Tips]:
    """Each memory's outcome, and the tips of the branches that the outcomes rest on."""
    never = {id for id, commit in found.absent.items() if commit is None}
    waiting = _all_waiting(ws, never | found.differing.keys())
    landed = _last_landed(ws, default, found, {each.step.series for each in waiting})
    branches, outcomes = _Branches(ws, default), dict[str, Outcome]()
    for step, events, record in waiting:
        id = step.memory
        branches.watch(step)
        if step.order <= landed.get(step.series, _BEFORE_ALL) and not branches.was_picked(step):
            left_out = [*outcomes.get(id, Outcome()).left_out, *events]
            outcomes[id] = Outcome(step.series if id in never else None, left_out)
        elif id in never and _is_last_word(step, record) and not branches.hold(step):
            outcomes[id] = Outcome(abandoned=True)
    return outcomes, branches.watched


def _all_waiting(ws: Workspace, ids: set[str]) -> list[_Waiting]:
    steps, records, entries = steps_of(ws, ids), records_of(ws, ids), default_entries(ws, ids)
    found = []
    for id in steps.keys() & records.keys():
        if entries.get(id):
            found += _waiting_edits(steps[id], records[id], entries[id][0])
            found += _waiting_retirement(steps[id][-1], records[id])
        else:
            found += _waiting_addition(steps[id], records[id])
    return found


def _waiting_addition(steps: list[Step], record: Record) -> list[_Waiting]:
    written = [step for step in steps if step.action != "deleted"]
    return [_Waiting(step, [], record) for step in written[-1:] if step.action in ("listed", "labelled")]


def _waiting_edits(steps: list[Step], record: Record, entry: Entry) -> list[_Waiting]:
    said = entry.revisions_in(record)
    proposed = {head.id for head in record.heads if said and head not in said}
    last = {step.revision: step for step in steps if step.action == "listed"}
    return [_Waiting(last[id], [id], record) for id in sorted(proposed & last.keys())]


def _waiting_retirement(last: Step, record: Record) -> list[_Waiting]:
    retirements = [event.id for event in record.retirements if last.follows(event)]
    return [_Waiting(last, retirements, record)] if retirements and last.action == "retired" else []


def _is_last_word(step: Step, record: Record) -> bool:
    """Whoever confirms or edits the memory afterwards has decided to keep it, unless that answer was undone."""
    answers = {event.id for event in record.events if "answer" in event.data and event.type != "retire"}
    undoing = [event for event in record.events if answers.intersection(event.data.get("undoes", ()))]
    void = {id for event in undoing for id in (event.id, *event.data["undoes"])}
    return all(
        step.follows(event)
        for event in record.events
        if event.type in ("confirm", "edit", "repeat", "restore") and event.id not in void
    )


def _last_landed(
    ws: Workspace, default: Default, found: Findings, series: set[str]
) -> dict[str, tuple[int, str]]:
    """For each of these series, the latest run of which an entry landed."""
    unasked: dict[str, list[str]] = {}
    for step in sorted(steps_in(ws, series), key=lambda step: step.order, reverse=True):
        if step.action == "listed":
            unasked.setdefault(step.series, []).append(step.memory)
    landed, asked = dict[str, tuple[int, str]](), _ASKED_FIRST
    while unasked:
        members = {id for ids in unasked.values() for id in ids[:asked]}
        for step in _landed_steps(ws, default, found, members):
            landed[step.series] = max(landed.get(step.series, step.order), step.order)
        unasked = {name: ids[asked:] for name, ids in unasked.items() if ids[asked:] and name not in landed}
        asked *= 4
    return landed


def _landed_steps(ws: Workspace, default: Default, found: Findings, ids: set[str]) -> Iterator[Step]:
    steps, records, entries = steps_of(ws, ids), records_of(ws, ids), default_entries(ws, ids)
    # An entry counts though it was deleted since. For a retired memory, only history can tell.
    retired = records.keys() - entries.keys() - found.absent.keys()
    ever = {*entries, *(id for id in ids if found.absent.get(id))}
    if retired:
        births = Knowledge(ws.repo, default.commit or "", {point_of(records[id].first) for id in retired})
        ever.update(changes_of(ws.repo, retired, default.commit or "", births.start))
    for id in ever & steps.keys() & records.keys():
        yield from _proofs(steps[id], records[id], next(iter(entries.get(id, ())), None))


def _proofs(steps: list[Step], record: Record, entry: Entry | None) -> Iterator[Step]:
    """The steps that are known to have landed, for a memory that has or had its entry."""
    by_revision: dict[str, list[Step]] = {}
    for step in steps:
        if step.action == "listed":
            by_revision.setdefault(step.revision, []).append(step)
    said = said_by(entry, record)
    for revision, listings in by_revision.items():
        # Of two series with one entry, either may have landed. Within one, it may have been listed again.
        if len({step.series for step in listings}) > 1:
            continue
        is_addition = listings[0] is steps[0] and not record.first.derived
        if is_addition or (said and said is record.revisions.get(revision)):
            yield listings[0]


class _Branches:
    """The branches that have not been merged."""

    def __init__(self, ws: Workspace, default: Default) -> None:
        self._ws, self._default = ws, default
        self._names: dict[str, bytes | None] = {}
        self._picked: dict[str, bool] = {}
        self.watched: Tips = {}

    def watch(self, step: Step) -> None:
        self.watched |= {ref: self._ws.repo.resolve(ref) for ref in self._refs(step)}

    def was_picked(self, step: Step) -> bool:
        """Whether its branch still holds the entry, and only some commit of it was cherry-picked."""
        return any(self._is_picked_from(tip) for tip in self._own_tips(step) if self._has(tip, step.memory))

    def hold(self, step: Step) -> bool:
        id = step.memory
        if any(self._has(tip, id) for tip in self._own_tips(step)):
            return True
        if self._may_be_unseen(step):
            return True
        for ref, tip in self._every.items():
            if self._has(tip, id):
                self.watched[ref] = tip
                return True
        return any(entries_on_disk(root, [id]) for root in self._other_worktrees)

    def _may_be_unseen(self, step: Step) -> bool:
        """Memories go out with any push, so a teammate's may arrive before the branch that has their entries."""
        if self._ws.local.written_here([step.event.id]):
            return False
        age = datetime.now(UTC) - datetime.fromisoformat(step.event.recorded)
        return age < _TIME_TO_PUSH or not self._sees_every_branch

    def _refs(self, step: Step) -> Collection[str]:
        name = step.event.origin.branch
        if not name or ".." in name or not name.isprintable():  # Anyone may have written the name.
            return ()
        return {f"refs/heads/{name}", branch_prefix(self._ws) + name}

    def _own_tips(self, step: Step) -> list[str]:
        return list(filter(None, map(self._ws.repo.resolve, self._refs(step))))

    def _is_picked_from(self, tip: str) -> bool:
        if tip not in self._picked:
            both = f"{self._default.commit}...{tip}"
            marked = self._ws.repo.git.maybe("rev-list", "--cherry-mark", "--right-only", both)
            self._picked[tip] = "=" in (marked or "")
        return self._picked[tip]

    def _has(self, tip: str, id: str) -> bool:
        """Where a partial clone lacks the list, it may."""
        if tip not in self._names:
            repo = self._ws.repo
            rows = repo.git.maybe(
                "ls-tree", "--full-tree", "--object-only", tip, "--", FOLDER, FILE, OVERFLOW
            )
            objects = (rows or "").split()
            is_known = not missing(repo, objects)
            self._names[tip] = (
                b"".join(repo.read_object(each) or b"" for each in objects) if is_known else None
            )
        names = self._names[tip]
        return names is None or id.encode() in names

    @cached_property
    def _every(self) -> dict[str, str]:
        tips = unmerged_tips(self._ws.repo, self._default.commit, "refs/heads", "refs/remotes", "refs/stash")
        return {ref: tip for ref, tip in tips.items() if "gitmem-memory" not in ref}

    @cached_property
    def _sees_every_branch(self) -> bool:
        refspecs = (values for key, values in self._ws.repo.config().items() if key.endswith(".fetch"))
        return any("refs/heads/*" in refspec for values in refspecs for refspec in values)

    @cached_property
    def _other_worktrees(self) -> list[Path]:
        rows = self._ws.repo.git.fields("worktree", "list", "--porcelain", "-z")
        roots = (Path(row.removeprefix("worktree ")) for row in rows if row.startswith("worktree "))
        return [root for root in roots if root != self._ws.repo.root and root.is_dir()]
