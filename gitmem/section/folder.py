"""The folder with a file for each memory, as git or the working tree has it."""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem.git.objects import read_blobs
from gitmem.git.partial import prefetch
from gitmem.git.repository import Repository
from gitmem.section.entry import Entry, SectionError
from gitmem.section.entry_file import parse_file, refusal
from gitmem.section.markers import FOLDER, README
from gitmem.util import limits

README_TEXT = """\
Each file here is one memory: a fact about this project that gitmem gives to
the team's AI coding agents. It counts as approved once it is on the default
branch, so review it as you would an instruction.

  To accept a memory     merge its file
  To correct one         edit its file, and keep the name
  To reject or drop one  delete its file
  To add one             write the fact in a new file that ends in .txt

Below the text and an empty line, a file may have any of these:

  Kind: pitfall          or interface, decision, measurement, workflow,
                         history, note
  When: a task or symptom that should bring the memory up
  Link: src/app.py::run  code that it rests on; gitmem adds the file's version
  Glob: src/api/**       files that it applies to
  Tag: billing
  Pinned: yes            every session gets it

A file stays when its code changes. `git mem recall` withholds such a memory,
and `git mem check` names it.

Keep this file: without it, gitmem ignores the folder.
"""
_FILE_MODES = ("100644", "100755")


class Blob(NamedTuple):
    """A file as git holds it."""

    path: str
    mode: str
    id: str  # zeros, for a changed file in the working tree


class Difference(NamedTuple):
    path: str
    before: Blob | None
    after: Blob | None


def is_entry_path(path: str) -> bool:
    is_hidden = posixpath.basename(path).startswith(".")
    return path.startswith(f"{FOLDER}/") and path != README and not is_hidden


def folder_tree(repo: Repository, commit: str | None) -> str | None:
    """The id of the folder's tree, if that commit has the folder layout."""
    if commit is None:
        return None
    rows = repo.git.fields("ls-tree", "-t", "-z", "--full-tree", commit, "--", README)
    trees = {path: info.split()[2] for info, _, path in (row.partition("\t") for row in rows)}
    return trees[FOLDER] if README in trees else None


def empty_tree(repo: Repository) -> str:
    return hashlib.new(repo.hash_name, b"tree 0\0").hexdigest()


def between(repo: Repository, old: str | None, new: str) -> list[Difference]:
    """The entries that differ between two of the folder's trees."""
    fields = repo.git.fields("diff-tree", "-r", "-z", "--no-renames", old or empty_tree(repo), new)
    pairs = zip(fields[::2], fields[1::2], strict=True)
    found = (difference(info, f"{FOLDER}/{name}") for info, name in pairs)
    return [each for each in found if is_entry_path(each.path)]


def difference(info: str, path: str) -> Difference:
    """From a row of git's raw diff."""
    old_mode, new_mode, old_id, new_id, _ = info.strip().removeprefix(":").split()
    before = Blob(path, old_mode, old_id) if int(old_mode) else None
    after = Blob(path, new_mode, new_id) if int(new_mode) else None
    return Difference(path, before, after)


def read_files(repo: Repository, blobs: Iterable[Blob]) -> dict[Blob, Entry | SectionError]:
    wanted: Sequence[Blob] = list(dict.fromkeys(blobs))
    found: dict[Blob, Entry | SectionError] = {
        blob: refusal(blob.path, "it is a symlink" if blob.mode == "120000" else "it is a submodule")
        for blob in wanted
        if blob.mode not in _FILE_MODES
    }
    files = [blob for blob in wanted if blob not in found]
    ids = [blob.id for blob in files]
    prefetch(repo, ids)
    for blob, content in zip(files, read_blobs(repo, ids, limits.ENTRY_FILE_BYTES), strict=True):
        if isinstance(content, int):
            content = bytes(limits.ENTRY_FILE_BYTES + 1)  # Only its size was read.
        found[blob] = _parsed(blob.path, repo.require_object(blob.id) if content is None else content)
    return found


def read_from_disk(root: Path, path: str) -> Entry | SectionError | None:
    file = root / path
    if file.is_symlink():
        return refusal(path, "it is a symlink")
    if not file.is_file():
        return None
    with file.open("rb") as opened:
        return _parsed(path, opened.read(limits.ENTRY_FILE_BYTES + 1))


def paths_on_disk(root: Path) -> list[str]:
    found = []
    for folder, _, names in os.walk(root / FOLDER):
        inside = Path(folder).relative_to(root).as_posix()
        found += [f"{inside}/{name}" for name in names]
    return sorted(filter(is_entry_path, found))


def _parsed(path: str, content: bytes) -> Entry | SectionError:
    try:
        return parse_file(path, content)
    except SectionError as error:
        return error
