"""One checkout with its stores, cache and judge: what every operation works on."""

import os
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.core.local import LocalState
from gitmem.core.scopes import GUEST, Scopes
from gitmem.freshness.judge import Judge
from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem.store.cache.store_cache import Cache
from gitmem.util.progress import Progress

if TYPE_CHECKING:
    from gitmem.search.index import SearchIndex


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
        self._judge: tuple[Path, Judge] | None = None
        self._guest_judges: dict[str, tuple[tuple[Path, str], Judge]] = {}
        self._index: tuple[tuple[Path, str | None], SearchIndex] | None = None

    @property
    def judge(self) -> Judge:
        """Judges against the working tree."""
        directory = self.cache.derived_dir / "freshness"
        if self._judge is None or self._judge[0] != directory:
            if self._judge:
                self._judge[1].close()
            self._judge = (directory, Judge(self.repo, directory, progress=self.progress))
        return self._judge[1]

    def guest_judge(self, scope: str) -> Judge | None:
        """Judges against a guest's default branch; None for another scope, or if its code was not fetched."""
        store = self.scopes.existing().get(scope) if scope.startswith(GUEST) else None
        commit = store and store.repo.head().commit
        if not (store and commit):
            return None
        key = (self.cache.derived_dir / "guests" / store.repo.git_dir.stem, commit)
        kept = self._guest_judges.get(scope)
        if kept is None or kept[0] != key:
            if kept:
                kept[1].close()
            kept = self._guest_judges[scope] = (key, Judge(store.repo, key[0]))
        return kept[1]

    @property
    def index(self) -> "SearchIndex":
        """The search index as it stands; `indexing.current_index` brings it up to date."""
        from gitmem.search.index import SearchIndex

        key = (self.cache.derived_dir / "search", self.settings.text("model"))
        if self._index is None or self._index[0] != key:
            if self._index:
                self._index[1].close()
            self._index = (key, SearchIndex(*key, self.progress))
        return self._index[1]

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

    def _close_derived(self) -> None:
        for opened in (self._judge, self._index, *self._guest_judges.values()):
            if opened:
                opened[1].close()
        self._judge = self._index = None
        self._guest_judges.clear()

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
