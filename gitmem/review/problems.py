"""What is wrong with review, in this checkout or on the default branch."""

import re
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.default_branch import LOCAL, branch_prefix, default_branch, remote_head
from gitmem.review import agents_file, folder
from gitmem.review.adopting import objection
from gitmem.review.checkout import FolderHere
from gitmem.review.committed import committed, folders
from gitmem.review.deriving import EMPTIED
from gitmem.review.filed import is_said
from gitmem.review.layout import FOLDER
from gitmem.review.standing import records_of
from gitmem.review.taking_in import position
from gitmem.store.cache import queries, review_tables
from gitmem.util.errors import InputError
from gitmem.util.text import printable

_FETCHED = re.compile(r"^\w+\t(not-for-merge|)\t(?:branch )?'(.+)' of (.+)$", re.MULTILINE)
_MEND = "Correct or delete it."


class Problem(NamedTuple):
    message: str
    hint: str


def problems(ws: Workspace) -> list[Problem]:
    branch, failure = default_branch(ws.repo).name or "the default branch", position(ws).failure
    found = _with_branch(ws) if folders(ws).has_folder else []
    if failure:
        hint = "Every command tries again. `git mem doctor` looks for the cause."
        found.append(Problem(f"The review on {branch} was not taken in: {failure}", hint))
    on_default = _with_files(ws) + _emptied(ws)
    found += [Problem(f"On {branch}, {message}", hint) for message, hint in on_default]
    return found + [problem for problem in _in_checkout(ws) if problem.message not in dict(on_default)]


def _with_branch(ws: Workspace) -> list[Problem]:
    """The host may have renamed the default branch, and git goes on pointing at the old name."""
    default, prefix, chosen = (
        default_branch(ws.repo),
        branch_prefix(ws.repo),
        ws.settings.text("defaultBranch"),
    )
    if chosen and default.commit is None:
        message = f"There is no branch {chosen}, which gitmem.defaultBranch names, so no memory is approved."
        return [Problem(message, "Run `git config --unset gitmem.defaultBranch`, or name the right one.")]
    remote = prefix.removeprefix("refs/remotes/").removesuffix("/")
    head = default.ref if chosen else remote_head(ws.repo, prefix) or default.ref
    if head is None or head.startswith(LOCAL):
        return []
    name = head.removeprefix(prefix)
    if ws.repo.resolve(head) and not _was_missing_at_fetch(ws, remote, name):
        return []
    now = f"approval still reads {default.name}" if default.commit else "no memory is approved"
    hint = "git config gitmem.defaultBranch NAME" if chosen else f"git remote set-head {remote} --auto"
    message = f"{remote} no longer has the default branch {name}, and {now}."
    return [Problem(message, f"If it was renamed, run `{hint}`.")]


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


def _with_files(ws: Workspace) -> list[tuple[str, str]]:
    found = [(message, _MEND) for message in review_tables.unreadable_files(ws.cache)]
    purged = queries.purged_ids(ws.cache)
    doubtful = review_tables.doubtful_ids(ws.cache) | purged
    records = records_of(ws, doubtful)
    for id, each in sorted(committed(ws, doubtful).items()):
        files, cause = each.on_default, None
        if files and id in purged:
            hint = "Run `git mem sync` and merge that. History keeps the text."
            found.append((f"the purged memory {id[:8]} still has its file.", hint))
        elif len(files) > 1:
            cause = "its id is used twice"
        elif files and not is_said(files[0], records.get(id)):
            cause = objection(files[0])
        if cause:
            found.append(
                (f"{' and '.join(printable(f.path) for f in files)} was not taken in: {cause}.", _MEND)
            )
    return found


def _emptied(ws: Workspace) -> list[tuple[str, str]]:
    state = folders(ws)
    if (
        not state.default_commit
        or review_tables.has_default_files(ws.cache)
        or not queries.count_records(ws.cache)
    ):
        return []
    last = folder.log(ws.repo, "-1", "--first-parent", state.default_commit) if state.was_used else []
    if not last or len(last[0].differences) < (EMPTIED if state.default_tree else 1):
        return []
    message = f"commit {last[0].id[:8]} {'emptied' if state.default_tree else 'removed'} {FOLDER}/."
    return [
        (f"{message} No memory was retired, and none is approved.", "Revert it, or run `git mem sync --all`.")
    ]


def _in_checkout(ws: Workspace) -> list[Problem]:
    if not (ws.repo.root and folders(ws).has_folder):
        return []
    here = FolderHere(ws)
    found = [Problem(error.message, error.hint) for error in here.problems()]
    try:
        # Agents read AGENTS.md as it stands, so a wrong line matters before the next commit mends it.
        outdated, _ = (
            agents_file.updated(ws, here, {}, {}, create=False) if folders(ws).has_review else ({}, [])
        )
    except InputError as error:
        return [*found, Problem(error.message, error.hint)]
    return found + [
        Problem(f"{path} is out of date.", "Run `git mem sync` and commit that.") for path in outdated
    ]
