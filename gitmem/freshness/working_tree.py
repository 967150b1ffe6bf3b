"""The files on disk, with the ids that `git add` would give them."""

import hashlib
import os
import time
from collections.abc import Collection
from pathlib import Path

from gitmem.freshness.blobs import read_blob, read_file
from gitmem.freshness.checkouts import MOST_ARGUMENTS, committed
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.git.repository import Repository, file_stamp
from gitmem.util import limits

Stamp = tuple[int, int, int, int]
# A second write within one tick of the file system's clock leaves a file's times as they were.
_COARSE_TICK_NS, _FINE_TICK_NS = 2e9, 2e7


class WorkingTree:
    """An unchanged file costs one stat."""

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
            return read_blob(self._repo, path, blob)  # A sparse checkout leaves it off the disk.
        return b"" if os.path.islink(file) or not os.path.isfile(file) else read_file(self._repo, file)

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
        """Each file by the quickest way that agrees with `git add`."""
        at_head = committed(self._repo).blobs(paths) if paths else {}
        found: dict[str, str | None] = dict.fromkeys(paths)
        simple = []
        for path in paths:
            content = self._small_file(path)
            if content is not None and self._id_of(content) == at_head[path]:
                found[path] = at_head[path]
            elif content is not None and b"\r" not in content:
                simple.append(path)
        found |= self._as_hashed(simple) if simple else {}
        rest = [path for path in paths if not found[path]]
        return found | self._as_added(rest) if rest else found

    def _small_file(self, path: str) -> bytes | None:
        file = self._root / path
        if os.path.islink(file) or not os.path.isfile(file) or not self._is_file(file):
            return None
        try:
            return file.read_bytes() if file.stat().st_size <= limits.LINKED_FILE_BYTES else None
        except OSError:
            return None

    def _id_of(self, content: bytes) -> str:
        return hashlib.new(self._repo.hash_name, b"blob %d\0%b" % (len(content), content)).hexdigest()

    def _as_hashed(self, paths: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for start in range(0, len(paths), MOST_ARGUMENTS):
            some = paths[start : start + MOST_ARGUMENTS]
            # Git stops at a file that it cannot hash, and that one and the rest are added instead.
            ids = self._repo.git.call("hash-object", "--", *some).stdout.decode().split()
            found.update(zip(some, ids, strict=False))
        return found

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
            only = paths if len(paths) < MOST_ARGUMENTS else ()
            listed = self._repo.git.fields("ls-files", "-z", "--stage", "-t", "--", *only, env=env)
        found = {}
        for entry in listed:
            status, mode, blob, _ = entry.split(maxsplit=3)
            path = entry.partition("\t")[2]
            # A sparse checkout leaves files off the disk, and a clone leaves submodules empty.
            if path in present or status == "S" or (mode == "160000" and os.path.isdir(self._root / path)):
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
        if os.path.realpath(path.parent) != str(path.parent):
            return False  # Beyond a symlink, which could lead anywhere.
        if inner_repository(self._root, path):
            return False
        return os.path.islink(path) or os.path.isfile(path) or os.path.exists(path / ".git")


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def inner_repository(root: Path, file: Path) -> Path | None:
    """The submodule or nested clone that holds a file."""
    folders = file.parents[: len(file.parts) - len(root.parts) - 1]
    return next((folder for folder in folders if os.path.lexists(folder / ".git")), None)
