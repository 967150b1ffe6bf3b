"""Entries as the working tree or a commit has them, in whichever layout it has."""

from collections.abc import Collection
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.section import folder
from gitmem.section.entry import Entry
from gitmem.section.entry_file import id_of
from gitmem.section.files import Reader, in_commit, narrowed, on_disk, readable_section
from gitmem.section.markers import has_folder


def entries_on_disk(root: Path, ids: Collection[str]) -> dict[str, Entry]:
    if has_folder(root):
        found = (
            folder.read_from_disk(root, path) for path in folder.paths_on_disk(root) if id_of(path) in ids
        )
        return {entry.id: entry for entry in found if isinstance(entry, Entry)}
    return _lines(on_disk(root), ids)


def entries_in_commit(repo: Repository, commit: str, ids: Collection[str] | None = None) -> dict[str, Entry]:
    """Without `ids`, all of them."""
    tree = folder.folder_tree(repo, commit)
    if tree is None:
        return _lines(in_commit(repo, commit), ids)
    files = [each.after for each in folder.between(repo, None, tree) if each.after]
    if ids is not None:
        files = [file for file in files if id_of(file.path) in ids]
    found = folder.read_files(repo, files).values()
    return {entry.id: entry for entry in found if isinstance(entry, Entry)}


def _lines(read: Reader, ids: Collection[str] | None) -> dict[str, Entry]:
    section = readable_section(read if ids is None else narrowed(read, ids))
    if not section:
        return {}
    return {id: line for id, line in section.by_id().items() if ids is None or id in ids}
