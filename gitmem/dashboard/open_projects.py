"""The repositories that the dashboard may open: the one it was launched in, and the listed projects."""

import hashlib
import os
import re
import secrets
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.all_memories import all_memories
from gitmem.core.workspace import Workspace
from gitmem.dashboard.memory_index import MemoryIndex
from gitmem.git import remotes
from gitmem.git.repository import Head
from gitmem.memories import Memories, current
from gitmem.review.committed import folders
from gitmem.sharing import projects
from gitmem.sharing.summary import needs_init
from gitmem.store.cache import queries
from gitmem.upkeep.inbox.queue import Inbox, inbox
from gitmem.util.errors import GitmemError, NoRepositoryError
from gitmem.util.progress import Progress

# How long a request waits for the store to be judged. After that, the page draws without it and fills in.
FIRST_WAIT_SECONDS = 0.1
LATER_WAIT_SECONDS = 2.0
_MOST_UNDOS = 100
Undo = Callable[[], object]


class ProjectState(NamedTuple):
    memory_index: MemoryIndex
    inbox: Inbox
    head: Head
    default_scope: str
    needs_init: bool
    has_review: bool
    collections: set[str]  # those in use
    version: str  # differs whenever a memory, its verdict or its use does, or the remote


_INDEXES: WeakKeyDictionary[Workspace, MemoryIndex] = WeakKeyDictionary()


def read_state(ws: Workspace) -> ProjectState:
    """What the pages show of a whole project. It is read on every request, and redoes only what changed."""
    memories = all_memories(ws)
    if ws not in _INDEXES or _INDEXES[ws].memories is not memories:
        _INDEXES[ws] = MemoryIndex(memories)
    index, head, remote = _INDEXES[ws], ws.repo.head(), remotes.chosen(ws.repo)
    pushed = remote and ws.repo.resolve(remote.tracking)
    version = (index.version, ws.cache.generation, ws.cache.change, head, ws.local.version(), remote, pushed)
    return ProjectState(
        memory_index=index,
        inbox=inbox(ws),
        head=head,
        default_scope=ws.scopes.default(),
        needs_init=needs_init(ws),
        has_review=folders(ws).has_review,
        collections={name for name in ("archive", "lab") if queries.last_number(ws.cache, name)},
        version=str(hash(version)),
    )


class ProjectFolder(NamedTuple):
    name: str
    path: Path
    exists: bool
    listed: bool

    @property
    def key(self) -> str:
        """Its part of a URL. It depends on the path alone, so a bookmark never leads to another repository."""
        slug = re.sub(r"[^a-z0-9]+", "-", self.path.name.lower()).strip("-") or "project"
        return f"{slug}-{hashlib.sha256(os.fsencode(self.path)).hexdigest()[:6]}"


class OpenProject:
    def __init__(self, path: Path, progress: Progress | None) -> None:
        self._path = path
        self._tell_terminal = progress
        self._reader = ThreadPoolExecutor(1)
        self._is_read = False
        self._is_closed = False
        self.progress: tuple[str, int, int] | None = None  # of long work that is under way
        self.memories = self._open()

    def start_reading(self) -> Future[ProjectState]:
        return self._reader.submit(self._read)

    def state(self) -> ProjectState | None:
        """None if it takes long. The work goes on, so a later call has it."""
        reading = self.start_reading()
        if wait([reading], LATER_WAIT_SECONDS if self._is_read else FIRST_WAIT_SECONDS).done:
            return reading.result()
        reading.cancel()  # This only takes effect if it still waits behind another.
        return None

    @contextmanager
    def workspace_apart(self, *, intake: bool = True) -> Iterator[Workspace]:
        """For long work, such as waiting for a remote. The pages go on reading through `memories`."""
        try:
            with self._open() as memories, current(memories, intake=intake) as ws:
                yield ws
        finally:
            self.progress = None

    def close(self) -> None:
        self._is_closed = True
        self._reader.shutdown(cancel_futures=True)
        self.memories.close()

    def _open(self) -> Memories:
        # A person looking around says nothing about what helps an agent.
        return Memories.open(self._path, tool="dashboard", progress=self._pass_on_progress, record_use=False)

    def _read(self) -> ProjectState:
        try:
            with current(self.memories) as ws:
                return read_state(ws)
        finally:
            self._is_read = True

    def _pass_on_progress(self, what: str, done: int, total: int) -> None:
        if self._is_closed:
            raise CancelledError  # Ctrl+C does not wait for a large store to be judged.
        self.progress = (what, done, total) if done < total else None
        if self._tell_terminal:
            self._tell_terminal(what, done, total)


class OpenProjects:
    def __init__(self, start: Path, progress: Progress | None = None) -> None:
        self._progress = progress
        self._open: dict[Path, OpenProject] = {}
        self._lock = threading.Lock()
        self.undos: dict[str, tuple[Undo, str]] = {}  # with what they undo, by the token that the page holds
        try:
            with Memories.open(start) as memories:
                self.launched: Path | None = memories.root or start.resolve()
        except NoRepositoryError:
            self.launched = None

    def places(self) -> list[ProjectFolder]:
        places = [ProjectFolder(*project, listed=True) for project in projects.listed()]
        if self.launched and all(place.path != self.launched for place in places):
            places.insert(
                0, ProjectFolder(self.launched.name, self.launched, self.launched.exists(), listed=False)
            )
        return places

    def open(self, path: Path) -> OpenProject:
        with self._lock:
            if path not in self._open:
                self._open[path] = OpenProject(path, self._progress)
            return self._open[path]

    def read_ahead(self) -> None:
        """Start on the launch's repository while the browser starts. The first page reports what fails."""
        if self.launched:
            with suppress(GitmemError):
                self.open(self.launched).start_reading()

    def keep_undo(self, undo: Undo, did: str) -> str:
        """Returns its token."""
        token = secrets.token_hex(8)
        self.undos[token] = undo, did
        for old in list(self.undos)[:-_MOST_UNDOS]:
            self.undos.pop(old, None)
        return token

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
