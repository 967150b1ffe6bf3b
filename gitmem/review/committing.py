"""Keeps the entries current in the commit that is being made.

The staged files and the working files are changed separately, so that unstaged edits stay unstaged.
"""

import os
import tempfile
from pathlib import Path

from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.freshness.checkouts import Staged
from gitmem.freshness.judge import Judge
from gitmem.git.remotes import is_private
from gitmem.git.repository import Repository
from gitmem.review import agents_file
from gitmem.review.layouts import FolderLayout, Layout, ListLayout, Texts
from gitmem.review.planning import Plan, Planner
from gitmem.review.settled import mark_settled
from gitmem.review.syncing import effective, note_run, summary, write_texts
from gitmem.section.entry import SectionError
from gitmem.section.files import decode, in_index, on_disk, read_section
from gitmem.section.folder import empty_tree
from gitmem.section.markers import FILE, FOLDER, README, has_folder, has_section
from gitmem.util.text import counted

# These commits are someone else's, or are made again, and take no new entries.
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def before_commit(ws: Workspace, *, may_write: bool = True) -> str | None:
    """Returns what to tell the user."""
    repo = ws.repo
    # `git commit PATH` works on a passing index, and the next commit would revert what we staged.
    partial = repo.index_file.name.startswith("next-index")
    if repo.root is None or partial or any((repo.git_dir / name).exists() for name in _UNDER_WAY):
        return None
    if is_private(repo) or not ws.settings.flag("autoSync", default=True):
        mark_settled(repo)
        return None
    try:
        layouts = _layouts(ws, repo.root, may_write)
        return _update(ws, repo.root, *layouts, may_write) if layouts else None
    except SectionError as error:
        return f"{error.message} {error.hint}"


def _layouts(ws: Workspace, root: Path, may_write: bool) -> tuple[Layout, Layout] | None:
    """The staged one and the working tree's."""
    index, disk = in_index(ws.repo), on_disk(root)
    if not has_folder(root):
        staged, working = read_section(index), read_section(disk)
        return (ListLayout(staged, index), ListLayout(working, disk)) if staged and working else None
    if index(README)[1] is None:
        # `git commit -a` after `sync --folder` would commit the pointer without the folder.
        if not (may_write and b"gitmem:folder" in (index(FILE)[1] or b"")):
            return None
        ws.repo.git.run("add", "--", FOLDER)
    return FolderLayout(ws, root, staged=True), FolderLayout(ws, root)


def _update(ws: Workspace, root: Path, staged: Layout, working: Layout, may_write: bool) -> str | None:
    repo, judge = ws.repo, ws.judge.against(Staged(ws.repo))
    with writing(ws, "team") as writer:
        plan = effective(staged, Planner(ws, staged, judge, working=working).plan())
        texts, files, notes = _texts(ws, root, staged, working, plan, judge)
        if texts and not may_write:
            return f"{_places(texts)} is out of date: run `git mem sync` and stage it"
        note_run(writer, staged, plan)
        if texts:
            is_empty = not repo.git.call("diff-index", "--cached", "--quiet", "HEAD", "--").returncode
            _stage(repo, texts)
            write_texts(root, files)
    if not texts:
        mark_settled(repo)  # Not after a change: the commit may yet be given up.
        return None
    if is_empty:
        # Git has decided already that there is nothing to commit, and with -a it drops what we staged.
        names = " ".join(dict.fromkeys(path.partition("/")[0] for path in texts))
        notes.append(f"If git finds nothing to commit, run `git add {names}` and commit again.")
    return "\n".join([_describe(staged, plan, texts), *notes])


def _texts(
    ws: Workspace, root: Path, staged: Layout, working: Layout, plan: Plan, judge: Judge
) -> tuple[Texts, Texts, list[str]]:
    """What to stage, what to write in the working tree, and what to say about it."""
    texts, files, notes = staged.texts(plan.edits), Texts(), list[str]()
    if texts:
        old, unstaged = staged.entries(plan.edits), working.entries(plan.edits)
        files = working.texts(
            {id: edit for id, edit in plan.edits.items() if unstaged.get(id) == old.get(id)}
        )
    name = agents_file.agents_file(ws) if staged.is_folder else None
    path, content = in_index(ws.repo)(name) if name else (FILE, None)
    # A list that has come back is for `sync` to move.
    if content and b"gitmem:folder" in content and not has_section(root):
        before, wanted = decode(path, content), agents_file.pinned(ws, staged, plan.edits, judge)
        after = agents_file.refreshed(before, wanted)
        if after != before:
            texts[path], notes = after, agents_file.overwritten(ws, path, before, wanted)
            on_disk_now = on_disk(root)(path)[1]
            if on_disk_now is not None:
                files[path] = agents_file.refreshed(decode(path, on_disk_now), wanted)
    return texts, files, notes + agents_file.too_long(texts, path)


def _describe(layout: Layout, plan: Plan, texts: Texts) -> str:
    done, unit = summary(layout, plan.edits), "file" if layout.is_folder else "line"
    counts = (("added", done.added), ("changed", done.changed), ("removed", done.removed))
    told = ", ".join(f"{verb} {counted(len(entries), unit)}" for verb, entries in counts if entries)
    if not layout.is_folder:
        return f"{told} in {_places(texts)}"
    parts = [f"{told} in {FOLDER}/"] if told else []
    parts += [f"updated the pinned memories in {path}" for path in texts if not path.startswith(f"{FOLDER}/")]
    return ", and ".join(parts)


def _places(texts: Texts) -> str:
    return " and ".join(
        dict.fromkeys(f"{FOLDER}/" if path.startswith(f"{FOLDER}/") else path for path in texts)
    )


def _stage(repo: Repository, texts: Texts) -> None:
    others = [path for path in texts if not path.startswith(f"{FOLDER}/")]
    listed = repo.git.fields("ls-files", "--stage", "-z", "--", *others) if others else []
    modes = {row.partition("\t")[2]: row[:6] for row in listed}
    blobs = _store_blobs(repo, {path: text for path, text in texts.items() if text is not None})
    rows = [f"{modes.get(path, '100644')} {blob}\t{path}" for path, blob in blobs.items()]
    rows += [f"0 {empty_tree(repo)}\t{path}" for path in texts.keys() - blobs.keys()]  # Mode 0 removes it.
    repo.git.run(
        "update-index", "-z", "--index-info", input=b"".join(os.fsencode(row) + b"\0" for row in rows)
    )


def _store_blobs(repo: Repository, texts: dict[str, str]) -> dict[str, str]:
    """In one process, since a first commit may list thousands."""
    with tempfile.TemporaryDirectory() as scratch:
        drafts = [Path(scratch, str(number)) for number in range(len(texts))]
        for draft, text in zip(drafts, texts.values(), strict=True):
            draft.write_bytes(text.encode())
        names = b"".join(os.fsencode(draft) + b"\n" for draft in drafts)
        ids = repo.git.run("hash-object", "-w", "--no-filters", "--stdin-paths", input=names).decode().split()
    return dict(zip(texts, ids, strict=True))
