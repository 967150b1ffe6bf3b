"""One checkout with its stores, cache and judge: what every operation works on."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from gitmem.core.local import LocalState
from gitmem.core.scopes import GUEST, Scopes
from gitmem.freshness.judge import Judge
from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem.store.cache.store_cache import Cache
from gitmem.util.progress import Progress

if TYPE_CHECKING:
    from gitmem.search.index import SearchIndex

T = TypeVar("T")


class Workspace:
    def __init__(
        self, repo: Repository, cwd: Path, *, tool: str, session: str | None, progress: Progress | None
    ) -> None:
        self.repo = repo
        self.cwd = cwd  # Links are written relative to it.
        self.tool = tool
        self.session = session
        self.progress = progress
        self.allow_secrets = False  # The facade lifts it for one call.
        self.records_use = True  # A read-only server keeps no feedback.
        self.has_marked = False  # a change for review, since an adapter last asked
        self.settings = Settings(repo)
        self.scopes = Scopes(repo, self.settings)
        self._cleanup = ExitStack()
        self.directory = self._writable_copy(repo.common_dir / "gitmem")
        self.local = LocalState(self.directory / "local.sqlite")
        self.cache = Cache(self.directory / "cache", self.scopes.existing, progress)
        self._generation = ""  # of the cache, when `release_outdated` last looked
        self._derived: dict[
            str, tuple[object, Any]
        ] = {}  # each judge and the index, with what it was opened for

    @property
    def judge(self) -> Judge:
        """Judges against the working tree."""
        directory = self.cache.derived_dir / "freshness"
        return self._opened("judge", directory, lambda: Judge(self.repo, directory, progress=self.progress))

    def guest_judge(self, scope: str) -> Judge | None:
        """Judges against a guest's default branch; None for another scope, or if its code was not fetched."""
        store = self.scopes.existing().get(scope) if scope.startswith(GUEST) else None
        commit = store and store.repo.head().commit
        if not (store and commit):
            return None
        directory = self.cache.derived_dir / "guests" / store.repo.git_dir.stem
        return self._opened(scope, (directory, commit), lambda: Judge(store.repo, directory))

    @property
    def index(self) -> "SearchIndex":
        """The search index as it stands; `indexing.current_index` brings it up to date."""
        from gitmem.search.index import SearchIndex

        key = (self.cache.derived_dir / "search", self.settings.text("model"))
        return self._opened("index", key, lambda: SearchIndex(*key, self.progress))

    def release_outdated(self) -> None:
        """After a purge, delete the files that we held open. On Windows the rebuild could not."""
        before, self._generation = self._generation, self.cache.generation
        if before and before != self._generation:
            import shutil

            self._close_derived()
            shutil.rmtree(self.cache.directory / before, ignore_errors=True)

    def close(self) -> None:
        self._close_derived()
        for part in (self.cache, self.local, self.scopes, self.repo, self._cleanup):
            part.close()

    def _opened(self, name: str, key: object, open_anew: Callable[[], T]) -> T:
        """The same one, for as long as `key` stays the same."""
        if name in self._derived and self._derived[name][0] != key:
            self._derived.pop(name)[1].close()
        if name not in self._derived:
            self._derived[name] = (key, open_anew())
        return cast(T, self._derived[name][1])

    def _close_derived(self) -> None:
        while self._derived:
            self._derived.popitem()[1][1].close()

    def _writable_copy(self, directory: Path) -> Path:
        """Some sandboxes keep `.git` read-only. Reading must work there too, from a passing copy."""
        if os.access(directory if directory.exists() else directory.parent, os.W_OK):
            return directory
        import shutil
        import tempfile

        copy = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        for file in (*directory.glob("cache/**/*"), *directory.glob("local.sqlite*")):
            if file.is_file():
                (copy / file.relative_to(directory)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy / file.relative_to(directory))
        return copy
