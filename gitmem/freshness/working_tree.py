"""The files on disk, with the ids that `git add` would give them."""

import hashlib
import os
import time
from collections.abc import Collection
from pathlib import Path

from gitmem.freshness.blobs import read_blob, read_file
from gitmem.freshness.checkouts import MOST_ARGUMENTS, Staged, committed
from gitmem.freshness.verdict_cache import VerdictCache, key_of
from gitmem.git.repository import Repository, file_stamp
from gitmem.util import limits

Stamp = tuple[int, int, int, int]
_State = tuple[
    Stamp | None, Stamp | None
]  # of a file and of the index; it changes whenever the file's id does
# A second write within one tick of the file system's clock leaves a file's times as they were.
_COARSE_TICK_NS, _FINE_TICK_NS = 2e9, 2e7
# Starts the id of a file that is too large to hash, and that the index does not have as it is.
UNHASHED = "0" * 16


class WorkingTree:
    """An unchanged file costs one stat."""

    selector: tuple[str, ...] = ()

    def __init__(self, repo: Repository, root: Path, cache: VerdictCache) -> None:
        self._repo = repo
        self._root = root
        self._prefix = f"{root}/"
        self._cache = cache
        self._seen: dict[str, tuple[_State, str | None]] = {}

    def tip(self) -> str | None:
        return self._repo.head().commit

    def read(self, path: str, blob: str) -> bytes | None:
        file = self._root / path
        if not os.path.lexists(file):
            return read_blob(self._repo, path, blob)  # A sparse checkout leaves it off the disk.
        return b"" if os.path.islink(file) or not os.path.isfile(file) else read_file(self._repo, file)

    def blobs(self, paths: Collection[str]) -> dict[str, str | None]:
        # A server asks for every linked file on each request, so it keeps the answers in memory too.
        found, others, index = {}, {}, file_stamp(self._repo.index_file)
        for path in paths:
            stamp = file_stamp(self._prefix + path, link=True)
            # The index has the id of a huge file, and of one that a sparse checkout leaves off the disk.
            state = (stamp, index if stamp is None or _is_huge(stamp) else None)
            seen = self._seen.get(path)
            if seen and seen[0] == state:
                found[path] = seen[1]
            else:
                others[path] = state
        return found | self._look_up(others) if others else found

    def _look_up(self, states: dict[str, _State]) -> dict[str, str | None]:
        settled = {path: state for path, state in states.items() if self._is_settled(path, state[0])}
        keys = {path: key_of("file", self._prefix, path) for path in settled}
        self._cache.load(keys.values())
        known = {path: self._cache.get(key) for path, key in keys.items()}
        blobs = {path: row[1] for path, row in known.items() if row and row[0] == str(settled[path])}
        hashed = self._hash({path: stamp for path, (stamp, _) in states.items() if path not in blobs})
        for path in hashed.keys() & settled.keys():
            self._cache.put(keys[path], [str(settled[path]), hashed[path]])
        self._cache.flush()
        blobs |= hashed
        self._seen |= {path: (state, blobs[path]) for path, state in settled.items()}
        return blobs

    def _is_settled(self, path: str, stamp: Stamp | None) -> bool:
        """False if a later change could leave its stamp as it is."""
        if stamp is None:
            return True
        _, _, modified, changed = stamp
        tick = _COARSE_TICK_NS if modified % 10**9 == 0 else _FINE_TICK_NS
        return time.time_ns() - changed >= tick and not _is_folder(self._root / path)

    def _hash(self, stamps: dict[str, Stamp | None]) -> dict[str, str | None]:
        """Each file by the quickest way that agrees with `git add`."""
        present = {
            path: stamp for path, stamp in stamps.items() if stamp and self._is_file(self._root / path)
        }
        at_head = committed(self._repo).blobs(present) if present else {}
        found: dict[str, str | None] = dict.fromkeys(stamps)
        simple = []
        for path, stamp in present.items():
            content = self._small_file(path)
            if _is_huge(stamp):
                found[path] = self._as_indexed(path, stamp)
            elif content is not None and self._id_of(content) == at_head[path]:
                found[path] = at_head[path]
            elif content is not None and b"\r" not in content:
                simple.append(path)
        found |= self._as_hashed(simple) if simple else {}
        rest = [path for path in stamps if not found[path]]
        return found | self._as_added(rest, present.keys() & rest) if rest else found

    def _as_indexed(self, path: str, stamp: Stamp) -> str:
        """The id that git has for a huge file. Without one, its size and time must tell whether it changes."""
        blob = Staged(self._repo).blobs([path])[path]
        if blob and not self._repo.git.text("ls-files", "--modified", "--", path):
            return blob
        return UNHASHED + self._id_of(repr(stamp[1:3]).encode())[len(UNHASHED) :]

    def _small_file(self, path: str) -> bytes | None:
        file = self._root / path
        if os.path.islink(file) or not os.path.isfile(file):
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

    def _as_added(self, paths: list[str], present: set[str]) -> dict[str, str]:
        import shutil
        import tempfile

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


def _is_huge(stamp: Stamp) -> bool:
    return stamp[1] > limits.HASHED_FILE_BYTES


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def inner_repository(root: Path, file: Path) -> Path | None:
    """The submodule or nested clone that holds a file."""
    folders = file.parents[: len(file.parts) - len(root.parts) - 1]
    return next((folder for folder in folders if os.path.lexists(folder / ".git")), None)
