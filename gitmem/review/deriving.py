"""Works out the events by which a memory follows the changes to its file.

A change is judged by the events that were written before it, so reading it again undoes no later decision.
"""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.judge import Judge
from gitmem.git.repository import OBJECT_ID
from gitmem.review import adopting, folder
from gitmem.review.filed import is_said, label_data, lineage
from gitmem.review.folder import Logged
from gitmem.review.layout import FOLDER, folder_tree
from gitmem.review.memory_file import MemoryFile, differing_labels, id_of, said_by
from gitmem.store import labels
from gitmem.store.events import Event, Origin, event_id, make_event
from gitmem.store.fold import Record, Revision, fold
from gitmem.store.links import Link

EMPTIED = 3  # Deleting the last one or two files is review; deleting all of this many is a mishap.
_REVERTS = ("--basic-regexp", "--grep=^This reverts commit", '--grep=^Revert "')


class FileChange(NamedTuple):
    commit: Logged
    before: MemoryFile | None
    after: MemoryFile | None


class FolderHistory:
    """What the first parents of a branch did to some memories' files."""

    def __init__(
        self, ws: Workspace, branch: str | None, revisions: Sequence[str], ids: Collection[str]
    ) -> None:
        self.ws, self.branch = ws, branch
        self.judge_at = cache(lambda commit: ws.judge.against(Commit(ws.repo, commit)))
        self._contains = cache(self._ask_whether_contains)
        self._spared = cache(self._find_spared)
        self.changes: dict[str, list[FileChange]] = {}  # oldest first
        self._tip = revisions[0]
        shallow = ws.repo.common_dir / "shallow"
        boundary = shallow.read_text(encoding="ascii").split() if shallow.exists() else []
        # What a shallow clone's first commit changed is unknown.
        log = [
            c for c in folder.log(ws.repo, "--first-parent", "--reverse", *revisions) if c.id not in boundary
        ]
        self._log = {commit.id: commit for commit in log}
        self._order = {id: number for number, id in enumerate(self._log)}
        wanted = [(commit, each) for commit in log for each in commit.differences if id_of(each.path) in ids]
        files = folder.readable(ws.repo, (blob for _, each in wanted for blob in (each.before, each.after)))
        for commit, (path, before, after) in wanted:
            if after is None or (after in files and not adopting.objection(files[after])):
                self._add(id_of(path), FileChange(commit, files.get(before), files.get(after)))

    @cached_property
    def tip(self) -> Logged:
        return folder.log(self.ws.repo, "--no-walk", "--sparse", self._tip)[0]

    def is_after(self, event: Event, commit: Logged) -> bool:
        """Whether the event's writer knew of the commit. Machines disagree about the time, so that is no guide."""
        point = event.derived.partition(" ")[0] if event.derived else event.origin.seen
        if point is None or not OBJECT_ID.fullmatch(point):
            return False
        if point in self._order:
            return self._order[point] >= self._order[commit.id] + bool(event.derived)
        return self._contains(point, commit.id)

    def is_meant(self, deletion: FileChange, id: str) -> bool:
        return id not in self._spared(deletion.commit.id)

    def _add(self, id: str, change: FileChange) -> None:
        """Renaming a file deletes one and adds another, which is one change."""
        changes = self.changes.setdefault(id, [])
        if changes and changes[-1].commit.id == change.commit.id:
            other = changes.pop()
            change = FileChange(change.commit, change.before or other.before, change.after or other.after)
        changes.append(change)

    def _ask_whether_contains(self, point: str, commit: str) -> bool:
        """A point that this clone lacks is most likely ahead of it."""
        repo = self.ws.repo
        return (
            not repo.has_object(point)
            or repo.git.maybe("merge-base", "--is-ancestor", commit, point) is not None
        )

    def _find_spared(self, id: str) -> set[str]:
        """The memories whose files a commit deletes with the whole folder, or takes along in a revert."""
        repo, commit = self.ws.repo, self._log[id]
        deleted = {id_of(each.path) for each in commit.differences if each.after is None}
        if not folder.has_readme(repo, id):
            return deleted
        if len(deleted) >= EMPTIED and not folder.between(repo, None, folder_tree(repo, id)):
            return deleted
        listing = ("--format=", "--name-only", "--no-renames", "--diff-filter=D", "-z")
        reverted = repo.git.fields("log", *listing, *_REVERTS, f"{commit.parent}..{id}", "--", FOLDER)
        return set(map(id_of, reverted))


class Replay:
    def __init__(self, history: FolderHistory, id: str, events: Sequence[Event]) -> None:
        self._history, self._id = history, id
        self._events = list(events)
        self.derived: list[Event] = []

    @property
    def record(self) -> Record | None:
        return fold(self._events)

    def follow(self, file: MemoryFile | None) -> bool:
        """`file` is the one that stands now. False if an event had to be guessed, as other clones would not."""
        changes = self._history.changes.get(self._id, [])
        for change in changes:
            record = self._before(change.commit)
            if change.after and record is None:
                self._adopt(change.commit, change.after, is_known=True)
            elif change.after and record:
                self._reword(change, change.after, record)
                self._relabel(change, change.after, record)
                self._restore(change, record)
            elif record:
                self._retire(change, record)
        if file is None or is_said(file, self.record) or adopting.objection(file):
            return True
        self._guess(file, self._history.tip)
        return False

    def _guess(self, file: MemoryFile, tip: Logged) -> None:
        """For a file that was written where this clone cannot see, as before a shallow boundary."""
        record = self.record
        if record is None:
            self._adopt(tip, file, is_known=False)
            return
        source = record.heads[-1]
        keep = not adopting.needs_new_evidence(source.text, file.text, was_stale=True)
        earlier = source.versions[-1].links if source.versions else ()
        links = adopting.links_of(self._history.ws, file, None, earlier=earlier, keep=keep)
        data = {"text": file.text, "links": links, "supersedes": [source.id]}
        self._add(tip, "edit guessed", data, record, "was edited")

    def _adopt(self, commit: Logged, file: MemoryFile, *, is_known: bool) -> None:
        judge = (lambda: self._history.judge_at(commit.id)) if is_known else None
        data = {"text": file.text, "links": adopting.links_of(self._history.ws, file, judge)}
        self._add(
            commit, "remember" if is_known else "remember guessed", data | labels.stated(file.labels), None
        )

    def _reword(self, change: FileChange, file: MemoryFile, record: Record) -> None:
        was, said = said_by(change.before, record), said_by(file, record)
        if file.same_wording(change.before) or (said and (was is None or was.id in lineage(record, [said]))):
            return
        older = [was] if was else record.heads
        was_stale = self._is_stale(change.commit, older[-1])
        # A wording that returns brings its own evidence back.
        links, head = self._evidence(change, file, said or older[-1], was_stale)
        data = {
            "text": file.text,
            "links": links,
            "details": (said or older[-1]).details or None,
            "supersedes": sorted(revision.id for revision in older),
            # A release branch keeps what is still true there. With the same evidence, the new text is.
            "conditional": (was_stale and (head is None or said is not None)) or None,
        }
        self._add(change.commit, "edit", data, record, "was edited", head=head)

    def _evidence(
        self, change: FileChange, file: MemoryFile, source: Revision, was_stale: bool
    ) -> tuple[list[dict[str, Any]] | None, str | None]:
        """The new links. If they are the old ones, also the commit from which staleness is traced."""

        def judge() -> Judge:
            return self._history.judge_at(change.commit.id)

        versions = [v for v in source.versions if file.has_links(v.links)] or source.versions
        alone = [source._replace(versions=[version]) for version in reversed(versions)]
        best = min(alone, key=lambda one: judge().verdicts([one])[0].rank, default=None)
        earlier: Sequence[Link] = best.versions[0].links if best else ()
        keep = not adopting.needs_new_evidence(source.text, file.text, was_stale)
        links = adopting.links_of(
            self._history.ws, file, judge, before=change.before, earlier=earlier, keep=keep
        )
        if best is None or links != [link.stored() for link in earlier]:
            return links, None
        origin = best.versions[0].event.origin
        return links, origin.seen or origin.head or change.commit.id

    def _relabel(self, change: FileChange, file: MemoryFile, record: Record) -> None:
        changed = differing_labels(file.labels, change.before.labels) if change.before else file.labels
        names = set(changed).intersection(differing_labels(file.labels, record.labels))
        if names:
            self._add(change.commit, "label", label_data(record, {n: file.labels[n] for n in names}), record)

    def _restore(self, change: FileChange, record: Record) -> None:
        """A file that arrives for the first time cancels nothing: someone may be about to forget the memory."""
        changes = self._history.changes[self._id]
        has_returned = any(earlier.after is None for earlier in changes[: changes.index(change)])
        if change.before is None and has_returned and record.retirements:
            data = {"undoes": [event.id for event in record.retirements]}
            self._add(change.commit, "restore", data, record, "returned")

    def _retire(self, change: FileChange, record: Record) -> None:
        said = said_by(change.before, record) or record.heads[-1]
        if all(map(record.retired_by, record.heads)) or record.retired_by(said):
            return
        if self._history.is_meant(change, self._id):
            data = {"revisions": [said.id], "conditional": self._is_stale(change.commit, said) or None}
            self._add(change.commit, "retire", data, record, "was deleted")

    def _is_stale(self, commit: Logged, revision: Revision) -> bool:
        return bool(revision.versions) and not self._history.judge_at(commit.id).verdicts([revision])[0].holds

    def _before(self, commit: Logged) -> Record | None:
        return fold(e for e in self._events if e.type == "remember" or not self._history.is_after(e, commit))

    def _add(
        self,
        commit: Logged,
        name: str,
        data: dict[str, Any],
        record: Record | None,
        what: str | None = None,
        *,
        head: str | None = None,
    ) -> None:
        """Every clone gives the event the same id. `name` starts with its type."""
        derived = f"{commit.id} {self._id} {name}"
        if any(event.id == event_id(derived.encode()) for event in self._events):
            return
        event = make_event(
            name.split()[0],
            self._id,
            {**data, "reason": what and f"its file {what} in review ({commit.id[:8]})"},
            collection="memories",
            clock=record.events[-1].clock + 1 if record else 1,
            recorded=commit.time,
            since=commit.time,
            origin=Origin(commit.author, "review", None, self._history.branch, head or commit.id),
            derived=derived,
        )
        self._events.append(event)
        self.derived.append(event)
