"""Works out what each commit on the default branch did to the memories. docs/review.md has the table."""

from collections.abc import Sequence
from functools import cached_property

from gitmem.cache import queries
from gitmem.core.approval import lineage
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.errors import GitmemError
from gitmem.features.review import adopting
from gitmem.features.review.ledger import Ledger
from gitmem.features.review.merged_commits import Landing
from gitmem.features.review.records import said_by
from gitmem.features.review.syncs import Step, steps_of
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.judge import Judge
from gitmem.progress import track
from gitmem.section.lines import Line
from gitmem.store.fold import Record, Revision

_EMPTIED = 3  # Deleting the last one or two lines is review; deleting every one of more is a mishap.


def derive(ws: Workspace, landings: Sequence[Landing], branch: str | None, lost: str | None) -> str | None:
    """Write the events. Returns the commit that removed or emptied the section, if it has stayed so."""
    if not landings:
        return lost
    sections = [landings[0].before, *(landing.after for landing in landings)]
    lines = {line for section in sections if section for line in section.lines}
    steps = steps_of(ws)
    ledger = Ledger(ws, landings, {line.id for line in lines} | {step.memory for step in steps}, branch)
    unwanted = {*queries.purged_ids(ws.cache)}
    if not steps and (newest := landings[-1].after) and newest.lines:
        # Without the ref, a line that has gone since would become a stale memory that nothing retires.
        unwanted |= {line.id for line in lines if not ledger.whole(line.id)} - newest.by_id().keys()
    last_change = {id: at for at, landing in enumerate(landings) for id in _changed(landing)}
    for at, landing in enumerate(track(landings, "Taking in reviewed lines", len(landings), ws.progress)):
        if landing.after is None:
            lost = landing.commit if landing.before else lost
            continue
        change = _Change(ws, ledger, landing, steps)
        change.take_arrivals(unwanted, {id for id, last in last_change.items() if last >= at})
        if not change.take_deletions():
            lost = landing.commit
        elif landing.after.lines or landing.before is None:
            lost = None
    if ledger.derived:
        try:
            identity = ws.repo.identity()
        except GitmemError:
            identity = ledger.derived[-1].origin.author  # CI has none.
        with writing(ws, "team", identity=identity) as writer:
            known = {id for (id,) in ws.cache.rows("SELECT id FROM events WHERE scope = 'team'")}
            writer.foreign += [event for event in ledger.derived if event.id not in known]
            writer.subject = f"Take in the review up to {landings[-1].commit[:10]}"
    return lost


def _changed(landing: Landing) -> set[str]:
    old, new = (set(section.lines if section else ()) for section in (landing.before, landing.after))
    return {line.id for line in old ^ new}


class _Change:
    def __init__(self, ws: Workspace, ledger: Ledger, landing: Landing, steps: Sequence[Step]) -> None:
        self._ws, self._ledger, self._landing, self._all_steps = ws, ledger, landing, steps
        self._old = landing.before.by_id() if landing.before else {}
        self._new = landing.after.by_id(self._old) if landing.after else {}
        self._where = f"in review ({landing.commit[:8]})"

    def take_arrivals(self, unwanted: set[str], still_changing: set[str]) -> None:
        old, new, ledger = self._old, self._new, self._ledger
        arriving = [line for id, line in new.items() if not line.same_as(old.get(id)) and id not in unwanted]
        ledger.open(self._landing, [line.id for line in arriving])
        proposed = self._landing_series(arriving)
        for line in arriving:
            self._arrive(line, old.get(line.id))
        # A rebase lands a series one commit at a time, so a line may be yet to come.
        for step in proposed:
            if step.memory not in still_changing:
                self._reject(step)

    def take_deletions(self) -> bool:
        """False if the section was emptied, which retires nothing."""
        deleted = [(line, r) for line in self._deleted() if (r := self._to_retire(line))]
        if not self._new and len(deleted) >= _EMPTIED:
            return False
        for line, (record, conditional) in deleted:
            self._retire(record, f"its line was deleted {self._where}", conditional, said_by(line, record))
        return True

    @cached_property
    def _judge(self) -> Judge:
        return self._ws.judge.against(Commit(self._ws.repo, self._landing.commit))

    @cached_property
    def _judge_before(self) -> Judge:
        return self._ws.judge.against(Commit(self._ws.repo, self._landing.parent))

    @cached_property
    def _steps(self) -> dict[str, list[Step]]:
        found: dict[str, list[Step]] = {}
        for step in self._all_steps:
            if step.event.recorded <= self._ledger.horizon:
                found.setdefault(step.memory, []).append(step)
        return found

    def _arrive(self, line: Line, old: Line | None) -> None:
        ledger, record = self._ledger, self._ledger.then(line.id)
        if record is None:
            if not adopting.objection(line):
                ledger.add("remember", line.id, {**adopting.content(self._judge, line), "kind": line.kind})
            return
        said, was = said_by(line, record), said_by(old, record)
        reverted = said is not was and self._goes_back(record, said, was)
        if (reverted or not said_by(line, ledger.whole(line.id))) and not adopting.objection(line):
            proposed = [
                step.revision for step in self._steps.get(line.id, ())[-1:] if step.action == "listed"
            ]
            older = {*([was.id] if was else []), *(id for id in proposed if id in record.revisions)}
            self._revise(
                record, line, older or {r.id for r in record.live}, f"its line was edited {self._where}"
            )
        if line.kind not in (None, record.kind) and not (old and old.kind == line.kind):
            ledger.add("label", line.id, {"kind": line.kind})
        undone = [e for e in record.retirements if old is None and not e.data.get("conditional")]
        # A memory retired while its pull request was open does not return: the next `sync` removes it.
        if any(e.derived for e in undone) or (
            undone and self._landing.before and self._stood_before(line.id)
        ):
            reason = f"its line returned {self._where}"
            ledger.add("restore", line.id, {"undoes": [event.id for event in undone], "reason": reason})

    def _goes_back(self, record: Record, said: Revision | None, was: Revision | None) -> bool:
        if not (said and was and said.id in lineage(record, [was])):
            return False
        return not (said in record.fallbacks and self._judge.verdicts([said])[0].holds)

    def _stood_before(self, words: str) -> bool:
        """Whether the section's files ever held these words, up to the parent."""
        after, parent = self._landing.after, self._landing.parent
        if not (after and parent):
            return False
        search = ("log", "-1", "--first-parent", "--format=%H", "-s", f"-S{words}")
        return bool(self._ws.repo.git.maybe(*search, parent, "--", after.path, after.overflow_path))

    def _revise(self, record: Record, line: Line, older: set[str], reason: str) -> None:
        earlier = max((record.revisions[id] for id in older), key=lambda r: (r.event.clock, r.id))
        data = adopting.content(self._judge, line, earlier) | {"details": earlier.details or None}
        self._ledger.add("edit", record.id, {**data, "supersedes": sorted(older), "reason": reason})

    def _landing_series(self, arriving: Sequence[Line]) -> list[Step]:
        """The last step on each line, in the series that land here."""
        landed = set()
        for line in arriving:
            record = self._ledger.then(line.id)
            said = said_by(line, record)
            for step in self._steps.get(line.id, ())[::-1]:
                as_listed = bool(record and said) and said is (record and record.revisions.get(step.revision))
                if step.action == "listed" and (as_listed or line.id not in self._old):
                    landed.add(step.series)
                    break
        # Lines that come back with a repaired section did not land just now.
        if not landed or (self._landing.before is None and self._stood_before("gitmem:begin")):
            return []
        return list(
            {s.memory: s for steps in self._steps.values() for s in steps if s.series in landed}.values()
        )

    def _reject(self, step: Step) -> None:
        record, line = self._ledger.then(step.memory), self._new.get(step.memory)
        if record is None or (revision := record.revisions.get(step.revision)) is None:
            return
        if line and step.action == "retired":
            if undone := [e.id for e in record.retirements if e.recorded <= step.event.recorded]:
                reason = f"its line was kept {self._where}"
                self._ledger.add("restore", record.id, {"undoes": undone, "reason": reason})
        elif step.action == "listed" and revision in record.heads and not record.retired_by(revision):
            if line is None and self._judge.verdicts([revision])[0].freshness != "stale":
                self._retire(record, f"its line was left out {self._where}", None, revision)
            elif line and said_by(line, record) not in (None, revision, *record.fallbacks):
                self._revise(record, line, {revision.id}, f"its edit was left out {self._where}")

    def _deleted(self) -> list[Line]:
        before, after = self._landing.before, self._landing.after
        if not (before and after):
            return []
        # An overflow file that lost its markers, or was not committed, deleted nothing.
        lines = before.lines if after.overflow else before.main.lines
        return [self._old[id] for id in dict.fromkeys(line.id for line in lines) if id not in self._new]

    def _to_retire(self, line: Line) -> tuple[Record, bool | None] | None:
        """The record, and whether it retires only where it is stale."""
        if (record := self._ledger.then(line.id)) is None:
            return None
        revision = said_by(line, record) or record.heads[-1]
        retirements = record.retired_by(revision)
        if any(not event.data.get("conditional") for event in retirements) or self._was_dropped(line):
            return None
        if self._judge.verdicts([revision])[0].holds:
            return record, None
        # A clone without the ref cannot tell whether `sync` dropped it.
        if retirements or not self._all_steps or self._judge_before.verdicts([revision])[0].holds:
            return None
        return record, True

    def _was_dropped(self, line: Line) -> bool:
        """As stale, by the branch that lands here. Any other branch may have been given up."""
        last = {(s.event.origin.author, s.event.origin.branch): s for s in self._steps.get(line.id, ())}
        for event in (step.event for step in last.values() if step.action == "stale"):
            revision = said_by(line, self._ledger.then(line.id, event.recorded))
            if revision and not self._judge.verdicts([revision])[0].holds:
                return True
            if event.origin.branch == self._ledger.branch or event.origin.head in self._merged:
                return True
        return False

    @cached_property
    def _merged(self) -> list[str]:
        return self._ws.repo.git.text("rev-list", self._landing.commit, f"^{self._landing.parent}").split()

    def _retire(self, record: Record, reason: str, conditional: bool | None, said: Revision | None) -> None:
        revisions = sorted({revision.id for revision in (*record.live, said) if revision})
        data = {"revisions": revisions, "conditional": conditional, "reason": reason}
        self._ledger.add("retire", record.id, data)
