"""The literature archive."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.core.lookup import Filter
from gitmem.core.memory import Memory
from gitmem.core.workspace import Workspace
from gitmem.features.archive import entries
from gitmem.features.archive.entries import Added as Added
from gitmem.features.archive.source_keys import source_key
from gitmem.git.process import Git
from gitmem.git.repository import Repository
from gitmem.memories import Memories, current
from gitmem.places import user_store
from gitmem.progress import Progress
from gitmem.render import memory as replies

if TYPE_CHECKING:
    from gitmem.core.recall import Recall


def open_user_store(*, tool: str, session: str | None, progress: Progress | None) -> Memories:
    """The `user` store, made if need be, to reach the archive from outside any repository."""
    chosen = Git(Path.cwd()).maybe("config", "--type=path", "gitmem.userStore")
    # By name: with safe.bareRepository=explicit, git would refuse to discover it.
    repo = Repository.create_bare(user_store(Path(chosen) if chosen else None).resolve())
    return Memories(Workspace(repo, repo.git_dir, tool=tool, session=session, progress=progress))


def add(
    memories: Memories,
    text: str,
    *,
    source: str | None = None,
    evidence: str | None = None,
    kind: str | None = None,
    tags: Sequence[str] = (),
    replaces: str | None = None,
    scope: str | None = None,
    allow_secret: bool = False,
) -> Added:
    with current(memories, allow_secret=allow_secret) as ws:
        return entries.add(
            ws, text, source=source, evidence=evidence, kind=kind, tags=tags, replaces=replaces, scope=scope
        )


def recall(
    memories: Memories,
    query: str,
    *,
    limit: int = 8,
    kind: str | None = None,
    tags: Sequence[str] = (),
    scope: str | None = None,
    all: bool = False,
    min_score: float | None = None,
) -> Recall:
    from gitmem.core.recall import recall

    filter = Filter(kind, tags, scope=scope, collection=entries.COLLECTION)
    with current(memories) as ws:
        return recall(ws, query, filter, limit=limit, all=all, as_of=None, min_score=min_score)


def listed(
    memories: Memories,
    *,
    source: str | None = None,
    kind: str | None = None,
    tags: Sequence[str] = (),
    scope: str | None = None,
    all: bool = False,
    limit: int | None = None,
) -> list[Memory]:
    """Entries of every kind, newest first. With `source`, those that come from it or name it."""
    filter = Filter(kind, tags, scope=scope, collection=entries.COLLECTION)
    with current(memories) as ws:
        keys = None if source is None else {source_key(source)}
        return entries.citing(ws, keys, filter, retired=all)[:limit]


def added(result: Added) -> str:
    memory = result.memory
    rows = [f"{'Already known' if result.known else 'Saved'} [{memory.short_id}] in the {memory.scope} scope"]
    if result.same_source:
        rows += ["From the same source:", *(f"  {replies.line(entry)}" for entry in result.same_source)]
    return "\n".join(rows)
