"""Writes the marked files into the working tree."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.freshness.linking import is_ignored
from gitmem.git import remotes
from gitmem.review import agents_file, decisions, due, marks
from gitmem.review.checkout import FolderHere, Texts, require_checkout, write_texts
from gitmem.review.committed import folders
from gitmem.review.due import Marked
from gitmem.review.filed import is_said
from gitmem.review.folder import README_TEXT
from gitmem.review.layout import FOLDER, README
from gitmem.review.marks import Mark
from gitmem.review.memory_file import MemoryFile, is_same, render
from gitmem.review.waiting import without_file
from gitmem.store.cache import queries
from gitmem.store.events import Event
from gitmem.util.errors import InputError

EDITED_BY_HAND = "its file was edited by hand; `git mem sync {id}` overrules that"
CHANGED_ON_DEFAULT = "the default branch has changed its file; merge or rebase first"


class Listed(NamedTuple):
    id: str
    text: str
    reason: str | None = None


class Synced(NamedTuple):
    files: Sequence[str] = ()  # that changed; with `check`, that would
    created: bool = False  # the folder is new
    added: Sequence[Listed] = ()
    changed: Sequence[Listed] = ()
    removed: Sequence[Listed] = ()
    left: Sequence[Listed] = ()  # marked, and not written
    others: int = 0  # memories that a new folder has no file for
    notes: Sequence[str] = ()
    to_commit: str | None = None  # the commands, if any of review's files is not committed


class FolderEdits:
    """What the marks change in the index or the working tree."""

    def __init__(self, ws: Workspace, here: FolderHere) -> None:
        self.here = here
        self.texts: Texts = {}
        self.files: dict[str, MemoryFile | None] = {}  # by id, as they will be
        self.marks: list[Mark] = []  # that the folder then holds
        self.added, self.changed, self.removed, self.left = (list[Listed]() for _ in range(4))
        for id, found in here.find(queries.purged_ids(ws.cache)).items():
            if found:
                self.texts |= dict.fromkeys(found)
                self.files[id] = None
                self.removed.append(Listed(id, "", "purged"))

    def add_files(self, files: Mapping[str, MemoryFile]) -> None:
        """Those that have one already keep it."""
        for id in sorted(files.keys() - self.here.files(files).keys()):
            self._put(id, None, files[id])

    def add_marked(self, marked: Mapping[str, Marked], forced: Collection[str] = ()) -> None:
        present = self.here.files(marked) | self.files
        for id, each in sorted(marked.items()):
            file = present.get(id)
            is_by_hand = id in present and not (file and is_said(file, each.record))
            if each.files.is_behind:
                self._leave(each, CHANGED_ON_DEFAULT)
            elif is_by_hand and id not in forced:
                self._leave(each, EDITED_BY_HAND.format(id=id[:8]))
            else:
                self._put(id, file, each.written_into(file))
                self.marks += each.marks if each.is_due else ()

    def summary(self) -> Synced:
        return Synced(list(self.texts), False, self.added, self.changed, self.removed, self.left)

    def _leave(self, each: Marked, reason: str) -> None:
        if each.is_due and not all(mark.written_after for mark in each.marks):
            self.left.append(Listed(each.record.id, each.record.heads[-1].text, reason))

    def _put(self, id: str, old: MemoryFile | None, new: MemoryFile | None) -> None:
        if is_same(old, new):
            return
        self.files[id] = new
        if new:
            self.texts[new.path] = render(new)
            (self.changed if old else self.added).append(Listed(id, new.text))
        elif old:
            self.texts[old.path] = None
            self.removed.append(Listed(id, old.text, "retired"))


class Moving(NamedTuple):
    """What an earlier layout hands over."""

    files: Mapping[str, MemoryFile] = {}
    texts: Mapping[str, str | None] = {}  # its own files, as they will be
    changes: Sequence[Event] = ()  # to be marked


def sync(
    ws: Workspace,
    ids: Sequence[str] = (),
    *,
    all: bool = False,
    check: bool = False,
    pointer: bool = False,
    moving: Moving | None = None,
) -> Synced:
    """Write the marked files, after marking `ids` as they are now, whoever changed them."""
    root, state = require_checkout(ws), folders(ws)
    _require_usable(ws, root)
    is_new, moving = not state.has_folder, moving or Moving()
    choose = decisions.changes_to if check else decisions.accept
    named = [event for id in ids for event in choose(ws, id)]
    own, others = without_file(ws) if all or (is_new and not state.has_review) else ([], [])
    unfiled = [*own, *(others if all else ()), *moving.changes]
    if not check:
        marks.mark(ws, unfiled)
    places = marks.places_here(ws)
    found = marks.waiting_at(ws, places)
    if check:
        found += [Mark(event.id, event.memory, places[-1]) for event in (*unfiled, *named)]

    edits = FolderEdits(ws, FolderHere(ws))
    edits.add_files(moving.files)
    edits.add_marked(due.marked(ws, found), forced={event.memory for event in named})
    create = pointer or is_new or bool(moving.texts)
    agents, notes = agents_file.updated(ws, edits.here, edits.files, moving.texts, create=create)
    texts: Texts = {**({README: README_TEXT} if is_new else {}), **edits.texts, **agents}
    if not check:
        due.note_written(ws, edits.marks)
        write_texts(root, texts)
        ws.has_marked = False  # The reply says how to commit.
    problems = [f"{problem.message} {problem.hint}" for problem in FolderHere(ws).problems()]
    return edits.summary()._replace(
        files=list(texts),
        created=is_new,
        others=0 if all else len(others),
        notes=[*notes, *problems],
        to_commit=due.commit_commands(ws, [FOLDER, *agents]) if texts or due.count_due(ws) else None,
    )


def _require_usable(ws: Workspace, root: Path) -> None:
    if remotes.is_private(ws.repo):
        raise InputError(
            f"These memories are in a private repository, and files in {FOLDER}/ are as public as the code.",
            hint="`git push` shares them there.",
        )
    if (root / FOLDER).is_symlink() or (root / FOLDER).is_file():
        raise InputError(f"{FOLDER} is not a plain folder.", hint="Move it away, and run this again.")
    if is_ignored(ws.repo, README):
        raise InputError(
            f"git ignores {README}, so nobody could review the memories.",
            hint=f"Add the lines `!/{FOLDER}/` and `!/{FOLDER}/*.txt` to .gitignore.",
        )
