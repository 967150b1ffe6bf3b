"""What the marks ask of the folder, and when a commit has done that."""

import os
import shlex
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.review import folder, marks
from gitmem.review.committed import folders
from gitmem.review.filed import after_changes
from gitmem.review.layout import FOLDER, worktree_name
from gitmem.review.marks import Mark
from gitmem.review.memory_file import MemoryFile, id_of, is_same
from gitmem.review.standing import Files, chosen, files_of, records_of, withdrawals
from gitmem.review.tracked_notes import is_left_to_its_note
from gitmem.store.fold import Record

_MOST_COMMITS_READ = 200


class Marked(NamedTuple):
    """One memory's marked changes."""

    record: Record
    files: Files
    marks: list[Mark]

    @property
    def committed(self) -> MemoryFile | None:
        return chosen(self.files.merged, self.record) if self.files.needs_file else None

    @property
    def is_due(self) -> bool:
        return not self.is_held_by(self.committed)

    @property
    def retires(self) -> bool:
        return any(mark.event == event.id for mark in self.marks for event in self.record.retirements)

    def is_held_by(self, file: MemoryFile | None) -> bool:
        return is_same(file, self.written_into(file))

    def written_into(self, file: MemoryFile | None) -> MemoryFile | None:
        by_id = {event.id: event for event in self.record.events}
        events = [by_id[mark.event] for mark in self.marks if mark.event in by_id]
        events += [] if self.files.merged else withdrawals(self.record)
        if file or self.files.needs_file:
            return after_changes(file, self.record, events)
        vouched = chosen(self.files.merged, self.record)
        wanted = after_changes(vouched, self.record, events)
        if wanted is None or is_same(wanted, vouched):
            return None
        is_relabelled = wanted.same_wording(vouched) and any(event.type == "label" for event in events)
        return None if is_left_to_its_note(wanted, self.record) and not is_relabelled else wanted


def marked(ws: Workspace, found: Iterable[Mark]) -> dict[str, Marked]:
    by_memory: dict[str, list[Mark]] = {}
    for mark in found:
        by_memory.setdefault(mark.memory, []).append(mark)
    records = records_of(ws, by_memory) if by_memory else {}
    files = files_of(ws, list(records.values())) if records else {}
    return {id: Marked(record, files[id], by_memory[id]) for id, record in records.items()}


def marked_here(ws: Workspace) -> dict[str, Marked]:
    return marked(ws, marks.waiting_at(ws, marks.places_here(ws)))


def count_due(ws: Workspace) -> int:
    """How many memories' files the next commit should change."""
    return sum(each.is_due for each in marked_here(ws).values()) if folders(ws).has_review else 0


def commit_commands(ws: Workspace, paths: Collection[str]) -> str:
    is_sparse = ws.repo.config().get("core.sparsecheckout", [""])[-1] == "true"
    places = dict.fromkeys(FOLDER if path.startswith(f"{FOLDER}/") else path for path in paths)
    from_here = [
        os.path.relpath(ws.repo.git.directory / place, ws.cwd).replace(os.sep, "/") for place in places
    ]
    return f"git add {'--sparse ' if is_sparse else ''}{shlex.join(from_here)} && git commit"


def how_to_commit(ws: Workspace) -> str | None:
    """After changes to memories: with no change of code, `git commit` alone would find nothing to commit."""
    state, has_marked, ws.has_marked = folders(ws), ws.has_marked, False
    if not (has_marked and state.has_folder and state.has_review and ws.repo.root):
        return None
    # `--quiet` would count a file that was only saved again.
    has_changes = ws.repo.git.maybe("diff", "--shortstat", "--no-ext-diff", "HEAD", "--") != ""
    if has_changes or not count_due(ws):
        return None
    return (
        f"It goes with your next commit. To commit it alone: git mem sync && {commit_commands(ws, [FOLDER])}"
    )


def note_written(ws: Workspace, found: Sequence[Mark]) -> None:
    """The next commit made here that changes their files holds them, even if a reset then takes it away."""
    if found:
        marks.note_written(ws, found, " ".join([worktree_name(ws.repo), *_commits_made_here(ws, 1)]))


def close_marks(ws: Workspace) -> set[str]:
    """After HEAD has moved. Returns the memories whose marks ended."""
    head = ws.repo.head().commit
    # Halfway through a rebase, a file that a mark is to change may not be there yet.
    if head is None or not folders(ws).has_review or ws.repo.being_rebased():
        return set()
    ended = _close_written(ws)
    done = [each for each in marked_here(ws).values() if not each.is_due]
    marks.note_held(ws, [mark for each in done for mark in each.marks if mark.written_after], head)
    # A change that needs no file, such as a confirmation, travels as it would without review.
    marks.unmark(ws, [mark for each in done for mark in each.marks if not mark.written_after])
    return ended | {each.record.id for each in done}


def _close_written(ws: Workspace) -> set[str]:
    worktree = worktree_name(ws.repo)
    written = [mark for mark in marks.written(ws) if str(mark.written_after).split()[0] == worktree]
    made = _commits_made_here(ws, _MOST_COMMITS_READ) if written else []
    ages = {f"{worktree} {commit}": age for age, commit in reversed(list(enumerate(made)))}
    later = {mark: made[: ages.get(str(mark.written_after))] for mark in written}
    commits = max(later.values(), key=len, default=[])
    ended = set()
    for commit in reversed(folder.log(ws.repo, "--no-walk=unsorted", *commits)) if commits else ():
        changed = {id_of(each.path) for each in commit.differences}
        held = [mark for mark in later if mark.memory in changed and commit.id in later[mark]]
        marks.note_held(ws, held, commit.id)
        ended |= {mark.memory for mark in held}
        for mark in held:
            del later[mark]
    return ended


def _commits_made_here(ws: Workspace, most: int) -> list[str]:
    """Newest first."""
    only_commits = ("--basic-regexp", "--grep-reflog=^commit")
    return (
        ws.repo.git.maybe("log", "-g", *only_commits, f"-{most}", "--format=%H", "HEAD", "--") or ""
    ).split()
