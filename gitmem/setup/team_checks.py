"""What `doctor` asks about whether memories reach the team."""

import os
from collections.abc import Iterator

from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.default_branch import default_branch
from gitmem.git.repository import Repository
from gitmem.review.committed import folders
from gitmem.setup.checks import Check
from gitmem.sharing import last_push, signpost, state, transport, wiring
from gitmem.util.errors import GitError
from gitmem.util.text import counted

_ASKING_SECONDS = 10


def remote(ws: Workspace) -> Check:
    """Only the remote that `init` chose is contacted."""
    repo = ws.repo
    chosen = remotes.chosen(repo)
    if chosen is None:
        if remotes.urls(repo):
            return Check("remote", "warning", "memories are not shared from this clone", "git mem init")
        return Check("remote", "ok", "none, so memories stay in this clone")
    wiring.require_unmoved(repo, chosen)
    known = state.load(repo)
    if known.failure:
        return Check("remote", "fault", f"what was fetched is not taken in: {known.failure}", "git mem pull")
    refusal = last_push.refusal(repo)
    if refusal and repo.resolve(remotes.REF) != repo.resolve(chosen.tracking):
        return Check("remote", "fault", *refusal)
    if not remotes.is_private(repo):
        signpost.require_none(repo, chosen.name)
    elif not repo.resolve(remotes.SIGNPOST):
        return Check("remote", "warning", "a teammate's plain init would publish memories", "git mem init")
    if wiring.lacks_refspec(repo, chosen.name):
        return Check("remote", "fault", "a plain `git pull` fetches no code", "git mem init")
    return _ask_remote(repo, chosen, known)


def _ask_remote(repo: Repository, chosen: remotes.Remote, known: state.State) -> Check:
    try:
        found = transport.find_ref(repo, chosen.name, prompts=False)
    except transport.RemoteError as error:  # Being offline is no fault.
        return Check("remote", "warning", error.message, error.hint)
    if found == remotes.BRANCH != chosen.ref:
        return Check("remote", "fault", f"the team has moved its memories to {found}", "git mem init")
    if found is None and repo.resolve(chosen.tracking):
        return Check("remote", "warning", f"{chosen.ref} was deleted on {chosen.name}", "git mem push")
    if known.held:
        detail = f"the purge of {counted(len(known.held))} awaits your consent"
        return Check("remote", "warning", detail, "git mem purge --incoming")
    return Check("remote", "ok", f"{chosen.name} answers, and has {found or 'no memories yet'}")


def default_branch_moved(ws: Workspace) -> Iterator[Check]:
    """Git notes the remote's default branch when it clones, and never looks again."""
    chosen, default = remotes.chosen(ws.repo), default_branch(ws.repo)
    if chosen is None or not folders(ws).default_tree or ws.settings.text("defaultBranch"):
        return
    try:
        rows = list(
            ws.repo.git.lines("ls-remote", "--symref", "--", chosen.name, "HEAD", seconds=_ASKING_SECONDS)
        )
    except (GitError, TimeoutError):
        return  # The check of the remote says so.
    names = [os.fsdecode(row.split()[1]) for row in rows if row.startswith(b"ref: ")]
    name = names[0].removeprefix("refs/heads/") if names else default.name
    if name != default.name:
        detail = f"{chosen.name}'s default branch is now {name}, but approval reads {default.name}"
        yield Check(
            "default branch", "fault", detail, f"git fetch && git remote set-head {chosen.name} --auto"
        )
