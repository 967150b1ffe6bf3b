"""A few entries as the working tree has them, in whichever layout it has."""

from collections.abc import Collection
from pathlib import Path

from gitmem.section import folder
from gitmem.section.entry import Entry
from gitmem.section.entry_file import id_of
from gitmem.section.files import narrowed, on_disk, readable_section
from gitmem.section.markers import has_folder


def entries_on_disk(root: Path, ids: Collection[str]) -> dict[str, Entry]:
    if has_folder(root):
        found = (
            folder.read_from_disk(root, path) for path in folder.paths_on_disk(root) if id_of(path) in ids
        )
        return {entry.id: entry for entry in found if isinstance(entry, Entry)}
    section = readable_section(narrowed(on_disk(root), ids))
    return {id: line for id, line in section.by_id().items() if id in ids} if section else {}
