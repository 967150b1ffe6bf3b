"""Reads trees that anyone may have written."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gitmem.git.objects import FILE_MODE, TREE_MODE, read_blobs, read_tree, tree_of
from gitmem.git.repository import Repository
from gitmem.store.events import MEMORY_ID
from gitmem.store.ref import PURGED
from gitmem.util import limits

# Files have a dot and folders have none, so neither can take the other's place, and no name is special to git.
_PLAIN_PATH = re.compile(
    rf"{PURGED}[0-9a-f]{{16}}|(?!{PURGED})(?:[\w-]{{1,64}}/){{0,8}}[\w-]{{1,128}}(?:\.\w{{1,16}}){{1,3}}",
    re.ASCII,
)
_MEMORY_FIELD = re.compile(rb'"memory"\s*:\s*"([0-9a-f]{16})"')
_PLAIN_FOLDER = re.compile(r"(?:[\w-]{1,64}/){1,8}", re.ASCII)
_HUGE_HINT = "Someone pushed a huge tree there. Delete the remote's ref; the next `git mem push` restores it."
_Entries = list[tuple[bytes, bytes, bytes]]  # the mode, name and id of each entry of a tree


class TreeDifference(NamedTuple):
    """The blob ids of the plain files that differ, by path."""

    ours: dict[str, str]
    theirs: dict[str, str]
    odd: list[str]  # their links, submodules and files with other names


def compare(repo: Repository, ours: str | None, theirs: str | None) -> TreeDifference:
    """Compare two commits. Not with diff-tree: a few trees that repeat each other would make it fill the memory."""
    difference, counted = TreeDifference({}, {}, []), 0
    folders = [("", ours and tree_of(repo, ours), theirs and tree_of(repo, theirs))]
    read = lru_cache(64)(lambda id: read_tree(repo, id) if id else [])
    while folders:
        folder, our_tree, their_tree = folders.pop()
        counted += len(read(their_tree))
        limits.require_within(counted, limits.MERGED_FILES, "files on the memory ref", hint=_HUGE_HINT)
        folders += _compare_folder(folder, read(our_tree), read(their_tree), difference)
    return difference


def _compare_folder(
    folder: str, our_entries: _Entries, their_entries: _Entries, difference: TreeDifference
) -> Iterator[tuple[str, str | None, str | None]]:
    """Add the files that differ to `difference`, and yield the folders that do, each with its two trees."""
    ours = {name: (mode, id) for mode, name, id in our_entries}
    theirs = {name: (mode, id) for mode, name, id in their_entries}
    if len(theirs) < len(their_entries):
        difference.odd.append(f"{folder}(a name that stands twice)")
    for name in sorted({name for name, _ in ours.items() ^ theirs.items()}):
        path = folder + os.fsdecode(name)
        mode = _allowed_mode(path)
        our_id, their_id = _id_if_allowed(ours.get(name), mode), _id_if_allowed(theirs.get(name), mode)
        if name in theirs and not their_id:
            difference.odd.append(path)
        if mode == TREE_MODE:
            yield f"{path}/", our_id, their_id
            continue
        if our_id:
            difference.ours[path] = our_id
        if their_id:
            difference.theirs[path] = their_id


def _allowed_mode(path: str) -> bytes | None:
    """The name alone says whether a path may be a folder, a file, or nothing at all."""
    if _PLAIN_FOLDER.fullmatch(f"{path}/") and not path.startswith(PURGED):
        return TREE_MODE
    return FILE_MODE if _PLAIN_PATH.fullmatch(path) else None


def _id_if_allowed(entry: tuple[bytes, bytes] | None, mode: bytes | None) -> str | None:
    return entry[1].hex() if entry and entry[0] == mode else None


def marked(paths: Collection[str]) -> set[str]:
    """The ids of the memories that these paths mark as purged."""
    return {path.removeprefix(PURGED) for path in paths if path.startswith(PURGED)}


def markers(repo: Repository, commit: str | None) -> set[str]:
    tree = commit and tree_of(repo, commit)
    root = read_tree(repo, tree) if tree else []
    folders = [id.hex() for mode, name, id in root if (mode, name + b"/") == (TREE_MODE, PURGED.encode())]
    return {
        os.fsdecode(name) for id in folders[:1] for mode, name, _ in read_tree(repo, id) if mode == FILE_MODE
    }


def _events(repo: Repository, files: Mapping[str, str]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each event's path, memory and fields, even if it is damaged or of a later version."""
    for path, body in zip(files, read_blobs(repo, list(files.values()), limits.EVENT_BYTES), strict=True):
        if not isinstance(body, bytes):
            continue
        try:
            fields = json.loads(body)
            if MEMORY_ID.fullmatch(fields["memory"]):
                yield path, fields["memory"], fields
        except (ValueError, RecursionError, KeyError, TypeError):
            found = _MEMORY_FIELD.search(body)
            if found:
                yield path, found[1].decode(), {}


def told_of(repo: Repository, files: Mapping[str, str], *, derived: bool = True) -> set[str]:
    """The memories that these files are news of. What `sync` notes for itself is no news."""
    return {
        id
        for _, id, fields in _events(repo, files)
        if fields.get("collection") != "syncs" and (derived or not fields.get("derived"))
    }


def missing(repo: Repository, files: Mapping[str, str]) -> list[str]:
    sizes = read_blobs(repo, list(files.values()), 0)
    return [path for path, size in zip(files, sizes, strict=True) if size is None]


def events_of(repo: Repository, files: Mapping[str, str], memories: Collection[str]) -> dict[str, str]:
    """Those of `files` that are about these memories: the memory, by path."""
    return {path: id for path, id, _ in _events(repo, files) if id in memories} if memories else {}
