"""Looks for what keeps gitmem from working, and mends what is safe to mend."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.delivery.deliveries import last_delivery
from gitmem.delivery.replies import describe_delivery
from gitmem.git import remotes, user_files
from gitmem.git.default_branch import default_branch
from gitmem.git.repository import Repository
from gitmem.memories import Memories, current
from gitmem.review.committed import folders
from gitmem.setup import checks, client_checks, rebuilding
from gitmem.setup.checks import Check
from gitmem.sharing import signpost, state, transport, wiring
from gitmem.status import review_problems
from gitmem.store.cache import queries
from gitmem.store.ref import REF
from gitmem.util import damaged_files
from gitmem.util.errors import GitmemError, NoRepositoryError
from gitmem.util.places import user_data_dir
from gitmem.util.progress import Progress
from gitmem.util.text import counted, one_line

Question = Callable[[], Iterable[Check]]
_ASKING_SECONDS = 10


def examine(
    git_hooks: Callable[[Path], Check], *, fix: bool = False, progress: Progress | None = None
) -> Iterator[Check]:
    """Yield each finding as it is made. The git hooks live above the library, so the caller checks those."""
    (git,) = _ask("git", lambda: [checks.git()], fix)
    yield git
    if git.status == "fault":
        return
    yield checks.path()
    yield from _ask("model", lambda: [checks.model(progress)], fix)
    root = None
    try:
        memories = Memories.open(progress=progress)
    except NoRepositoryError as error:
        yield Check("repository", "warning", error.message, error.hint)
    except GitmemError as error:
        yield Check("repository", "fault", error.message, error.hint)
    else:
        with memories:
            root = memories.root
            yield from _repository(memories, git_hooks, fix)
    yield from _ask("clients", lambda: client_checks.server_and_clients(root), fix)


def _repository(memories: Memories, git_hooks: Callable[[Path], Check], fix: bool) -> Iterator[Check]:
    # Not `current`, which would stop at the very faults that we are looking for.
    ws, root = memories._workspace, memories.root
    yield from _ask("identity", lambda: [Check("identity", "ok", ws.repo.identity())], fix)
    yield from _ask("local files", lambda: local_files(ws), fix)
    stored = _ask("ref", lambda: refs(ws), fix)
    if all(check.status != "fault" for check in stored):  # Until then the cache may be the only whole copy.
        stored += _ask("cache", lambda: cache(ws, memories.reindex), fix)
    yield from stored
    yield from _ask("remote", lambda: [remote(ws)], fix)
    last = last_delivery(ws.repo.common_dir)
    yield Check("delivery", "ok", describe_delivery(last) if last else "no memory has reached an agent yet")
    if root:
        if all(check.status != "fault" for check in stored):  # Review reads the ref and the cache.
            yield from _ask("review", lambda: _review(memories), fix)
        yield from _ask("git hooks", lambda: [git_hooks(root)], fix)


def _review(memories: Memories) -> list[Check]:
    with current(memories) as ws:
        faults = [Check("review", "fault", *problem) for problem in review_problems(ws)]
        return [*_default_branch_moved(ws), *faults]


def _ask(name: str, question: Question, fix: bool) -> list[Check]:
    """One failure does not end the examination."""
    try:
        found = list(question())
        return _repaired(found, question) if fix and any(check.repair for check in found) else found
    except GitmemError as error:
        return [Check(name, "fault", error.message, error.hint)]
    except (OSError, sqlite3.Error) as error:
        return [Check(name, "fault", str(error), "Check the permissions, and that the disk has room.")]


def _repaired(found: list[Check], question: Question) -> list[Check]:
    """Whether a repair worked is settled by asking again."""
    was = {}
    for check in found:
        if check.repair:
            outcome = check.repair()
            was[check.name] = f"{check.detail}. {outcome}" if isinstance(outcome, str) else check.detail
    return [
        check._replace(status="fixed", detail=f"was: {was[check.name]}")
        if check.name in was and check.status == "ok"
        else check
        for check in question()
    ]


def refs(ws: Workspace) -> Iterator[Check]:
    for scope, store in ws.scopes.existing().items():
        name = "ref" if scope == "team" else f"ref ({scope})"
        damaged = rebuilding.damaged_refs(store)
        tip = store.tip()
        detail = "; ".join(f"{ref} is damaged: {one_line(said, 100)}" for ref, said in damaged.items())
        if damaged and scope.startswith(GUEST):
            yield Check(name, "fault", detail, "Remove the guest, and add it again.")
        elif damaged:
            yield Check(name, "fault", detail, "git mem doctor --fix", partial(rebuilding.rebuild, ws, store))
        else:
            yield Check(name, "ok", f"{REF} at {tip[:8]}" if tip else "no memories yet")


def cache(ws: Workspace, reindex: Callable[[], object]) -> Iterator[Check]:
    for file in sorted(ws.cache.directory.glob("**/*.sqlite")):
        try:
            with closing(sqlite3.connect(file)) as db:
                (verdict,) = db.execute("PRAGMA quick_check").fetchone()
        except sqlite3.Error as error:
            verdict = str(error)
        if verdict != "ok":
            yield Check(
                "cache", "fault", f"{file.name}: {one_line(verdict, 100)}", "git mem reindex", reindex
            )
            return
    ws.cache.catch_up()
    outdated = [path for path in ws.cache.directory.glob("*/search") if path.parent != ws.cache.derived_dir]
    if outdated:
        detail = f"{outdated[0]} is outdated, and may hold purged text"
        yield Check("cache", "fault", detail, "Close your AI tools, then: git mem reindex", reindex)
        return
    yield Check("cache", "ok", f"holds {counted(queries.count_unretired(ws.cache))}")
    skipped = len(queries.skipped_files(ws.cache))
    if skipped:
        fix = "`git mem status` names them. If a later gitmem wrote them, upgrade."
        yield Check("ref", "warning", f"{counted(skipped, 'file')} on it cannot be read", fix)


def local_files(ws: Workspace) -> Iterator[Check]:
    """Reading a damaged file sets it aside, as any command would."""
    ws.local.check()
    state.load(ws.repo)
    for name in ("projects.json", "installed.json"):
        user_files.load_state(name)
    for aside, notice in damaged_files.all_notices(ws.directory, user_data_dir()).items():
        yield Check("local files", "warning", notice, f"Delete {aside} to end this warning.")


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
    refusal = state.refusal(repo)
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


def _default_branch_moved(ws: Workspace) -> Iterator[Check]:
    """Git records the remote's default branch when it clones, and never looks again."""
    chosen, default = remotes.chosen(ws.repo), default_branch(ws.repo)
    if chosen is None or not folders(ws).default_tree or ws.settings.text("defaultBranch"):
        return
    try:
        done = ws.repo.git.call("ls-remote", "--symref", "--", chosen.name, "HEAD", seconds=_ASKING_SECONDS)
    except TimeoutError:
        return  # The check of the remote says so.
    found = re.search(r"(?m)^ref: refs/heads/(\S+)", os.fsdecode(done.stdout))
    name = found[1] if found else default.name
    if name != default.name:
        detail = f"{chosen.name}'s default branch is now {name}, but approval reads {default.name}"
        yield Check(
            "default branch", "fault", detail, f"git fetch && git remote set-head {chosen.name} --auto"
        )
