"""Works out the events by which a memory follows its entry. These are rules 2 to 4 of docs/review.md.

Each change is judged by the events that were written before it, so reading it again undoes no later decision.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from gitmem.core.unreviewed import lineage
from gitmem.core.vocabulary import clean_labels
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.review import adopting
from gitmem.review.entry_history import Change, Logged
from gitmem.review.knowledge import Knowledge, point_of
from gitmem.review.syncs import Step
from gitmem.section.entry import Entry, differing_labels, said_by
from gitmem.store import labels
from gitmem.store.events import Event, Origin, event_id, make_event
from gitmem.store.fold import Record, Revision, Version, applies_everywhere, fold


class Setting(NamedTuple):
    """What the replays of all memories share."""

    ws: Workspace
    branch: str | None
    knowledge: Knowledge
    judge_at: Callable[[str | None], Judge]


class Replay:
    def __init__(self, setting: Setting, id: str, events: Sequence[Event], steps: Sequence[Step]) -> None:
        self._setting, self._id, self._steps = setting, id, steps
        self._events = list(events)
        self._standing: str | None = None  # the revision that the entry last stood for
        self._reviewed_retirements: set[str] = set()  # those that a deletion carried out
        self.derived: list[Event] = []
        self.is_guess = False  # An event lacks its real commit, so other clones would derive another.

    def run(self, changes: Sequence[Change], entry: Entry | None, tip: Logged) -> None:
        """`entry` is the one that stands now."""
        if changes and changes[0].before and not fold(self._events):
            self._guess(changes[0].before, changes[0].commit)
        for change in changes:
            if change.after and not adopting.objection(change.after):
                self._arrive(change, change.after)
            elif change.after is None and not change.is_mishap:
                self._leave(change)
        if entry and not said_by(entry, fold(self._events)):
            self._guess(entry, tip)

    def _arrive(self, change: Change, entry: Entry) -> None:
        commit, record = change.commit, self._then(change.commit)
        if record is None:
            self._adopt(commit, entry, lambda: self._setting.judge_at(commit.id))
            return
        if not entry.same_wording(change.before):
            self._reword(change, entry, record)
        self._relabel(change, entry, record)
        returning = [e.id for e in record.retirements if e.derived or e.id in self._reviewed_retirements]
        if change.before is None and returning:
            self._add(commit, "restore", {"undoes": returning}, f"{entry.noun} returned")

    def _adopt(self, commit: Logged, entry: Entry, judge: Callable[[], Judge] | None) -> None:
        links = adopting.links_of(self._setting.ws, entry, judge)
        stated = labels.stated(clean_labels(entry.labels))
        self._add(commit, "remember", {"text": entry.text.strip(), "links": links, **stated})

    def _reword(self, change: Change, entry: Entry, record: Record) -> None:
        was, said = self._revision_before(change, record), entry.revisions_in(record)
        onwards = [revision for revision in said if was is None or _descends(record, revision, was)]
        outdated = _outdated_with(change, record, was, is_left_behind=not onwards)
        if not said:
            outdated += self._proposed(change.commit, record)
            self._revise(change, entry, outdated or record.live, None)
        elif outdated:
            outdated += [head for head in record.heads if head in said]
            self._revise(change, entry, outdated, said[-1])
        else:
            self._standing = onwards[0 if was else -1].id

    def _proposed(self, commit: Logged, record: Record) -> list[Revision]:
        """What the branch listed, before a reviewer edited it."""
        listed = [step.revision for step in self._steps_before(commit) if step.action == "listed"]
        return [head for head in record.heads if head.id in listed[-1:]]

    def _revision_before(self, change: Change, record: Record) -> Revision | None:
        """A text may have been written more than once, and a later copy may still await review."""
        found = change.before.revisions_in(record) if change.before else []
        standing = [revision for revision in found if revision.id == self._standing]
        derived = [revision for revision in found[::-1] if revision.event.derived]
        return next(iter([*standing, *derived, *found]), None)

    def _revise(self, change: Change, entry: Entry, older: list[Revision], again: Revision | None) -> None:
        """`again` is the earlier revision whose wording returns."""
        commit = change.commit
        latest = max(older, key=lambda revision: (revision.event.clock, revision.id))
        source, was_stale = again or latest, self._is_stale(commit, latest)
        text = again.text if again else adopting.text_of(entry, source.text)
        links, head = self._evidence(change, entry._replace(text=text), source, was_stale)
        # A release branch keeps what is still true there. With the same evidence, the new text is.
        is_as_true = head is not None and source is latest
        data = {
            "text": text,
            "links": links,
            "details": source.details or None,
            "supersedes": sorted({revision.id for revision in older}),
            "conditional": (was_stale and not is_as_true) or None,
        }
        self._standing = self._add(commit, "edit", data, f"{entry.noun} was edited", head=head)

    def _evidence(
        self, change: Change, entry: Entry, source: Revision, was_stale: bool
    ) -> tuple[list[dict[str, Any]] | None, str | None]:
        """The new links. If they are the old ones, also the commit from which staleness is traced."""
        commit = change.commit
        version = self._best_version(commit, source, entry)
        links = adopting.links_of(
            self._setting.ws,
            entry,
            lambda: self._setting.judge_at(commit.id),
            before=change.before,
            earlier=version.links if version else (),
            keep=not _needs_new_evidence(source.text, entry.text, was_stale),
        )
        if version is None or links != [link.stored() for link in version.links]:
            return links, None
        return links, version.event.origin.seen or version.event.origin.head or commit.id

    def _best_version(self, commit: Logged, revision: Revision, entry: Entry) -> Version | None:
        versions = [v for v in revision.versions if entry.has_links(v.links)] or revision.versions
        if len(versions) < 2:
            return versions[0] if versions else None
        alone = [revision._replace(versions=[version]) for version in versions[::-1]]
        ranks = [verdict.rank for verdict in self._setting.judge_at(commit.id).verdicts(alone)]
        return alone[ranks.index(min(ranks))].versions[0]

    def _relabel(self, change: Change, entry: Entry, record: Record) -> None:
        """Only what a person changed: a label that was set since the entry was written still awaits review."""
        known = record.labels
        steps = self._steps_before(change.commit)
        if change.before:
            known = known | change.before.labels
        elif steps:
            known = (fold(filter(steps[-1].follows, record.events)) or record).labels
        changed = set(differing_labels(entry.labels, known)) & set(
            differing_labels(entry.labels, record.labels)
        )
        if changed and not self._has(change.commit, "label"):
            self._add(
                change.commit, "label", label_data(record, {name: entry.labels[name] for name in changed})
            )

    def _leave(self, change: Change) -> None:
        commit, record = change.commit, self._then(change.commit)
        if record is None:
            return
        self._reviewed_retirements = {event.id for event in record.retirements}
        said = said_by(change.before, record) or record.heads[-1]
        covered, is_stale = [*record.live, said], self._is_stale(commit, said)
        noun = change.before.noun if change.before else "file"
        if _is_retired_already(record, covered, is_stale):
            return
        if noun == "line" and self._was_dropped(commit, said, is_stale):
            return
        data = {"revisions": sorted({revision.id for revision in covered}), "conditional": is_stale or None}
        self._add(commit, "retire", data, f"{noun} was deleted")

    def _was_dropped(self, commit: Logged, said: Revision, is_stale: bool) -> bool:
        """Whether a line left the list because it was stale, which is nobody's decision to retire it."""
        steps = self._steps_before(commit)
        drops = [step for step in steps if step.action == "stale"]
        if is_stale:
            # Without the ref, a clone cannot tell whether `sync` dropped it.
            return bool(drops) or not steps or self._setting.judge_at(commit.parent).verdicts([said])[0].holds
        # It may have been confirmed since. But a drop on a branch that was given up excuses nothing.
        for step in drops:
            versions = [version for version in said.versions if step.follows(version.event)]
            if self._is_stale(commit, said._replace(versions=versions)) or self._landed_in(commit, step):
                return True
        return False

    def _landed_in(self, commit: Logged, step: Step) -> bool:
        if step.event.origin.branch == self._setting.branch:
            return True
        merged = self._setting.ws.repo.git.text("rev-list", commit.id, f"^{commit.parent}").split()
        return step.event.origin.head in merged

    def _guess(self, entry: Entry, commit: Logged) -> None:
        """For an entry that was written where this clone cannot see, as before a shallow boundary."""
        if adopting.objection(entry):
            return
        self.is_guess = True
        record = fold(self._events)
        if record is None:
            self._adopt(commit._replace(id=commit.parent or commit.id), entry, None)
            return
        source = record.heads[-1]
        earlier = source.versions[-1].links if source.versions else ()
        if adopting.named_terms(source.text) - adopting.named_terms(entry.text):
            earlier = ()
        links = adopting.links_of(self._setting.ws, entry, None, earlier=earlier)
        data = {"text": adopting.text_of(entry, source.text), "links": links}
        self._add(
            commit,
            "edit",
            data | {"supersedes": sorted(r.id for r in record.live)},
            f"{entry.noun} was edited",
        )

    def _is_stale(self, commit: Logged, revision: Revision) -> bool:
        return bool(revision.versions) and not self._setting.judge_at(commit.id).verdicts([revision])[0].holds

    def _then(self, commit: Logged) -> Record | None:
        is_after = self._setting.knowledge.is_after
        return fold(
            event for event in self._events if event.type == "remember" or not is_after(event, commit)
        )

    def _steps_before(self, commit: Logged) -> list[Step]:
        return [step for step in self._steps if not self._setting.knowledge.is_after(step.event, commit)]

    def _has(self, commit: Logged, type: str) -> bool:
        return any(
            event.derived and event.type == type and point_of(event) == commit.id for event in self._events
        )

    def _add(
        self,
        commit: Logged,
        type: str,
        data: dict[str, Any],
        what: str | None = None,
        head: str | None = None,
    ) -> str:
        """Every clone gives the event the same id."""
        derived = f"{commit.id} {self._id} {type}"
        if self.is_guess:
            derived += " guessed"
        elif self._has(commit, type):
            # That one was derived before some of these events arrived.
            named = [*data.get("supersedes", ()), *data.get("revisions", ()), *data.get("undoes", ())]
            derived += f" {event_id(' '.join(named).encode())}"
        id = event_id(derived.encode())
        if any(event.id == id for event in self._events):
            return id
        record = fold(self._events) if self.is_guess else self._then(commit)
        event = make_event(
            type,
            self._id,
            {**data, "reason": what and f"its {what} in review ({commit.id[:8]})"},
            collection="memories",
            clock=record.events[-1].clock + 1 if record else 1,
            recorded=commit.time,
            since=commit.time,
            origin=Origin(commit.author, "review", None, self._setting.branch, head or commit.id),
            derived=derived,
        )
        self._events.append(event)
        self.derived.append(event)
        return id


def _descends(record: Record, revision: Revision, earlier: Revision) -> bool:
    return earlier.id in lineage(record, [revision])


def _outdated_with(
    change: Change, record: Record, was: Revision | None, *, is_left_behind: bool
) -> list[Revision]:
    """The old wording's revisions that nothing supersedes yet. Two clones may have made it apart."""
    if was is None or change.before is None:
        return []
    heads = [revision for revision in change.before.revisions_in(record) if revision in record.heads]
    twins = [head for head in heads if not _descends(record, head, was)]
    return [*twins, was] if is_left_behind else twins


def _is_retired_already(record: Record, covered: Collection[Revision], is_stale: bool) -> bool:
    if is_stale:
        return all(map(record.retired_by, record.heads))
    return all(any(map(applies_everywhere, record.retired_by(revision))) for revision in covered)


def label_data(record: Record, wanted: dict[str, Any]) -> dict[str, Any]:
    """The data of the `label` event that gives a memory just these values."""
    given = {name: "" if value is None else value for name, value in wanted.items()}
    if "tags" in wanted:
        given["untag"] = [tag for tag in record.tags if tag not in wanted["tags"]]
    return labels.changes(record.labels, given)


def _needs_new_evidence(old: str, new: str, was_stale: bool) -> bool:
    """A typo fix revives nothing. Nor do added words, which leave the outdated claim standing."""
    before, after = adopting.named_terms(old), adopting.named_terms(new)
    return bool(before - after) if was_stale else before != after
