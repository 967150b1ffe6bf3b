"""What a hook needs to know about the memories: from the snapshot if that is current, else from the library."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.delivery import snapshot
from gitmem.delivery.guards import Guards
from gitmem.delivery.snapshot import Mention, Snapshot
from gitmem.git.repository import Repository

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace


class Answers(ExitStack):
    def __init__(
        self, repo: Repository, open_workspace: "Callable[[], AbstractContextManager[Workspace]]"
    ) -> None:
        super().__init__()
        self.repo, self._root, self._open_workspace = repo, repo.root or repo.git_dir, open_workspace

    @cached_property
    def workspace(self) -> "Workspace":
        return self.enter_context(self._open_workspace())

    def about_files(self, paths: Sequence[str]) -> list[Mention]:
        known = self._snapshot
        paths = [path for path in paths if known.concerns(self.repo, path)]
        if not all(known.has_card(self._root, path) for path in paths):
            from gitmem.delivery import cards

            known = self._snapshot = cards.renew(self.workspace, self._root, paths=paths)
        return known.mentions_of([number for path in paths for number in known.numbers_on(path)])

    def about_records(self, numbers: Sequence[int]) -> list[Mention]:
        if not all(self._snapshot.has_mention(self._root, number) for number in numbers):
            from gitmem.delivery import cards

            self._snapshot = cards.renew(self.workspace, self._root, numbers=numbers)
        return self._snapshot.mentions_of(numbers)

    @property
    def guards(self) -> list[Guards]:
        return self._snapshot.guards

    def index_directory(self) -> Path:
        """Of the search index, once it has the words of every memory."""
        directory = self._snapshot.level_index()
        if directory:
            return directory
        from gitmem.core.indexing import current_index

        return current_index(self.workspace).directory

    @cached_property
    def _snapshot(self) -> Snapshot:
        known = snapshot.load(self.repo)
        if known and snapshot.has_current_approvals(self.repo, known):
            return known
        from gitmem.delivery import cards

        return cards.outline(self.workspace)
