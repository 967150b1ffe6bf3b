"""Keeps the section current in the commit that is being made.

The staged blob and the working file are patched separately, so that unstaged edits stay unstaged.
"""

from collections.abc import Mapping

from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.features.review.branch import Branch
from gitmem.features.review.placing import place
from gitmem.features.review.planning import Planner
from gitmem.features.review.settled import mark_settled
from gitmem.features.review.syncing import changed_texts, note, summary
from gitmem.freshness.checkouts import Staged
from gitmem.git.repository import Repository
from gitmem.section.document import SectionError
from gitmem.section.files import in_index, on_disk, read_section, write_file
from gitmem.text import counted

# These commits are someone else's, or are made again, and take no new lines.
_UNDER_WAY = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def before_commit(ws: Workspace, *, may_write: bool = True) -> str | None:
    """Returns what to tell the user."""
    repo = ws.repo
    # `git commit PATH` works on a passing index, and the next commit would revert what we staged.
    partial = repo.index_file.name.startswith("next-index")
    if partial or any((repo.git_dir / name).exists() for name in _UNDER_WAY):
        return None
    if not ws.settings.flag("autoSync", default=True):
        mark_settled(repo)
        return None
    try:
        return _update(ws, may_write)
    except SectionError as error:
        return f"{error.message} {error.hint}"


def _update(ws: Workspace, may_write: bool) -> str | None:
    repo = ws.repo
    if repo.root is None:
        return None
    index, disk = in_index(repo), on_disk(repo.root)
    staged, working = read_section(index), read_section(disk)
    if not (staged and working):
        return None
    with writing(ws, "team") as writer:
        branch, old, unstaged = Branch(ws), staged.by_id(), working.by_id()
        planner = Planner(ws, branch, ws.judge.against(Staged(repo)), unstaged=unstaged)
        edits = planner.plan(staged.by_id(branch.base_lines)).edits
        after = place(staged, edits, index)
        if (texts := changed_texts(after, index)) and not may_write:
            return f"{staged.path} is out of date: run `git mem sync` and stage it"
        if texts:
            untouched = {id: edit for id, edit in edits.items() if unstaged.get(id) == old.get(id)}
            files = changed_texts(place(working, untouched, disk), disk)
            note(writer, branch, staged, after, edits)
            _stage(repo, texts)
            for path, text in files.items():
                write_file(repo.root / path, text)
    if not texts:
        mark_settled(repo)  # Not after a change: the commit may yet be given up.
        return None
    done = summary(staged, after, edits)
    counts = (("added", done.added), ("changed", done.changed), ("removed", done.removed))
    told = ", ".join(f"{verb} {counted(len(lines), 'line')}" for verb, lines in counts if lines)
    return f"{told} in {' and '.join(texts)}"


def _stage(repo: Repository, texts: Mapping[str, str]) -> None:
    for path, text in texts.items():
        blob = repo.git.run("hash-object", "-w", "--no-filters", "--stdin", input=text.encode()).decode()
        mode = repo.git.text("ls-files", "--stage", "--", path)[:6] or "100644"
        repo.git.run("update-index", "--add", "--cacheinfo", mode, blob.strip(), path)
