"""Moves a list into the folder: once for good, and again whenever an old clone or branch brings one back."""

import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

from gitmem.core.approval import records_of, reviewed
from gitmem.core.unreviewed import lineage
from gitmem.core.workspace import Workspace
from gitmem.review.layouts import FolderLayout, Texts
from gitmem.review.placing import Edit
from gitmem.review.repair import repairing
from gitmem.section import pointer
from gitmem.section.entry import Entry, said_by
from gitmem.section.entry_file import make_file, path_for
from gitmem.section.files import Reader, Section, decode, in_index, on_disk, read_section, readable_section
from gitmem.section.markers import CONFLICT, FILE, opens_section
from gitmem.store.cache import queries
from gitmem.store.fold import Record
from gitmem.store.labels import UNSET


class Moved(NamedTuple):
    edits: dict[str, Edit]
    texts: Texts  # the list's own files, without it
    repaired: bool = False


def move_list(ws: Workspace, root: Path, layout: FolderLayout) -> Moved:
    disk = on_disk(root)
    path, content = disk(FILE)
    text = decode(path, content) if content and b"gitmem:" in content.lower() else ""
    if CONFLICT.search(text) and pointer.has_pointer(text):
        resolved = _resolve(ws, path, layout)
        if resolved:
            return resolved
    section = read_section(repairing(ws, disk)) if opens_section(text) else None
    if section is None:
        return Moved({}, {})
    return Moved(_edits(ws, layout, section.by_id(), None), _without_list(section, section.main.render()))


def _resolve(ws: Workspace, path: str, layout: FolderLayout) -> Moved | None:
    """A merge of the list with the folder. Its markers may start anywhere, so the index tells the sides."""
    readers = [in_index(ws.repo, stage) for stage in (1, 2, 3)]
    base, *sides = (
        readable_section(_or_merged(ws, read) if stage else read) for stage, read in enumerate(readers)
    )
    listed = [side for side in sides if side]
    if not listed or any(read(path)[1] is None for read in readers[1:]):
        return None
    # With the same empty pointer in all three, git merges only the other text.
    texts = [decode(path, read(path)[1]) for read in readers]
    merged = _merge_file(
        ws, *(pointer.with_pointer(text, ()) if "gitmem:" in text else text for text in texts)
    )
    edits = _edits(ws, layout, listed[0].by_id(), base.by_id() if base else None)
    return Moved(edits, _without_list(listed[0], merged), repaired=True)


def _or_merged(ws: Workspace, read: Reader) -> Reader:
    """Only a file with a conflict has stages."""
    return lambda name: read(name) if read(name)[1] is not None else in_index(ws.repo)(name)


def _merge_file(ws: Workspace, base: str, ours: str, theirs: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        files = {"ours": ours, "base": base, "theirs": theirs}
        for name, text in files.items():
            Path(scratch, name).write_bytes(text.encode())
        labels = [word for name in files for word in ("-L", name)]
        done = ws.repo.git.call("merge-file", "-p", *labels, *(f"{scratch}/{name}" for name in files))
    return done.stdout.decode()


def _without_list(section: Section, main: str) -> Texts:
    """The main file keeps its list until the pointer takes that place."""
    texts: Texts = {section.path: main}
    if section.overflow:
        rest = pointer.without_list(section.overflow.render())
        texts[section.overflow_path] = rest if rest.strip() else None
    return texts


def _edits(
    ws: Workspace, layout: FolderLayout, lines: Mapping[str, Entry], base: Mapping[str, Entry] | None
) -> dict[str, Edit]:
    """With `base`, only what the list's side changed since."""
    changed = {id: line for id, line in lines.items() if not line.same_as((base or {}).get(id))}
    edits = _deletions(ws, layout, (base or {}).keys() - lines.keys())
    files, records, labels = layout.entries(changed), records_of(ws, changed), _approved_labels(ws, changed)
    for id in changed.keys() - queries.purged_ids(ws.cache):
        line, file, record = changed[id], files.get(id), records.get(id)
        if file is None or base is not None or _is_newer(line, file, record):
            stated = labels.get(id, UNSET) | (file or line).labels | line.labels
            edits[id] = Edit("moved", "", 0, _as_file(line, file, record, stated))
    return edits


def _deletions(ws: Workspace, layout: FolderLayout, ids: set[str]) -> dict[str, Edit]:
    files, records = layout.entries(ids), records_of(ws, ids)
    return {id: Edit("moved", "", 0) for id in ids if files.get(id) and not _was_dropped(ws, records.get(id))}


def _approved_labels(ws: Workspace, ids: Collection[str]) -> dict[str, dict[str, object]]:
    shown = reviewed(ws, queries.load(ws.cache, queries.team_memories(ws.cache, ids)))
    return {review.entry.record.id: review.entry.record.labels for review in shown}


def _was_dropped(ws: Workspace, record: Record | None) -> bool:
    """A stale line leaves the list, but a stale memory keeps its file."""
    return bool(record and not record.retirements and not ws.judge.verdicts(record.heads[-1:])[0].holds)


def _is_newer(line: Entry, file: Entry, record: Record | None) -> bool:
    said, filed = said_by(line, record), said_by(file, record)
    return bool(record and said and filed and said is not filed and filed.id in lineage(record, [said]))


def _as_file(line: Entry, file: Entry | None, record: Record | None, labels: dict[str, object]) -> Entry:
    path = file.path if file else path_for(line.id, record.first.data["text"] if record else line.text)
    said = said_by(line, record)
    if said is None:
        return make_file(path, line.text, (), labels)._replace(
            links=line.links, blobs=tuple("" for _ in line.links)
        )
    versions = [version.links for version in said.versions if line.has_links(version.links)]
    return make_file(path, said.text, versions[-1] if versions else (), labels)
