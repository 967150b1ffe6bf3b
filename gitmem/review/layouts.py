"""The two layouts in a checkout, behind one face: which entries it has, and which files a change rewrites."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from gitmem.core.approval import default_branch, records_of
from gitmem.core.workspace import Workspace
from gitmem.review.adopting import objection
from gitmem.review.placing import Edit, place
from gitmem.section import folder
from gitmem.section.entry import Entry, SectionError, target
from gitmem.section.entry_file import id_of, make_file, path_for, refusal, render_file
from gitmem.section.files import Reader, Section, decode
from gitmem.section.folder import Blob
from gitmem.section.lines import make_line
from gitmem.section.markers import FOLDER
from gitmem.store.cache import review_tables
from gitmem.store.fold import Record
from gitmem.store.links import Link

Texts = dict[str, str | None]  # by path; None removes the file


class Layout(Protocol):
    is_folder: bool

    def changed_ids(self) -> Collection[str]:
        """The entries that may need a change although their memories agree with the default branch."""

    def entries(self, ids: Collection[str]) -> dict[str, Entry | None]:
        """Those that are here. None stands for one that cannot be read."""

    def make(self, record: Record, text: str, links: Sequence[Link], labels: Mapping[str, Any]) -> Entry:
        """An entry that says this."""

    def texts(self, edits: Mapping[str, Edit]) -> Texts:
        """The files that these edits change."""


class ListLayout:
    is_folder = False

    def __init__(self, section: Section, read: Reader, *, refill: bool = False) -> None:
        self.section, self._read, self._refill = section, read, refill
        self._lines = section.by_id()

    def changed_ids(self) -> Collection[str]:
        return self._lines.keys()  # Any line may have gone stale.

    def entries(self, ids: Collection[str]) -> dict[str, Entry | None]:
        return {id: self._lines[id] for id in ids if id in self._lines}

    def make(self, record: Record, text: str, links: Sequence[Link], labels: Mapping[str, Any]) -> Entry:
        return make_line(record.id, text, labels["kind"], map(target, links))

    def after(self, edits: Mapping[str, Edit]) -> Section:
        return place(self.section, edits, self._read, refill=self._refill)

    def texts(self, edits: Mapping[str, Edit]) -> Texts:
        after = self.after(edits).texts()
        return {path: text for path, text in after.items() if text != decode(path, self._read(path)[1])}


class FolderLayout:
    """The default branch's files are in the cache, so only those that differ from them are read."""

    is_folder = True

    def __init__(self, ws: Workspace, root: Path, *, staged: bool = False) -> None:
        self._ws, self._root, self._staged = ws, root, staged
        default = default_branch(ws)
        self._tip = default.commit if default.layout == "folder" else None
        self._files: dict[str, dict[str, Entry | SectionError]] = {}  # by id and path
        self._assumed: Texts = {}

    def changed_ids(self) -> Collection[str]:
        return self._changed.keys()

    def entries(self, ids: Collection[str]) -> dict[str, Entry | None]:
        self._load(ids)
        found = {id: self._readable(id) for id in ids if self._files[id]}
        return {id: entries[0] if len(entries) == 1 else None for id, entries in found.items()}

    def problems(self) -> list[SectionError]:
        """With the files that differ from the default branch's."""
        self._load(self._changed)
        found = (self._problem(id, path) for id, paths in self._changed.items() for path in paths)
        return sorted(filter(None, found), key=lambda error: error.message)

    def _problem(self, id: str, path: str) -> SectionError | None:
        file = self._files[id].get(path)
        if not isinstance(file, Entry):
            return file
        others = [entry.path for entry in self._readable(id) if entry.path != path]
        if others:
            return refusal(path, f"it repeats the id of {others[0]}")
        cause = objection(file)
        return refusal(path, cause) if cause and not _is_known(self._ws, file) else None

    def make(self, record: Record, text: str, links: Sequence[Link], labels: Mapping[str, Any]) -> Entry:
        self._load([record.id])
        names = [*self._files[record.id], *self._changed.get(record.id, ())]
        usable = (name for name in names if name.lower().endswith(".txt"))
        return make_file(next(usable, path_for(record.id, record.first.data["text"])), text, links, labels)

    def texts(self, edits: Mapping[str, Edit]) -> Texts:
        self._load(edits)
        texts = dict(self._assumed)
        for id, edit in edits.items():
            texts |= dict.fromkeys(self._files[id])
            if edit.entry:
                texts[edit.entry.path] = render_file(edit.entry)
                if (
                    self._files[id].get(edit.entry.path) == edit.entry
                    and edit.entry.path not in self._assumed
                ):
                    del texts[edit.entry.path]
        return texts

    def assume(self, edits: Mapping[str, Edit]) -> None:
        """Go on as if these edits were made. `texts` then includes them."""
        self._assumed = self.texts(edits)
        for id, edit in edits.items():
            self._files[id] = {edit.entry.path: edit.entry} if edit.entry else {}
            self._changed.setdefault(id, {})

    def _readable(self, id: str) -> list[Entry]:
        return [file for file in self._files[id].values() if isinstance(file, Entry)]

    @cached_property
    def _changed(self) -> dict[str, dict[str, Blob | None]]:
        """The files that may differ from the default branch's, by id and path."""
        repo = self._ws.repo
        where = ("--cached",) if self._staged else ()
        fields = repo.git.fields(
            "diff-index", *where, "-z", self._tip or folder.empty_tree(repo), "--", FOLDER
        )
        blobs = {
            path: folder.difference(info, path).after
            for info, path in zip(fields[::2], fields[1::2], strict=True)
        }
        if not self._staged:
            blobs |= dict.fromkeys(
                repo.git.fields("ls-files", "-z", "--others", "--exclude-standard", "--", FOLDER)
            )
        changed: dict[str, dict[str, Blob | None]] = {}
        for path in filter(folder.is_entry_path, blobs):
            changed.setdefault(id_of(path), {})[path] = blobs[path]
        return changed

    def _load(self, ids: Collection[str]) -> None:
        new = [id for id in ids if id not in self._files]
        self._files |= {id: {} for id in new}
        changed = {path: blob for id in new for path, blob in self._changed.get(id, {}).items()}
        for path, file in {
            **self._on_default_branch(new),
            **dict.fromkeys(changed),
            **self._read(changed),
        }.items():
            if file is not None:
                self._files[id_of(path)][path] = file

    def _on_default_branch(self, ids: list[str]) -> dict[str, Entry | SectionError]:
        rows = review_tables.entries(self._ws.cache, ids) if self._tip and ids else ()
        return {
            path: Entry.from_json(id, fields) if fields else refusal(path, "it cannot be read")
            for path, id, fields in rows
            if id_of(path) == id  # A name with invisible characters is kept with those spelt out.
        }

    def _read(self, blobs: dict[str, Blob | None]) -> Mapping[str, Entry | SectionError | None]:
        if not self._staged:
            return {path: folder.read_from_disk(self._root, path) for path in blobs}
        read = folder.read_files(self._ws.repo, filter(None, blobs.values()))
        return {blob.path: file for blob, file in read.items()}


def _is_known(ws: Workspace, entry: Entry) -> bool:
    """Its author may have allowed what looks like a secret."""
    record = records_of(ws, [entry.id]).get(entry.id)
    return bool(record and entry.revisions_in(record))
