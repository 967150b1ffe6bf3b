"""The code that memories are judged against: the index or a commit. `working_tree` has the files on disk."""

import os
from collections.abc import Collection
from functools import cached_property, lru_cache
from typing import NamedTuple, Protocol

from gitmem.freshness.blobs import read_blob
from gitmem.git.objects import TREE_MODE, read_tree, tree_of
from gitmem.git.repository import OBJECT_ID, Repository

MOST_ARGUMENTS = 100  # With more paths than this, git is asked about all files.


class Checkout(Protocol):
    # What `git diff` and `git grep` are given to look at this checkout.
    selector: tuple[str, ...]

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        """The id that git gives each file, or None where there is none."""

    def read(self, path: str, blob: str) -> bytes | None:
        """None if this clone cannot read it. A symlink or a submodule has no content, and is empty."""

    def tip(self) -> str | None:
        """The newest commit of its history."""


class _GitFile(NamedTuple):
    mode: str
    blob: str


class _InGit:
    """Files that git holds. They are looked up one by one, as a repository may have very many."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._entries: dict[str, _GitFile | None] = {}

    def entry(self, path: str) -> _GitFile | None:
        self.blobs([path])
        return self._entries[path]

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        unknown = [path for path in paths if path not in self._entries]
        if unknown:
            self._entries |= dict.fromkeys(unknown) | self._look_up(unknown)
        entries = {path: self._entries[path] for path in paths}
        return {path: entry.blob if entry else None for path, entry in entries.items()}

    def read(self, path: str, blob: str) -> bytes | None:
        entry = self.entry(path)
        return read_blob(self._repo, path, blob) if entry and entry.mode.startswith("100") else b""

    def _look_up(self, paths: list[str]) -> dict[str, _GitFile]:
        raise NotImplementedError


class Commit(_InGit):
    def __init__(self, repo: Repository, commit: str | None) -> None:
        super().__init__(repo)
        if commit and not OBJECT_ID.fullmatch(commit):
            commit = repo.git.text("rev-parse", f"{commit}^{{commit}}")
        self._commit = commit
        self._folders: dict[str, dict[str, _GitFile]] = {}
        self.selector: tuple[str, ...] = (commit,) if commit else ("--cached",)

    def tip(self) -> str | None:
        return self._commit

    def has(self, path: str) -> bool:
        """Whether it has a file or a folder there."""
        return self._entry(path) is not None

    @cached_property
    def files(self) -> dict[str, str]:
        """Every path, with its blob."""
        rows = (
            self._repo.git.fields("ls-tree", "-r", "-z", "--full-tree", self._commit) if self._commit else []
        )
        return {path: info.split()[2] for info, path in (row.split("\t", 1) for row in rows)}

    def _look_up(self, paths: list[str]) -> dict[str, _GitFile]:
        entries = {path: self._entry(path) for path in paths}
        return {path: entry for path, entry in entries.items() if entry and not _is_folder(entry)}

    def _entry(self, path: str) -> _GitFile | None:
        folder, _, name = path.rpartition("/")
        if folder not in self._folders:
            tree = self._tree(folder)
            rows = read_tree(self._repo, tree) if tree else []
            self._folders[folder] = {
                os.fsdecode(n): _GitFile(mode.decode(), id.hex()) for mode, n, id in rows
            }
        return self._folders[folder].get(name)

    def _tree(self, folder: str) -> str | None:
        if not folder:
            return self._commit and tree_of(self._repo, self._commit)
        entry = self._entry(folder)
        return entry.blob if entry and _is_folder(entry) else None


def committed(repo: Repository) -> Commit:
    """HEAD. Callers share it, with the folders that it has read."""
    return _shared_commit(repo, repo.head().commit)


_shared_commit = lru_cache(maxsize=1)(Commit)


def _is_folder(entry: _GitFile) -> bool:
    return entry.mode == TREE_MODE.decode()


class Staged(_InGit):
    selector: tuple[str, ...] = ("--cached",)

    def tip(self) -> str | None:
        return self._repo.head().commit

    @cached_property
    def files(self) -> dict[str, str]:
        """Every path, with its blob."""
        return {path: entry.blob for path, entry in self._look_up([]).items()}

    def _look_up(self, paths: list[str]) -> dict[str, _GitFile]:
        only = paths if len(paths) < MOST_ARGUMENTS else ()
        rows = (row.split("\t", 1) for row in self._repo.git.fields("ls-files", "-z", "--stage", "--", *only))
        return {path: _GitFile(*info.split()[:2]) for info, path in rows}
