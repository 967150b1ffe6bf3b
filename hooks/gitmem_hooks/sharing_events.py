"""What git's hooks do for sharing. Each returns the lines to show, and loads the library only if there is work."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import TYPE_CHECKING

from gitmem.git import remotes
from gitmem.git.remotes import REF, Remote
from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem.sharing import state
from gitmem.util.errors import GitmemError
from gitmem_hooks import library

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace
    from gitmem.sharing.branches import Push
    from gitmem.sharing.outgoing import Outgoing

_COPIES_THE_REF = (
    f"this push copies {REF}: every team memory in this clone, "
    "even those that wait for a branch or were withdrawn"
)


def leak_warning(repo: Repository, url: str, stdin: str) -> str | None:
    """Why a push must stop: like `git push --mirror`, it takes memories that are kept apart to the code's remote."""
    remote = remotes.chosen(repo)
    if not remote or not _holds_memories(stdin):
        return None
    if not remotes.is_private(repo) or _is_chosen(repo, remote, url):
        return None
    return (
        f"this push holds the memories, which you keep on {remote.name} alone. "
        "Push `--all` and `--tags` instead, or add `--no-verify` to publish them."
    )


def before_push(repo: Repository, url: str, stdin: str) -> list[str]:
    """Send memories along with the user's push to `url`, whose refs git listed on `stdin`."""
    remote = remotes.chosen(repo)
    if _holds_memories(stdin):
        return [_COPIES_THE_REF]
    if not remote or not _rides_along(repo, remote, url, stdin):
        return []
    if state.pushed_recently(repo) and repo.resolve(REF) == repo.resolve(remote.tracking):
        return []
    from gitmem.sharing import caller

    arguments = caller.calling_push()
    if arguments and caller.is_dry_run(arguments):
        return []
    from gitmem.sharing import transfer
    from gitmem.sharing.branches import Push
    from gitmem.util.text import counted

    code = Push.of_hook(repo, stdin, caller.named_sources(arguments or []))

    def send() -> list[str]:
        is_checked = state.pushed_recently(repo) or not repo.resolve(remote.tracking)
        if is_checked and not state.waiting(repo) and _is_idle(repo, _next_push(repo, remote, code)):
            return []
        if arguments is None:
            raise GitmemError("This may be a dry run.", hint="")
        with library.opened(repo) as ws:
            sent = transfer.push(ws, code=code, prompts=False, only_news=is_checked).sent
            news = [f"pushed {counted(len(sent))} to {remote.name}"] if sent else []
            return news + _not_up_for_review(ws)

    def failed(why: str) -> list[str]:
        count = len(_next_push(repo, remote, code).memories)
        if not count:
            return []
        return [f"{counted(count)} not pushed; your own push goes ahead. {why}", "to try again: git mem push"]

    return _reporting(repo, send, failed)


def after_update(repo: Repository, *, fetch: bool) -> list[str]:
    """Take in what git fetched. With `fetch`, first make up for a `git pull` that skipped the memories."""
    remote = remotes.chosen(repo)
    if not remote:
        return []
    fetch = fetch and _pull_skipped(repo, remote)
    if not fetch and not state.waiting(repo):
        return []
    from gitmem.catching_up import take_in
    from gitmem.sharing import transfer, trees
    from gitmem.util.text import counted

    def receive() -> list[str]:
        before, known = repo.resolve(REF), set(state.load(repo).purged)
        with library.opened(repo, intake=False) as ws:
            if fetch:
                transfer.pull(ws, prompts=False)
            take_in(ws)
        failure = state.load(repo).failure
        if failure:
            return failed(failure)
        if state.load(repo).purged.keys() - known:
            return []  # The old tip is gone, and the purge is the news.
        count = len(trees.told_of(repo, trees.compare(repo, repo.resolve(REF), before).ours))
        return [f"received {counted(count)} from {remote.name}"] if count else []

    def failed(why: str) -> list[str]:
        return [f"the team's memories were not updated; `git mem pull` tries again. {why}"]

    return _reporting(repo, receive, failed)


def _is_idle(repo: Repository, push: "Outgoing") -> bool:
    """Nothing goes, and this branch has no change that still lacks its file."""
    from gitmem.review.layout import may_need_files
    from gitmem.review.sending import A_COMMIT

    return not push.has_news and not (A_COMMIT in push.waiting and may_need_files(repo, ()))


def _not_up_for_review(ws: "Workspace") -> list[str]:
    """What was saved after the last commit has no file yet, so the pull request would lack it."""
    from gitmem.review.due import count_due
    from gitmem.util.text import counted

    count = count_due(ws)
    return (
        [f"this branch lacks your work on {counted(count)}: run `git mem sync` and commit"] if count else []
    )


def _next_push(repo: Repository, remote: Remote, code: "Push") -> "Outgoing":
    """Without the facade, whose import takes longer than all the rest of a push that sends nothing."""
    from gitmem.core.workspace import Workspace
    from gitmem.sharing.outgoing import next_push

    with closing(Workspace(repo, repo.git.directory, tool="hook", session=None, progress=None)) as ws:
        return next_push(ws, remote, code)


def _rides_along(repo: Repository, remote: Remote, url: str, stdin: str) -> bool:
    if not repo.resolve(REF) or not Settings(repo).flag("autoPush", default=True):
        return False
    # If the user pushes the ref too, moving it under them would fail their push.
    if remote.ref in (line.split()[-2] for line in stdin.splitlines() if len(line.split()) >= 4):
        return False
    return remotes.is_private(repo) or _is_chosen(repo, remote, url)


def _holds_memories(stdin: str) -> bool:
    return any(line.startswith((f"{REF} ", remotes.TRACKING)) for line in stdin.splitlines())


def _is_chosen(repo: Repository, remote: Remote, url: str) -> bool:
    from gitmem.sharing import wiring

    return remotes.address(repo, url) in (
        wiring.agreed_address(repo, remote),
        wiring.address(repo, remote.name),
    )


def _reporting(
    repo: Repository, work: Callable[[], list[str]], failed: Callable[[str], list[str]]
) -> list[str]:
    from gitmem.sharing.summary import purge_news

    before = state.load(repo)
    try:
        lines = work()
    except GitmemError as error:
        lines = failed(f"{error.message} {error.hint}".rstrip())
    after = state.load(repo)
    return lines + purge_news(sorted(after.purged.keys() - before.purged), after.held)


def _pull_skipped(repo: Repository, remote: Remote) -> bool:
    """`git pull origin main` fetches only that branch. A local merge or rebase never uses the network."""
    if not os.environ.get("GIT_REFLOG_ACTION", "").startswith("pull"):
        return False
    try:
        fetched = os.fsdecode((repo.git_dir / "FETCH_HEAD").read_bytes())
    except OSError:
        return False
    if f"'{remote.ref.removeprefix('refs/heads/')}' of " in fetched:
        return False
    from gitmem.sharing import wiring

    if remotes.is_private(repo):
        return True
    row = fetched.partition("\n")[0].rpartition("\t")[2]
    source = remotes.address(repo, row.partition("' of ")[2] or row)
    return source.removesuffix(".git") == wiring.agreed_address(repo, remote).removesuffix(".git")
