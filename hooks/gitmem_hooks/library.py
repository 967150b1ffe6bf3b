"""The slow path of every hook: it loads the library."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from gitmem.git.repository import Repository

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace
    from gitmem.util.progress import Progress

_HISTORY_SECONDS = 1.5  # The client waits, and in a new clone of an old project many memories are stale.


@contextmanager
def opened(
    repo: Repository, tool: str = "hook", progress: "Progress | None" = None, *, intake: bool = True
) -> Iterator["Workspace"]:
    from gitmem.core.workspace import Workspace
    from gitmem.memories import Memories, current

    workspace = Workspace(repo, repo.root or repo.git_dir, tool=tool, session=None, progress=progress)
    with Memories(workspace) as memories, current(memories, intake=intake) as ws:
        yield ws


@contextmanager
def in_a_hurry(repo: Repository, tool: str = "hook") -> Iterator["Workspace"]:
    with opened(repo, tool) as ws:
        ws.judge.hurry(_HISTORY_SECONDS)
        yield ws
