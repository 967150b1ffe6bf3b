"""What is wrong with review, in this checkout or on the default branch."""

import re
from typing import NamedTuple

from gitmem.core.approval import Default, branch_prefix, default_branch, default_entries, remote_head
from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.review.comparing_entries import findings
from gitmem.review.taking_in import position
from gitmem.section.entry import SectionError
from gitmem.section.files import in_commit, on_disk, read_section
from gitmem.section.markers import FILE, FOLDER, has_folder, has_section
from gitmem.store.cache import review_tables
from gitmem.util.errors import InputError
from gitmem.util.text import counted, printable

_FETCHED = re.compile(r"^\w+\t(not-for-merge|)\t(?:branch )?'(.+)' of (.+)$", re.MULTILINE)


class Problem(NamedTuple):
    message: str
    hint: str


def problems(ws: Workspace) -> list[Problem]:
    default = default_branch(ws)
    found = [*_with_branch(ws, default), *_failures(ws, default)]
    found += [
        Problem(f"On {default.branch}, {message}", hint) for message, hint in _with_entries(ws, default)
    ]
    for here in _in_checkout(ws):
        if not any(here.message in problem.message for problem in found):
            found.append(here)
    return found


def outdated(ws: Workspace) -> list[Problem]:
    """Agents read AGENTS.md as it stands, so its wrong lines matter before the next commit mends them."""
    from gitmem.review.syncing import sync

    root = ws.repo.root
    if root is None or not (has_section(root) or has_folder(root)):
        return []
    try:
        due = sync(ws, check=True)
    except InputError:
        return []  # `problems` names it.
    if due.layout == "folder":
        generated = [path for path in due.files if not path.startswith(f"{FOLDER}/")]
        return [
            Problem(f"{path} is out of date.", "Run `git mem sync` and commit that.")
            for path in generated[:1]
        ]
    wrong = len(due.changed) + len(due.removed)
    if wrong:
        return [
            Problem(f"{FILE} has {counted(wrong, 'outdated line')}.", "Run `git mem sync` and commit that.")
        ]
    if due.stale:
        return [
            Problem(
                f"{FILE} has {counted(due.stale, 'stale line')}.", "Run `git mem sync --all` and commit that."
            )
        ]
    return []


def _with_branch(ws: Workspace, default: Default) -> list[Problem]:
    """The host may have renamed the default branch, and git goes on pointing at the old name."""
    prefix, chosen = branch_prefix(ws), ws.settings.text("defaultBranch")
    remote = prefix.removeprefix("refs/remotes/").removesuffix("/")
    if not (position(ws).commit or default.layout):
        return []
    if chosen and default.commit is None:
        message = f"There is no branch {chosen}, which gitmem.defaultBranch names, so no memory is approved."
        return [Problem(message, "Run `git config --unset gitmem.defaultBranch`, or name the right one.")]
    head = default.ref if chosen else remote_head(ws) or default.ref
    if prefix == "refs/heads/" or (head and _is_there(ws, remote, head)):
        return []
    hint = "git config gitmem.defaultBranch NAME" if chosen else f"git remote set-head {remote} --auto"
    return [Problem(_renamed(remote, head, default), f"If it was renamed, run `{hint}`.")]


def _is_there(ws: Workspace, remote: str, ref: str) -> bool:
    branch = ref.removeprefix(branch_prefix(ws))
    return bool(ws.repo.resolve(ref)) and not _was_missing_at_fetch(ws, remote, branch)


def _renamed(remote: str, head: str | None, default: Default) -> str:
    name = f" {head.removeprefix(f'refs/remotes/{remote}/')}" if head else ""
    now = f"approval still reads {default.branch}" if default.commit else "no memory is approved"
    return f"{remote} no longer has the default branch{name}, and {now}."


def _was_missing_at_fetch(ws: Workspace, remote: str, branch: str) -> bool:
    """A fetch of named branches marks them all for merging. Any other lists every branch that the remote has."""
    try:
        text = (ws.repo.git_dir / "FETCH_HEAD").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    # Git leaves the ending out of this file.
    address = remotes.address(ws.repo, remotes.urls(ws.repo).get(remote, "")).removesuffix(".git")
    rows = [row for row in _FETCHED.findall(text) if remotes.address(ws.repo, row[2]) == address]
    return any(row[0] for row in rows) and branch not in (row[1] for row in rows)


def _failures(ws: Workspace, default: Default) -> list[Problem]:
    failure = default.failure or position(ws).failure
    if failure is None:
        return []
    message = f"The review on {default.branch or 'the default branch'} was not taken in: {failure}"
    return [Problem(message, "Every command tries again. `git mem doctor` looks for the cause.")]


def _with_entries(ws: Workspace, default: Default) -> list[tuple[str, str]]:
    found, noted = review_tables.entry_problems(ws.cache), findings(ws)
    if noted.mishaps and not found and not review_tables.has_entries(ws.cache):
        what = "emptied" if default.layout else "removed"
        message = f"commit {max(noted.mishaps.values())[:8]} {what} review's files."
        hint = "Revert that change, or run `git mem sync --all`."
        found.append((f"{message} No memory was retired, and none is approved.", hint))
    causes = {id: cause for id, cause in noted.differing.items() if cause}
    repeated = dict.fromkeys(review_tables.repeated_ids(ws.cache), "its id is used twice")
    for id, entries in sorted(default_entries(ws, {*causes, *repeated}).items()):
        places = " and ".join(printable(entry.path) for entry in entries if entry.path)
        place = places or _line_number(ws, default, id)
        cause = (repeated | causes)[id]
        found.append((f"{place} was not taken in: {cause}.", "Correct or delete it."))
    return found


def _line_number(ws: Workspace, default: Default, id: str) -> str:
    """By number, since the line may hold a secret."""
    section = read_section(in_commit(ws.repo, default.commit))
    for path, document in (
        ((section.path, section.main), (section.overflow_path, section.overflow)) if section else ()
    ):
        number = document.before.count("\n") + 1 if document else 0
        for line in document.lines if document else ():
            if line.id == id:
                return f"line {number} of {path}"
            number += line.source.count("\n") + 1
    return f"the line of {id[:8]}"


def _in_checkout(ws: Workspace) -> list[Problem]:
    from gitmem.review.layouts import FolderLayout

    root = ws.repo.root
    if root and has_folder(root):
        found = [Problem(error.message, error.hint) for error in FolderLayout(ws, root).problems()]
        if has_section(root):
            message = f"{FILE} has a list of memories again, and only {FOLDER}/ counts."
            found.append(Problem(message, "Run `git mem sync` to move its lines into files."))
        return found
    try:
        if root:
            read_section(on_disk(root))
    except SectionError as error:
        return [Problem(error.message, error.hint)]
    return []
