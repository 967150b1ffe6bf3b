"""Gathers what can still be read of a store whose ref reaches a missing or corrupt object."""

import hashlib
import os
import re
import sqlite3
import zlib
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path

from gitmem.git.objects import TREE_MODE, object_id, tree_entries
from gitmem.store.events import InvalidEventError, parse_event
from gitmem.store.ref import PURGED, Store
from gitmem.util import limits

_CACHED_EVENTS = "SELECT body FROM events WHERE scope = ? AND ifnull(provisional, 0) = 0"
_MEMORY = re.compile(rb'"memory":"([0-9a-f]{16})"')


class Salvage:
    def __init__(self, store: Store, cache_dir: Path, written_here: Collection[str]) -> None:
        self._store, self._repo = store, store.repo
        self._files: dict[str, bytes] = {}
        self._whole_trees: dict[tuple[str, str], bool] = {}
        self._names_all = True  # whether every file that the ref had is in `_files` or in `unread`
        self.unread: set[str] = set()  # the paths of files that were found nowhere
        self.subjects: list[str] = []  # of the commits that cannot be read whole
        self._read_history()
        cached_tips = [self._read_cache(file) for file in cache_dir.glob("memories-*.sqlite")]
        self._names_all |= (store.tip() or "") in cached_tips
        if not self._names_all:
            self._read_unreachable(written_here)
        self.unread -= self._files.keys()

    @property
    def may_lack_others(self) -> bool:
        """Whether more than `unread` may be lost."""
        return not self._names_all

    def files(self) -> dict[str, bytes]:
        """By path, without the events of purged memories."""

        def is_purged(body: bytes) -> bool:
            return any(PURGED + id.decode() in self._files for id in _MEMORY.findall(body))

        return {path: body for path, body in self._files.items() if not is_purged(body)}

    def _read_history(self) -> None:
        """A commit has every file of its parents, so those matter only where it cannot be read whole."""
        waiting, seen = [self._store.tip() or ""], set()
        while waiting:
            id = waiting.pop()
            if id in seen:
                continue
            seen.add(id)
            header, _, message = (
                (self._own_object("commit", id) or b"").decode(errors="replace").partition("\n\n")
            )
            if not header:
                self._names_all = False
            elif not self._read_tree("", header.split()[1]):
                self.subjects.append(message.strip())
                waiting += re.findall(r"^parent (\w+)$", header, re.MULTILINE)

    def _read_tree(self, folder: str, id: str) -> bool:
        """Whether all that is in it could be read."""
        if (folder, id) not in self._whole_trees:
            content = self._own_object("tree", id)
            self._names_all &= content is not None
            results = [
                self._read_tree(f"{folder}{os.fsdecode(name)}/", inner.hex())
                if mode == TREE_MODE
                else self._read_file(folder + os.fsdecode(name), inner.hex())
                for mode, name, inner in tree_entries(content or b"", len(id) // 2)
            ]
            self._whole_trees[folder, id] = content is not None and all(results)
        return self._whole_trees[folder, id]

    def _read_file(self, path: str, id: str) -> bool:
        if path not in self._files and path not in self.unread:
            content = b"" if path.startswith(PURGED) else self._own_object("blob", id)
            if content is None:
                self.unread.add(path)
            else:
                self._files[path] = content
        return path in self._files

    def _own_object(self, type: str, id: str) -> bytes | None:
        """A corrupt loose file of ours is deleted, or git's gc would stop at it."""
        content = self._object(type, id)
        loose = self._repo.common_dir / "objects" / id[:2] / id[2:]
        if content is None and loose.is_file() and _is_corrupt(loose, id, self._repo.hash_name):
            loose.unlink()
        return content

    def _object(self, type: str, id: str) -> bytes | None:
        """None if it is missing or corrupt."""
        content = self._repo.read_object(id)
        if content is not None and object_id(self._repo, type, content).hex() == id:
            return content
        self._repo.close()  # The reader may have died in the middle of it.
        return None

    def _read_cache(self, file: Path) -> str | None:
        """Returns the commit that this cache holds in full. It may be the cache of another release."""
        scope = [self._store.scope]
        with suppress(sqlite3.Error), closing(sqlite3.connect(file)) as db:
            for (id,) in db.execute("SELECT id FROM purged WHERE scope = ?", scope):
                self._files[PURGED + id] = b""
            for (body,) in db.execute(_CACHED_EVENTS, scope):
                self._add_event(body)
            self.unread.update(
                path for (path,) in db.execute("SELECT path FROM problems WHERE scope = ?", scope)
            )
            return next((tip for (tip,) in db.execute("SELECT tip FROM tips WHERE scope = ?", scope)), None)
        return None

    def _read_unreachable(self, written_here: Collection[str]) -> None:
        """The files of a lost tree are still among git's objects. Other people's are on the remote too."""
        git = self._repo.git
        walk = (
            "rev-list",
            "--objects",
            "--no-object-names",
            "--missing=allow-any",
            "--branches",
            "--remotes",
        )
        code = set(git.call(*walk).stdout.split())
        listing = git.call("cat-file", "--batch-all-objects", "--batch-check", "--unordered").stdout
        for id, size in re.findall(rb"^(\w+) blob (\d+)$", listing, re.MULTILINE):
            if id not in code and int(size) <= limits.EVENT_BYTES:
                self._add_event(self._object("blob", id.decode()) or b"", among=written_here)

    def _add_event(self, body: bytes, among: Collection[str] | None = None) -> None:
        with suppress(InvalidEventError):
            event = parse_event(body)
            if among is None or event.id in among:
                self._files.setdefault(event.path, body)


def _is_corrupt(loose: Path, id: str, hash_name: str) -> bool:
    try:
        return hashlib.new(hash_name, zlib.decompress(loose.read_bytes())).hexdigest() != id
    except zlib.error:
        return True
