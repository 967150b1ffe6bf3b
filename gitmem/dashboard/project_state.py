"""What the pages show of a whole project. It is read on every request, and redoes only what changed."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

from gitmem.core.all_memories import all_memories
from gitmem.core.workspace import Workspace
from gitmem.dashboard.memory_index import MemoryIndex
from gitmem.git import remotes
from gitmem.git.repository import Head
from gitmem.review.committed import folders
from gitmem.sharing.summary import needs_init
from gitmem.store.cache import queries
from gitmem.upkeep.inbox.queue import Inbox, inbox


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
