"""The public API: one repository's memories, as its checkout sees them."""

from __future__ import annotations

import builtins
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from gitmem.catching_up import take_in
from gitmem.core import changes, usage
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.memory import Memory
from gitmem.core.saving import Draft, save
from gitmem.core.scopes import ANY_SCOPE, clean_scope
from gitmem.core.vocabulary import as_list
from gitmem.core.workspace import Workspace
from gitmem.git.repository import Repository
from gitmem.store.cache import queries
from gitmem.util import dates, waiting
from gitmem.util.database import is_busy
from gitmem.util.documents import to_json
from gitmem.util.errors import GitmemError
from gitmem.util.progress import Progress

if TYPE_CHECKING:
    from gitmem.core.guards import Trial
    from gitmem.core.history import Story
    from gitmem.core.recall import Recall
    from gitmem.core.related import Related
    from gitmem.status import Status
    from gitmem.store.links import Link

# Where a list is wanted, one item or None will do.
Words = Iterable[str] | None
Paths = os.PathLike[str] | Iterable[str | os.PathLike[str]] | None


class Saved(NamedTuple):
    memory: Memory
    known: bool  # the same text was there already
    related: list[Related]
    replaced: Memory | None  # as it stood before
    named_files: Sequence[str] = ()  # files that the text names, if it has no links
    lost_links: Sequence[Link] = ()  # those of `replaced` that were not inherited, since their code is gone
    trials: Sequence[Trial] = ()  # of its code guards

    def as_json(self) -> dict[str, Any]:
        replaces = self.replaced and self.replaced.id
        outcome = {"known": self.known, "replaces": replaces, "named_files": self.named_files}
        advice = {"lost_links": self.lost_links, "related": self.related, "trials": self.trials}
        return {**to_json(self.memory), **outcome, **advice}


class Memories:
    """Safe to share between threads. Each call sees what other processes wrote."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.RLock()

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        tool: str = "python",
        session: str | None = None,
        progress: Progress | None = None,
        record_use: bool = True,
    ) -> Self:
        """Open the repository around `path`, which links are then relative to.

        Events record `tool` and `session`. Without `record_use`, reading leaves ranking as it is.
        """
        start = None if path is None else Path(path).resolve()
        repo = Repository.discover(start)
        workspace = Workspace(repo, start or Path.cwd(), tool=tool, session=session, progress=progress)
        workspace.records_use = record_use
        return cls(workspace)

    @property
    def root(self) -> Path | None:
        """The top of the working tree; None in a bare repository."""
        return self._workspace.repo.root

    def remember(
        self,
        text: str,
        *,
        files: Paths = (),
        kind: str | None = None,
        tags: Words = (),
        replaces: str | None = None,
        key: str | None = None,
        when: str | None = None,
        globs: Words = (),
        on_command: Words = (),
        on_code: Words = (),
        until: str | None = None,
        scope: str | None = None,
        everywhere: bool = False,
        allow_secret: bool = False,
    ) -> Saved:
        """Save one fact. A successor keeps the links and labels that are not given again."""
        from gitmem.core.guards import trials
        from gitmem.core.related import preparing, related
        from gitmem.freshness.mentions import files_named

        draft = Draft(text, as_list(files), kind, as_list(tags), replaces, key, when=when, until=until)
        draft = draft._replace(globs=as_list(globs), on_command=as_list(on_command), on_code=as_list(on_code))
        with self._current(allow_secret=allow_secret) as ws:
            with preparing(ws, text):
                ((view, known, replaced, lost),) = save(ws, [draft], scope, everywhere=everywhere)
            named = [] if view.memory.links else files_named(ws.repo, view.memory.text, ws.cwd)
            tried = trials(ws.repo, view.memory.on_code, view.memory.globs)
            return Saved(
                view.memory, known, related(ws, view), replaced and replaced.memory, named, lost, tried
            )

    def remember_batch(
        self, drafts: Iterable[Draft | str], *, scope: str | None = None, allow_secret: bool = False
    ) -> builtins.list[Memory]:
        """Save many facts as `remember` would one by one, or none of them. A string stands for its `Draft`."""
        from gitmem.core.indexing import current_index

        # One Draft or one string is iterable too, but is meant as a whole.
        given = [drafts] if isinstance(drafts, Draft | str) else drafts
        with self._current(allow_secret=allow_secret) as ws:
            outcomes = save(ws, [Draft(one) if isinstance(one, str) else one for one in given], scope)
            current_index(ws).fill()
            return [outcome.view.memory for outcome in outcomes]

    def recall(
        self,
        query: str,
        *,
        limit: int = 8,
        kind: str | None = None,
        tags: Words = (),
        files: Paths = (),
        scope: str | None = None,
        author: str | None = None,
        agent: str | None = None,
        all: bool = False,
        as_of: str | None = None,
        min_score: float | None = None,
    ) -> Recall:
        """Search by meaning and by words. `all` adds withheld and retired memories."""
        from gitmem.core.recall import recall

        then = as_of and dates.parse_time(as_of, end_of_day=True)
        with self._current() as ws:
            filter = Filter(kind, as_list(tags), as_list(files), clean_scope(scope, ANY_SCOPE), author, agent)
            return recall(ws, query, filter, limit=limit, all=all, as_of=then, min_score=min_score)

    def show(self, *ids: str) -> builtins.list[Memory]:
        with self._current() as ws:
            found = [find(ws, id).memory for id in _flat(ids)]
            usage.record_use(ws, [memory.id for memory in found])
            return found

    def explain(
        self, id: str, *, prompt: str | None = None, file: str | None = None, error: str | None = None
    ) -> Story:
        """With a prompt, a file or a command's output, its `delivery` says whether those would bring it."""
        from gitmem.core.history import story
        from gitmem.delivery.explaining import prospect

        with self._current() as ws:
            view = find(ws, id)
            if (prompt, file, error) != (None, None, None):
                return story(ws, view)._replace(delivery=prospect(ws, view, prompt, file, error))
            usage.record_use(ws, [view.memory.id])
            return story(ws, view)

    def list(
        self,
        *,
        limit: int | None = None,
        kind: str | None = None,
        tags: Words = (),
        files: Paths = (),
        scope: str | None = None,
        author: str | None = None,
        agent: str | None = None,
        all: bool = False,
    ) -> builtins.list[Memory]:
        """Every active memory, whatever its freshness, newest first. `all` adds retired ones."""
        with self._current() as ws:
            filter = Filter(kind, as_list(tags), as_list(files), scope, author, agent)
            return [view.memory for view in listed(ws, filter, retired=all, limit=limit)]

    def check(self) -> builtins.list[Memory]:
        """The memories that are stale in this checkout."""
        return [memory for memory in self.list() if memory.freshness == "stale"]

    def status(self) -> Status:
        from gitmem.status import status

        with self._current() as ws:
            return status(ws)

    def confirm(self, id: str, *, files: Paths = (), reason: str | None = None) -> Memory:
        """Say that a memory holds for the code as it is here."""
        return self._change([id], partial(changes.confirm, files=as_list(files), reason=reason))[0]

    def edit(
        self,
        id: str,
        text: str,
        *,
        files: Paths = (),
        reason: str | None = None,
        everywhere: bool = False,
        allow_secret: bool = False,
    ) -> Memory:
        """Change the text and keep the id. A stale text stays where it still holds, unless `everywhere`."""
        edit = partial(changes.edit, text=text, files=as_list(files), reason=reason, everywhere=everywhere)
        return self._change([id], edit, allow_secret=allow_secret)[0]

    def replace(
        self, old: str, new: str, *, reason: str | None = None, everywhere: bool = False
    ) -> builtins.list[Memory]:
        """Retire `old` in favour of the memory `new`. Returns both."""
        with self._current() as ws:
            return changes.replace(ws, old, new, reason=reason, everywhere=everywhere)

    def forget(self, *ids: str, reason: str | None = None, everywhere: bool = False) -> builtins.list[Memory]:
        """Retire memories; their history stays."""
        return self._change(ids, partial(changes.retire, reason=reason, everywhere=everywhere))

    def restore(self, *ids: str, reason: str | None = None) -> builtins.list[Memory]:
        return self._change(ids, partial(changes.restore, reason=reason))

    def reindex(self) -> int:
        """Rebuild the cache from the refs. Returns how many memories it holds."""
        from gitmem.core.indexing import current_index

        with self._current() as ws:
            if any(store.damage() for store in ws.scopes.existing().values()):
                raise GitmemError(
                    "A ref is damaged, and the cache may hold the only copy of some memories.",
                    hint="`git mem doctor --fix` rebuilds the ref.",
                )
            ws.close()
            ws.cache.rebuild()
            current_index(ws).fill()
            return queries.count_records(ws.cache)

    def close(self) -> None:
        with self._lock:
            self._workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _change(
        self, ids: Sequence[str], action: changes.Action, *, allow_secret: bool = False
    ) -> builtins.list[Memory]:
        with self._current(allow_secret=allow_secret) as ws:
            return changes.change(ws, _flat(ids), action)

    @contextmanager
    def _current(self, *, allow_secret: bool = False, intake: bool = True) -> Iterator[Workspace]:
        ws = self._workspace
        with self._lock:
            before = ws.allow_secrets
            try:
                take_in(ws) if intake else ws.cache.catch_up()
                ws.release_outdated()
                ws.allow_secrets = before or allow_secret
                yield ws
                ws.release_outdated()
            except (OSError, sqlite3.OperationalError) as error:
                if is_busy(error):
                    raise waiting.give_up() from error
                raise GitmemError(
                    f"A file could not be read or written: {error}",
                    hint="Check its permissions, and that the disk has room. What was saved before is safe.",
                ) from error
            finally:
                ws.allow_secrets = before


def _flat(ids: Sequence[str]) -> list[str]:
    """Callers also give one list of ids in place of several arguments."""
    return [id for given in ids for id in ([given] if isinstance(given, str) else given)]


# Adapters reach the workspace as `with current(memories) as ws`.
current = Memories._current
