"""The code that memories are judged against: the working tree, the index or a commit."""

import hashlib
import os
import time
from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from gitmem import limits
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.git.repository import Repository, file_stamp

Stamp = tuple[int, int, int, int]
_FEW = 8
_MOST_ARGUMENTS = 100
# A second write within one tick of the file system's clock leaves a file's times as they were.
_COARSE_TICK_NS, _FINE_TICK_NS = 2e9, 2e7


class Checkout(Protocol):
    # What `git diff` and `git grep` are given to look at this checkout.
    selector: tuple[str, ...]

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        """The id that git gives each file, or None where there is none."""

    def read(self, path: str, blob: str) -> bytes | None:
        """None for what has no content of its own: a symlink, a submodule."""

    def tip(self) -> str | None:
        """The newest commit of its history."""


class WorkingTree:
    """The files on disk, hashed as `git add` would. An unchanged file costs one stat."""

    selector: tuple[str, ...] = ()

    def __init__(self, repo: Repository, root: Path, cache: VerdictCache) -> None:
        self._repo = repo
        self._root = root
        self._prefix = f"{root}/"
        self._cache = cache
        self._seen: dict[str, tuple[Stamp, str | None]] = {}

    def tip(self) -> str | None:
        return self._repo.head().commit

    def read(self, path: str, blob: str) -> bytes | None:
        file = self._root / path
        if not os.path.lexists(file):
            return self._repo.read_object(blob)  # A sparse checkout leaves it off the disk.
        if file.is_symlink() or not file.is_file():
            return None
        with open(file, "rb") as opened:
            return opened.read(limits.LINKED_FILE_BYTES + 1)

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        # A server asks for every linked file on each request, so it keeps the answers in memory too.
        found, others = {}, {}
        for path in paths:
            stamp, seen = file_stamp(self._prefix + path, link=True), self._seen.get(path)
            if seen and seen[0] == stamp:
                found[path] = seen[1]
            else:
                others[path] = stamp
        return found | self._look_up(others) if others else found

    def _look_up(self, stamps: dict[str, Stamp | None]) -> dict[str, str | None]:
        states = {path: self._state(path, stamp) for path, stamp in stamps.items()}
        keys = {path: key_of("file", self._prefix, path) for path in stamps}
        self._cache.load(keys.values())
        blobs: dict[str, str | None] = {}
        for path, state in states.items():
            known = self._cache.get(keys[path])
            if state and known and known[0] == state:
                blobs[path] = known[1]
        for path, blob in self._hash([path for path in stamps if path not in blobs]).items():
            blobs[path] = blob
            self._cache.put(keys[path], [states[path], blob])
        self._cache.flush()
        for path, stamp in stamps.items():
            if stamp and states[path]:
                self._seen[path] = (stamp, blobs[path])
        return blobs

    def _state(self, path: str, stamp: Stamp | None) -> str | None:
        """A text that changes whenever the file's blob does; None when a later change could go unnoticed."""
        if stamp is None:
            return f"absent {file_stamp(self._repo.index_file)}"
        _, _, modified, changed = stamp
        tick = _COARSE_TICK_NS if modified % 10**9 == 0 else _FINE_TICK_NS
        if time.time_ns() - changed < tick or _is_folder(self._root / path):
            return None
        return str(stamp)

    def _hash(self, paths: list[str]) -> dict[str, str | None]:
        commit = self.tip() if len(paths) <= _FEW else None
        found = {path: commit and self._as_committed(commit, path) for path in paths}
        rest = [path for path in paths if not found[path]]
        return found | self._as_added(rest) if rest else found

    def _as_committed(self, commit: str, path: str) -> str | None:
        """The id of a file that has the very bytes of its commit. It saves starting git twice."""
        file = self._root / path
        if not self._is_file(file) or not os.access(file, os.R_OK) or file.is_symlink() or file.is_dir():
            return None
        if file.stat().st_size > limits.LINKED_FILE_BYTES:
            return None
        content = file.read_bytes()
        if content != self._repo.read_object(f"{commit}:{path}"):
            return None
        algorithm = "sha1" if len(commit) == 40 else "sha256"
        return hashlib.new(algorithm, b"blob %d\0%b" % (len(content), content)).hexdigest()

    def _as_added(self, paths: list[str]) -> dict[str, str]:
        import shutil
        import tempfile

        present = {path for path in paths if self._is_file(self._root / path)}
        with tempfile.TemporaryDirectory() as scratch:
            # `hash-object` disagrees with `git add` on symlinks and CRLF; a copy of the index does not.
            env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            if self._repo.index_file.exists():
                shutil.copy2(self._repo.index_file, env["GIT_INDEX_FILE"])
            present -= self._add(sorted(present), env)
            only = paths if len(paths) < _MOST_ARGUMENTS else ()
            listed = self._repo.git.fields("ls-files", "-z", "--stage", "-t", "--", *only, env=env)
        found = {}
        for entry in listed:
            status, mode, blob, _ = entry.split(maxsplit=3)
            path = entry.partition("\t")[2]
            # A sparse checkout leaves files off the disk, and a clone leaves submodules empty.
            if path in present or status == "S" or (mode == "160000" and (self._root / path).is_dir()):
                found[path] = blob
        return found

    def _add(self, paths: list[str], env: dict[str, str]) -> set[str]:
        """Returns the paths that git refuses: one odd file must not fail the others."""
        options = ("-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
        update = ("update-index", "--add", "--replace", "--info-only", "-z", "--stdin")
        names = b"".join(os.fsencode(path) + b"\0" for path in paths)
        if not paths or not self._repo.git.call(*options, *update, input=names, env=env).returncode:
            return set()
        half = len(paths) // 2
        return self._add(paths[:half], env) | self._add(paths[half:], env) if half else set(paths)

    def _is_file(self, path: Path) -> bool:
        if Path(os.path.realpath(path.parent)) != path.parent:
            return False  # Beyond a symlink, which could lead anywhere.
        if inner_repository(self._root, path):
            return False
        return os.path.islink(path) or os.path.isfile(path) or os.path.exists(path / ".git")


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def inner_repository(root: Path, file: Path) -> Path | None:
    """The submodule or nested clone that holds a file."""
    folders = file.parents[: len(file.parts) - len(root.parts) - 1]
    return next((folder for folder in folders if os.path.lexists(folder / ".git")), None)


class _Listed:
    """Files that git holds, from a listing whose rows start with a mode and end with a path."""

    def __init__(self, repo: Repository, rows: list[str], id_column: int) -> None:
        self._repo = repo
        self._entries = {path: info.split() for info, path in (row.split("\t", 1) for row in rows)}
        self._id_column = id_column

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        return {
            path: self._entries[path][self._id_column] if path in self._entries else None for path in paths
        }

    def read(self, path: str, blob: str) -> bytes | None:
        return self._repo.read_object(blob) if self._entries[path][0].startswith("100") else None

    def paths_of(self, blob: str) -> list[str]:
        return [path for path, entry in self._entries.items() if entry[self._id_column] == blob]

    def paths(self) -> Collection[str]:
        return self._entries.keys()


class Commit(_Listed):
    def __init__(self, repo: Repository, commit: str | None) -> None:
        rows = repo.git.fields("ls-tree", "-r", "-z", "--full-tree", commit) if commit else []
        super().__init__(repo, rows, id_column=2)
        self._commit = commit and repo.git.text("rev-parse", f"{commit}^{{commit}}")
        self.selector: tuple[str, ...] = (self._commit,) if self._commit else ("--cached",)

    def tip(self) -> str | None:
        return self._commit


class Staged(_Listed):
    selector: tuple[str, ...] = ("--cached",)

    def __init__(self, repo: Repository) -> None:
        super().__init__(repo, repo.git.fields("ls-files", "-z", "--stage"), id_column=1)

    def tip(self) -> str | None:
        return self._repo.head().commit
