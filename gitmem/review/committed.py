"""The files that commits hold: the default branch's, and what this checkout's branch does to them.

They are copied into the cache when a ref moves, so that no lookup reads the folder.
"""

import json
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.git.default_branch import DefaultBranch
from gitmem.review import folder
from gitmem.review.folder import Blob
from gitmem.review.layout import folder_tree, has_folder, worktree_name
from gitmem.review.memory_file import BadFileError, MemoryFile, id_of
from gitmem.store import labels
from gitmem.store.cache import review_tables
from gitmem.store.cache.review_tables import DEFAULT, FileRow, SourceFiles
from gitmem.store.events import Event
from gitmem.util.text import printable

# Given a commit: the memories that an earlier layout has there, or None.
EarlierLayout = Callable[[Workspace, str], list[MemoryFile] | None]
_DEFAULT_TREE = "tree of the default branch's folder"


class Folders(NamedTuple):
    """What the cache holds for one worktree."""

    default_commit: str | None = None
    default_tree: str | None = None  # None without the README
    head_tree: str | None = None
    base: str | None = None  # the merge base, if the two folders differ
    has_folder: bool = False  # in this checkout or on the default branch
    has_review: bool = False  # Only what has a file or a mark is served.
    was_used: bool = False  # The default branch has the folder, or had it when this clone last looked.


class Committed(NamedTuple):
    """One memory's files. A list is longer than one if the id is repeated."""

    on_default: list[MemoryFile]
    on_branch: list[MemoryFile] | None  # None unless this branch alone has changed it
    at_base: list[MemoryFile] | None  # None unless the default branch has changed it since the merge base

    @property
    def merged(self) -> list[MemoryFile]:
        return self.on_default if self.on_branch is None else self.on_branch


def folders(ws: Workspace) -> Folders:
    return Folders(*json.loads(ws.cache.value(f"folders {worktree_name(ws.repo)}") or "[]"))


def committed(ws: Workspace, ids: Collection[str]) -> dict[str, Committed]:
    branch, base = _sources(ws)
    found: dict[str, dict[str, list[MemoryFile]]] = {}
    for source, id, fields in review_tables.files(ws.cache, [DEFAULT, branch, base], ids):
        files = found.setdefault(id, {}).setdefault(source, [])
        if fields:
            file = MemoryFile(**fields)
            files.append(file._replace(labels=labels.apply(file.labels, file.labels)))  # JSON has no tuples.
    return {id: Committed(by.get(DEFAULT, []), by.get(branch), by.get(base)) for id, by in found.items()}


def branch_source(ws: Workspace) -> str:
    return _sources(ws)[0]


def provisional_here(ws: Workspace, ids: Collection[str]) -> list[Event]:
    """The events of these memories that only follow from this checkout's files."""
    found = review_tables.provisional_events(ws.cache, ids)
    return [
        event
        for source in (DEFAULT, branch_source(ws))
        for own in found.get(source, {}).values()
        for event in own
    ]


def is_outdated(ws: Workspace) -> bool:
    """Worktrees share the default branch's files, and one with other settings may have replaced them."""
    return (folders(ws).default_tree or "") != ws.cache.value(_DEFAULT_TREE)


def refresh(ws: Workspace, default: DefaultBranch, earlier_layout: EarlierLayout) -> None:
    repo, head = ws.repo, ws.repo.head().commit
    tree = folder_tree(repo, default.commit)
    # Most commits leave the folder alone.
    if tree and tree != ws.cache.value(_DEFAULT_TREE) and not folder.has_readme(repo, default.commit):
        tree = None
    earlier = earlier_layout(ws, default.commit) if default.commit and not tree else None
    head_tree = folder_tree(repo, head) if head != default.commit else tree
    if head_tree and not (tree or folder.has_readme(repo, head)):
        head_tree = None
    earlier_on_branch = [] if head_tree else _added_in_earlier_layout(ws, earlier_layout, default.commit)
    is_there = bool(tree or head_tree or has_folder(repo))
    # Files are as public as the code, so memories that have a private remote get none.
    has_review = (is_there or earlier is not None) and not remotes.is_private(repo)
    now = Folders(
        default.commit, tree, head_tree, None, is_there, has_review, bool(tree) or folders(ws).was_used
    )
    if head_tree != tree and head and default.commit:
        now = now._replace(base=repo.git.maybe("merge-base", head, default.commit))

    def read() -> list[SourceFiles]:
        branch, base = (_rows(ws, blobs) for blobs in _branch_and_base(ws, now))
        branch |= {file.path: _row(file.path, file) for file in earlier_on_branch}
        ws.cache.set_value(f"folders {worktree_name(repo)}", json.dumps(now))
        return [*_default_rows(ws, tree, earlier or []), *map(SourceFiles, _sources(ws), (branch, base))]

    review_tables.update_files(ws.cache, read)


def _sources(ws: Workspace) -> tuple[str, str]:
    name = worktree_name(ws.repo)
    return f"branch of {name}", f"base of {name}"


def _added_in_earlier_layout(ws: Workspace, read: EarlierLayout, default: str | None) -> list[MemoryFile]:
    head = ws.repo.head().commit
    files = read(ws, head) if head and default and head != default else None
    if not files:
        return []
    at_base = read(ws, ws.repo.git.maybe("merge-base", str(head), str(default)) or str(default)) or []
    return [file for file in files if file not in at_base]


def _default_rows(ws: Workspace, tree: str | None, earlier: list[MemoryFile]) -> list[SourceFiles]:
    old = ws.cache.value(_DEFAULT_TREE)
    ws.cache.set_value(_DEFAULT_TREE, tree or "")
    if tree is None:
        return [SourceFiles(DEFAULT, {file.path: _row(file.path, file) for file in earlier})]
    if tree == old:
        return []
    old = old if old and ws.repo.read_object(old) is not None else None
    blobs = {each.path: each.after for each in folder.between(ws.repo, old, tree)}
    gone = {printable(path): None for path, blob in blobs.items() if blob is None}
    return [SourceFiles(DEFAULT, {**_rows(ws, blobs), **gone}, is_whole=old is None)]


def _branch_and_base(ws: Workspace, now: Folders) -> tuple[dict[str, Blob | None], dict[str, Blob | None]]:
    """By path: the files that only this branch has changed, and the merge base's of those that the default has."""
    if now.head_tree == now.default_tree:
        return {}, {}
    # With no merge base, HEAD's folder stands.
    base_tree = folder_tree(ws.repo, now.base) if now.base else now.default_tree
    ours, theirs = (folder.between(ws.repo, base_tree, tree) for tree in (now.head_tree, now.default_tree))
    alike = set(ours) & set(theirs)
    taken = {id_of(each.path) for each in theirs}
    return (
        {each.path: each.after for each in ours if id_of(each.path) not in taken},
        {each.path: each.before for each in theirs if each not in alike},
    )


def _rows(ws: Workspace, blobs: Mapping[str, Blob | None]) -> dict[str, FileRow]:
    files = folder.read(ws.repo, blobs.values())
    return {printable(path): _row(path, files[blob] if blob else None) for path, blob in blobs.items()}


def _row(path: str, file: MemoryFile | BadFileError | None) -> FileRow:
    if isinstance(file, BadFileError):
        return FileRow(id_of(path), None, file.message)
    return FileRow(id_of(path), file and file._asdict(), None)
