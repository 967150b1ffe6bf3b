"""Looks for what keeps gitmem from working, and mends what is safe to mend."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from gitmem.delivery.deliveries import last_delivery
from gitmem.delivery.replies import describe_delivery
from gitmem.memories import Memories, current
from gitmem.setup import checks, client_checks, store_checks, team_checks
from gitmem.setup.checks import Check
from gitmem.setup.setting_up import model_setting
from gitmem.status import review_problems
from gitmem.util.errors import GitmemError, NoRepositoryError
from gitmem.util.progress import Progress

__all__ = ["Check", "examine"]

Question = Callable[[], Iterable[Check]]


def examine(
    git_hooks: Callable[[Path], Check], *, fix: bool = False, progress: Progress | None = None
) -> Iterator[Check]:
    """Yield each finding as it is made. The git hooks live above the library, so the caller checks those."""
    git = checks.git()
    yield git
    if git.status == "fault":
        return
    yield checks.path()
    yield from _ask("model", lambda: [checks.model(model_setting(), progress)], fix)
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
    yield store_checks.identity(ws)
    yield from _ask("local files", lambda: store_checks.local_files(ws), fix)
    stored = _ask("ref", lambda: store_checks.refs(ws), fix)
    if all(check.status != "fault" for check in stored):  # Until then the cache may be the only whole copy.
        stored += _ask("cache", lambda: store_checks.cache(ws, memories.reindex), fix)
    yield from stored
    yield from _ask("remote", lambda: [team_checks.remote(ws)], fix)
    yield _delivery(ws.repo.common_dir)
    if root:
        if all(check.status != "fault" for check in stored):  # Review reads the ref and the cache.
            yield from _ask("review", lambda: _review(memories), fix)
        yield from _ask("git hooks", lambda: [git_hooks(root)], fix)


def _review(memories: Memories) -> list[Check]:
    with current(memories) as ws:
        faults = [Check("review", "fault", *problem) for problem in review_problems(ws)]
        return [*team_checks.default_branch_moved(ws), *faults]


def _delivery(common_dir: Path) -> Check:
    last = last_delivery(common_dir)
    return Check("delivery", "ok", describe_delivery(last) if last else "no memory has reached an agent yet")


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
