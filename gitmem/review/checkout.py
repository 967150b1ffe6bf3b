"""The folder as the index or the working tree has it. Only the files that differ from the default branch's are read."""

import os
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path

from gitmem.core.workspace import Workspace
from gitmem.git import user_files
from gitmem.review import folder
from gitmem.review.adopting import objection
from gitmem.review.committed import committed, folders
from gitmem.review.folder import Blob
from gitmem.review.layout import FOLDER
from gitmem.review.memory_file import BadFileError, MemoryFile, id_of, refusal, said_by
from gitmem.review.standing import records_of
from gitmem.util import limits
from gitmem.util.errors import InputError

Texts = dict[str, str | None]  # by path; None removes the file
Found = dict[str, MemoryFile | BadFileError]  # one memory's files, by path


class FolderHere:
    def __init__(self, ws: Workspace, *, staged: bool = False) -> None:
        self._ws, self._root, self._staged = ws, require_checkout(ws), staged
        state = folders(ws)
        self._default = state.default_commit if state.default_tree else None

    @cached_property
    def changed(self) -> dict[str, dict[str, Blob | None]]:
        """The files that may differ from the default branch's, by id and path."""
        repo, where = self._ws.repo, ("--cached",) if self._staged else ()
        raw = repo.git.fields(
            "diff-index", *where, "-z", self._default or folder.empty_tree(repo), "--", FOLDER
        )
        blobs = {each.path: each.after for each in folder.differences(raw)}
        if not self._staged:
            untracked = repo.git.fields("ls-files", "-z", "--others", "--exclude-standard", "--", FOLDER)
            blobs |= {path: Blob(path, "", "0") for path in untracked if folder.is_memory_path(path)}
        changed: dict[str, dict[str, Blob | None]] = {}
        for path, blob in blobs.items():
            changed.setdefault(id_of(path), {})[path] = blob
        return changed

    def find(self, ids: Collection[str]) -> dict[str, Found]:
        found: dict[str, Found] = {id: {} for id in ids}
        for id, each in committed(self._ws, ids).items() if self._default else ():
            found[id] = {
                file.path: file for file in each.on_default if file.path not in self.changed.get(id, ())
            }
        blobs = [blob for id in ids for blob in self.changed.get(id, {}).values() if blob]
        in_git = folder.read(self._ws.repo, (blob for blob in blobs if blob.id.strip("0")))
        for blob in blobs:
            found[id_of(blob.path)][blob.path] = in_git.get(blob) or self._from_disk(blob.path)
        return found

    def files(self, ids: Collection[str]) -> dict[str, MemoryFile | None]:
        """Of those that have any. None stands for one that cannot be read, or for a repeated id."""
        return {id: _only(found) for id, found in self.find(ids).items() if found}

    def problems(self) -> list[BadFileError]:
        """With the files that differ from the default branch's."""
        records = records_of(self._ws, self.changed)
        found = []
        for id, files in self.find(self.changed).items():
            for path in files.keys() & self.changed[id].keys():
                file, others = files[path], sorted(files.keys() - {path})
                if isinstance(file, BadFileError):
                    found.append(file)
                elif others:
                    found.append(refusal(path, f"it repeats the id of {others[0]}"))
                elif not said_by(
                    file, records.get(id)
                ):  # Its author may have allowed what looks like a secret.
                    found += [refusal(path, cause) for cause in [objection(file)] if cause]
        return sorted(found, key=lambda error: error.message)

    def _from_disk(self, path: str) -> MemoryFile | BadFileError:
        file = self._root / path
        if file.is_symlink() or not file.is_file():
            return refusal(path, "it is a symlink" if file.is_symlink() else "it is no plain file")
        with file.open("rb") as opened:
            return folder.parsed(path, opened.read(limits.ENTRY_FILE_BYTES + 1))


def require_checkout(ws: Workspace) -> Path:
    if ws.repo.root is None:
        raise InputError(
            "There is no working tree here to hold review's files.", hint="Run this in a checkout."
        )
    return ws.repo.root


def write_texts(root: Path, texts: Mapping[str, str | None]) -> None:
    """A branch chooses what is in the folder, so no symlink there is followed."""
    for path, text in texts.items():
        file = root / path
        if path.startswith(f"{FOLDER}/") and os.path.realpath(file.parent) != os.path.normpath(file.parent):
            raise InputError(f"{FOLDER} is not a plain folder.", hint="Move it away, and run this again.")
        if text is None or (path.startswith(f"{FOLDER}/") and file.is_symlink()):
            file.unlink(missing_ok=True)
        if text is not None:
            user_files.write(file, text)


def _only(found: Found) -> MemoryFile | None:
    (file, *others) = found.values()
    return file if isinstance(file, MemoryFile) and not others else None
