"""The slow path of every hook. Importing this loads the library."""

from collections.abc import Iterator
from contextlib import contextmanager

from gitmem.core.workspace import Workspace
from gitmem.git.repository import Repository
from gitmem.memories import Memories, current
from gitmem.util.progress import Progress


@contextmanager
def opened(repo: Repository, tool: str = "hook", progress: Progress | None = None) -> Iterator[Workspace]:
    workspace = Workspace(repo, repo.root or repo.git_dir, tool=tool, session=None, progress=progress)
    with Memories(workspace) as memories, current(memories) as ws:
        yield ws
