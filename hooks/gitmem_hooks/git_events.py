"""Answers git's hooks. The library is loaded only when a linked file or a store has changed."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gitmem.delivery import guards, snapshot
from gitmem.git.repository import Repository
from gitmem.review.layout import may_need_files
from gitmem_hooks import REFUSED, library, say, sharing_events

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace

# The pre-commit framework turns git's arguments into these variables.
_FRAMEWORK_ARGUMENTS = {
    "post-checkout": ("FROM_REF", "TO_REF", "CHECKOUT_TYPE"),
    "pre-push": ("REMOTE_NAME", "REMOTE_URL"),
    "post-rewrite": ("REWRITE_COMMAND",),
}
_FRAMEWORK_INPUT = ("LOCAL_BRANCH", "TO_REF", "REMOTE_BRANCH", "FROM_REF")
PATIENCE_SECONDS = 3
_MOST_NAMED = 5
_STRICT = "gitmem.strict stops the commit until that is settled; `git commit --no-verify` goes ahead anyway"


class _TooSlowError(Exception):
    pass


class _Waiting:
    """Follows long work, since the user's git command waits for it."""

    def __init__(self) -> None:
        self.may_give_up = False
        self._deadline = time.monotonic() + PATIENCE_SECONDS

    def __call__(self, what: str, done: int, total: int) -> None:
        if done < total and time.monotonic() > self._deadline:
            if self.may_give_up:
                raise _TooSlowError
            self._deadline = time.monotonic() + PATIENCE_SECONDS
            say(f"{what.lower()}: {done:,} of {total:,}")


def run(name: str, args: list[str]) -> int:
    if name not in _HANDLERS:
        say(f"there is no git hook {name!r}; there are {', '.join(_HANDLERS)}")
        return 0
    repo = Repository.discover()
    if repo.root is None:
        return 0
    if _in_framework() and not args:
        from gitmem_hooks import installer

        if not installer.plan(repo.root):
            return 0  # The hooks that `init` installed do this already.
        args = [os.environ.get(f"PRE_COMMIT_{key}", "") for key in _FRAMEWORK_ARGUMENTS.get(name, ())]
    _follow_move(repo)
    return _HANDLERS[name](repo, [*args, "", "", ""]) or 0


def _follow_move(repo: Repository) -> None:
    """The installer is slow to import, so look first whether its file names another place."""
    full_path = repo.common_dir / "gitmem" / "hooks-here.config"
    if full_path.exists() and os.fsencode(f'"{repo.common_dir.as_posix()}/') not in full_path.read_bytes():
        from gitmem_hooks import installer

        installer.follow_move(repo)


def _pre_commit(repo: Repository, args: Sequence[str]) -> int:
    if not snapshot.in_use(repo):
        return 0
    staged = repo.git.fields("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z")
    known = snapshot.load(repo)
    if (
        not known
        or not snapshot.has_current_approvals(repo, known)
        or any(one.on_code for one in known.guards)
    ):
        _tell_of_guards(repo)
    if known and not known.origins(repo, staged, "HEAD") and not may_need_files(repo, staged):
        return 0
    from gitmem.delivery import cards

    with library.opened(repo, progress=_Waiting()) as ws:
        linked = (known or cards.outline(ws)).origins(repo, staged, "HEAD")
        if linked and _tell_of_effects(ws, linked) and ws.settings.flag("strict", default=False):
            say(_STRICT)
            return REFUSED
        if linked or may_need_files(repo, staged):
            from gitmem.review.committing import before_commit

            # The pre-commit framework fails a hook that changes a file.
            message = before_commit(ws, may_write=not _in_framework())
            if message:
                say(message)
    return 0


def _tell_of_effects(ws: "Workspace", linked: set[str]) -> bool:
    """Whether the staged change outdates a memory."""
    from gitmem.core.comparing import effects_of_staging
    from gitmem.core.render.memory import effects
    from gitmem.util.text import MOST_LISTED

    found = effects_of_staging(ws, linked)
    say(*effects(found, limit=MOST_LISTED, unasked=True))
    return bool(found.outdated)


def _tell_of_guards(repo: Repository) -> None:
    from gitmem.delivery.answers import Answers

    with Answers(repo, lambda: library.in_a_hurry(repo)) as answers:
        added = guards.at_commit(repo, answers.guards)
        for mention in answers.about_records(list(added)):
            if mention.mark != "outdated":
                from gitmem.delivery.deliveries import record_delivery

                say(guards.warning(mention.line, added[mention.number]))
                record_delivery(repo.common_dir, "git", "git", "code", mention.line)


def _post_checkout(repo: Repository, args: Sequence[str]) -> None:
    old, new, moved_head = args[:3]
    if moved_head != "1":
        return
    say(*sharing_events.after_update(repo, fetch=False))
    # A new checkout has nothing to compare with.
    if old != new and old.strip("0") and not _is_passing_through(repo, old):
        _report_shift(repo, old)


def _post_merge(repo: Repository, args: Sequence[str]) -> None:
    say(*sharing_events.after_update(repo, fetch=True))
    _report_shift(repo, "ORIG_HEAD")


def _post_rewrite(repo: Repository, args: Sequence[str]) -> None:
    if args[0] == "rebase":
        say(*sharing_events.after_update(repo, fetch=True))
        _report_shift(repo, _rebase_start(repo) or "ORIG_HEAD")


def _pre_push(repo: Repository, args: Sequence[str]) -> int:
    refs = "" if sys.stdin.isatty() else os.fsdecode(sys.stdin.buffer.read())
    if _in_framework() and not refs:
        refs = " ".join(os.environ.get(f"PRE_COMMIT_{key}", "0") for key in _FRAMEWORK_INPUT)
    warning = sharing_events.leak_warning(repo, args[1], refs)
    if warning:
        say(warning)
        return REFUSED
    say(*sharing_events.before_push(repo, args[1], refs))
    return 0


def _is_passing_through(repo: Repository, old: str) -> bool:
    """A rebase first checks out its base. Unless that is all it does, post-rewrite speaks at its end."""
    if repo.head().branch:
        return False
    step = repo.git.maybe("log", "--walk-reflogs", "-1", "--format=%gs", "HEAD", "--") or ""
    return "(start): " in step and repo.git.maybe("merge-base", "--is-ancestor", old, "HEAD") is None


def _rebase_start(repo: Repository) -> str | None:
    """The commit that a rebase in progress began from."""
    files = (repo.git_dir / backend / "orig-head" for backend in ("rebase-merge", "rebase-apply"))
    return next((file.read_text(encoding="ascii").strip() for file in files if file.exists()), None)


def _report_shift(repo: Repository, old: str) -> None:
    # It fails on a branch that has no commit yet.
    listing = repo.git.maybe("diff-tree", "-r", "--name-only", "-z", old, "HEAD", "--")
    changed = (listing or "").split("\0")[:-1]
    if not changed or not snapshot.in_use(repo):
        return
    known = snapshot.load(repo)
    if known and not known.origins(repo, changed, old):
        return
    from gitmem.core.comparing import effects_of
    from gitmem.delivery import cards
    from gitmem.delivery.composing import first_ids
    from gitmem.util.text import counted

    waiting = _Waiting()
    with library.opened(repo, progress=waiting) as ws:
        linked = (known or cards.outline(ws)).origins(repo, changed, old)
        if not linked:
            return
        waiting.may_give_up = True
        try:
            stale = effects_of(ws, old, ws.judge.checkout, linked).outdated
        except _TooSlowError:
            say(f"{counted(len(linked), 'linked file')} changed; `git mem settle` takes up what went stale")
            return
    if stale:
        say(f"{counted(len(stale))} went stale ({first_ids(stale, _MOST_NAMED)}); run `git mem settle`")


def _in_framework() -> bool:
    return os.environ.get("PRE_COMMIT") == "1"


_HANDLERS: dict[str, Callable[[Repository, Sequence[str]], int | None]] = {
    "pre-commit": _pre_commit,
    "pre-push": _pre_push,
    "post-checkout": _post_checkout,
    "post-merge": _post_merge,
    "post-rewrite": _post_rewrite,
}
