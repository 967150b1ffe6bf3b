"""Reads and writes objects in bulk, with no index and no working tree."""

import bisect
import hashlib
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence

from gitmem.git.repository import Repository

TREE_MODE, FILE_MODE = b"40000", b"100644"
_FEW_OBJECTS = 100
_READ_AT_ONCE = 2000


def read_blobs(repo: Repository, ids: Sequence[str], max_bytes: int) -> Iterator[bytes | int | None]:
    """For each id: its content, its size if that is over `max_bytes`, or None if it is missing."""
    for start in range(0, len(ids), _READ_AT_ONCE):
        chunk = ids[start : start + _READ_AT_ONCE]
        rows = repo.git.run("cat-file", "--batch-check", "--buffer", input=_lines(chunk)).splitlines()
        sizes = [int(row[2]) if row[1] == b"blob" else None for row in map(bytes.split, rows)]
        wanted = [id for id, size in zip(chunk, sizes, strict=True) if size is not None and size <= max_bytes]
        output, position = repo.git.run("cat-file", "--batch", "--buffer", input=_lines(wanted)), 0
        for size in sizes:
            if size is None or size > max_bytes:
                yield size
                continue
            begin = output.index(b"\n", position) + 1
            yield output[begin : begin + size]
            position = begin + size + 1


def read_tree(repo: Repository, id: str) -> list[tuple[bytes, bytes, bytes]]:
    """The mode, name and binary id of each entry."""
    return tree_entries(repo.require_object(id), len(id) // 2)


def tree_entries(content: bytes, id_bytes: int) -> list[tuple[bytes, bytes, bytes]]:
    return re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % id_bytes, content)


def tree_of(repo: Repository, commit: str) -> str | None:
    """None if that is some other kind of object."""
    found = re.match(rb"tree ([0-9a-f]{40,64})\n", repo.read_object(f"{commit}^{{commit}}") or b"")
    return found[1].decode() if found else None


def write_commit(
    repo: Repository,
    files: Mapping[str, bytes | str | None],
    *,
    base: str | None,
    parents: Sequence[str],
    message: str,
    identity: str,
) -> str:
    """Durably write a commit that holds the files of commit `base` plus `files`. No ref moves.

    A file is given by its content, or by the id of a blob that the repository has. None removes it.
    """
    new = _NewObjects(repo)
    blobs = {
        os.fsencode(path): new.add("blob", file) if isinstance(file, bytes) else bytes.fromhex(file or "")
        for path, file in files.items()
    }
    base_tree = repo.require_object(base).split(maxsplit=2)[1].decode() if base else None
    signature = f"{identity} {int(time.time())} {time.strftime('%z')}"
    lines = [
        f"tree {new.add_tree(base_tree, blobs).hex()}",
        *(f"parent {parent}" for parent in parents),
        f"author {signature}",
        f"committer {signature}",
        f"\n{message}\n",
    ]
    commit = new.add("commit", "\n".join(lines).encode())
    new.store()
    return commit.hex()


def object_id(repo: Repository, type: str, content: bytes) -> bytes:
    return hashlib.new(repo.hash_name, f"{type} {len(content)}\0".encode() + content).digest()


def _lines(ids: Sequence[str]) -> bytes:
    return "".join(f"{id}\n" for id in ids).encode()


class _NewObjects:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._objects: dict[bytes, tuple[str, bytes]] = {}

    def add(self, type: str, content: bytes) -> bytes:
        id = object_id(self._repo, type, content)
        self._objects[id] = (type, content)
        return id

    def add_tree(self, base: str | None, blobs: Mapping[bytes, bytes]) -> bytes:
        """A busy day's tree has thousands of entries, so only those that change are looked into."""
        entries = _raw_entries(self._repo, base) if base else []
        folders: dict[bytes, dict[bytes, bytes]] = {}
        added = []
        for path, id in blobs.items():
            name, _, below = path.partition(b"/")
            if below:
                folders.setdefault(name, {})[below] = id
                continue
            _take(entries, name)
            if id:
                added.append(b"%s %s\0%s" % (FILE_MODE, name, id))
        for name, inside in folders.items():
            id = self.add_tree(_take(entries, name), inside)
            if id != object_id(self._repo, "tree", b""):
                added.append(b"%s %s\0%s" % (TREE_MODE, name, id))
        for entry in added:
            bisect.insort(entries, entry, key=_sort_key)
        return self.add("tree", b"".join(entries))

    def store(self) -> None:
        from gitmem.git import held_packs

        held_packs.write(self._repo, self._objects)
        if len(self._objects) < _FEW_OBJECTS:
            self._repo.last_written = {id.hex(): content for id, (_, content) in self._objects.items()}


def _raw_entries(repo: Repository, tree: str) -> list[bytes]:
    return re.findall(rb"(?s)[^\0]+\0.{%d}" % (len(tree) // 2), repo.require_object(tree))


def _sort_key(entry: bytes) -> bytes:
    """Git sorts a folder as if its name ended in a slash."""
    mode, _, name = entry[: entry.index(b"\0")].partition(b" ")
    return name + b"/" if mode == TREE_MODE else name


def _take(entries: list[bytes], name: bytes) -> str | None:
    """Remove the entry with this name. If it is a folder, returns the id of its tree."""
    for key in (name, name + b"/"):
        place = bisect.bisect_left(entries, key, key=_sort_key)
        if place < len(entries) and _sort_key(entries[place]) == key:
            id = entries.pop(place).partition(b"\0")[2]
            return None if key == name else id.hex()
    return None
