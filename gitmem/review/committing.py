"""Adds the marked files to the commit that is being made.

The staged files and the working files are changed separately, so that unstaged edits stay unstaged.
"""

import os
import tempfile
from pathlib import Path

from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Staged
from gitmem.git.repository import Repository
from gitmem.review import agents_file, due, folder
from gitmem.review.checkout import FolderHere, Texts, write_texts
from gitmem.review.committed import folders
from gitmem.review.layout import FOLDER, README, note_nothing_marked
from gitmem.review.syncing import FolderEdits
from gitmem.util.errors import InputError
from gitmem.util.text import counted

# These commits are someone else's, or are made again, and take no new files.
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def before_commit(ws: Workspace, *, may_write: bool = True) -> str | None:
    """Returns what to tell the user."""
    repo, state = ws.repo, folders(ws)
    # `git commit PATH` works on a passing index, and the next commit would revert what we staged.
    partial = repo.index_file.name.startswith("next-index")
    if repo.root is None or partial or any((repo.git_dir / name).exists() for name in _UNDER_WAY):
        return None
    if not (state.has_folder and state.has_review and ws.settings.flag("autoSync", default=True)):
        note_nothing_marked(repo)
        return None
    try:
        return _add_files(ws, repo.root, may_write)
    except InputError as error:
        return f"{error.message} {error.hint}"


def _add_files(ws: Workspace, root: Path, may_write: bool) -> str | None:
    repo, state, marked = ws.repo, folders(ws), due.marked_here(ws)
    staged = FolderEdits(ws, FolderHere(ws, staged=True))
    staged.add_marked(marked)
    pointers, on_disk, notes = agents_file.for_commit(
        ws, staged.here, staged.files, ws.judge.against(Staged(repo))
    )
    texts = staged.texts | pointers
    if texts and not may_write:
        return "review's files are out of date: run `git mem sync` and stage them"
    due.note_written(ws, staged.marks)
    # The disk first: a file that is only staged would be deleted by the next `commit -a`.
    if may_write and (texts or marked):
        working = FolderEdits(ws, FolderHere(ws))
        working.add_marked(marked)
        write_texts(root, working.texts | on_disk)
    if not texts:
        if not marked:
            note_nothing_marked(repo)
        return None
    is_empty = not repo.git.call("diff-index", "--cached", "--quiet", "HEAD", "--").returncode
    _stage(repo, texts)
    if not (state.default_tree or state.head_tree):  # `git commit -a` after the first `sync` would miss it.
        repo.git.run("add", "--", README)
    if is_empty:
        # Unless it amends, git has decided that already, and with -a it drops what we staged.
        notes.append(f"if git finds nothing to commit, run: {due.commit_commands(ws, texts)}")
    return "\n".join([_describe(staged, pointers), *notes])


def _describe(edits: FolderEdits, pointers: Texts) -> str:
    counts = (("added", edits.added), ("changed", edits.changed), ("removed", edits.removed))
    told = ", ".join(f"{verb} {counted(len(files), 'file')}" for verb, files in counts if files)
    parts = [f"{told} in {FOLDER}/"] if told else []
    return ", and ".join([*parts, *(f"updated the pinned memories in {path}" for path in pointers)])


def _stage(repo: Repository, texts: Texts) -> None:
    others = [path for path in texts if not path.startswith(f"{FOLDER}/")]
    listed = repo.git.fields("ls-files", "--stage", "-z", "--", *others) if others else []
    modes = {row.partition("\t")[2]: row[:6] for row in listed}
    blobs = _store_blobs(repo, {path: text for path, text in texts.items() if text is not None})
    rows = [f"{modes.get(path, '100644')} {blob}\t{path}" for path, blob in blobs.items()]
    rows += [
        f"0 {folder.empty_tree(repo)}\t{path}" for path in texts.keys() - blobs.keys()
    ]  # Mode 0 removes it.
    repo.git.run(
        "update-index", "-z", "--index-info", input=b"".join(os.fsencode(row) + b"\0" for row in rows)
    )


def _store_blobs(repo: Repository, texts: dict[str, str]) -> dict[str, str]:
    """In one process, since a first commit may add thousands."""
    with tempfile.TemporaryDirectory() as scratch:
        drafts = [Path(scratch, str(number)) for number in range(len(texts))]
        for draft, text in zip(drafts, texts.values(), strict=True):
            draft.write_bytes(text.encode())
        names = b"".join(os.fsencode(draft) + b"\n" for draft in drafts)
        ids = repo.git.run("hash-object", "-w", "--no-filters", "--stdin-paths", input=names).decode().split()
    return dict(zip(texts, ids, strict=True))
