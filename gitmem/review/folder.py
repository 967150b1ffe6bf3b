"""The folder with a file for each memory, as git holds it."""

import hashlib
import posixpath
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from gitmem.git.objects import read_blobs
from gitmem.git.partial import prefetch
from gitmem.git.repository import Repository
from gitmem.review.layout import FOLDER, README
from gitmem.review.memory_file import BadFileError, MemoryFile, parse, refusal
from gitmem.util import dates, limits

README_TEXT = """\
Each file here is one memory: a fact or a rule that gitmem gives to the team's
AI coding agents. It counts as approved once it is on the default branch, so
review it as you would an instruction.

  To accept a memory     merge its file
  To correct one         edit its file, and keep the name
  To reject or drop one  delete its file
  To add one             write it in a new file that ends in .txt

Below the text and an empty line, a file may have any of these:

  Kind: rule                 or pitfall, interface, decision, measurement,
                             workflow, history, note
  When: a task or symptom that should bring the memory up
  Link: src/app.py::run      code that it rests on
  Glob: src/api/**           files that it applies to
  On-command: npm install    an agent is stopped once before it runs this
  On-code: utcnow(           a change that adds this text is told the memory
  Until: 2030-06-30          the last day on which it holds
  Tag: billing
  Pinned: yes                every session gets it

A file stays when its code changes. `git mem recall` withholds such a fact,
and `git mem check` names it.

Keep this file: without it, gitmem ignores the folder.
"""
_FILE_MODES = ("100644", "100755")
_RAW = ("--raw", "--no-abbrev", "--no-renames")
_LAST_SECOND = 253_402_300_798  # of the year 9999


class Blob(NamedTuple):
    """A file as git holds it."""

    path: str
    mode: str
    id: str  # zeros, for a changed file in the working tree


class Difference(NamedTuple):
    path: str
    before: Blob | None
    after: Blob | None


class Logged(NamedTuple):
    """A commit, and what it does to the folder."""

    id: str
    parent: str | None
    time: str
    author: str
    ref: str  # by which it was reached
    differences: list[Difference]


def is_memory_path(path: str) -> bool:
    is_hidden = posixpath.basename(path).startswith(".")
    return path.startswith(f"{FOLDER}/") and path != README and not is_hidden


def has_readme(repo: Repository, commit: str | None) -> bool:
    return bool(commit and repo.git.maybe("rev-parse", "--quiet", "--verify", f"{commit}:{README}"))


def empty_tree(repo: Repository) -> str:
    return hashlib.new(repo.hash_name, b"tree 0\0").hexdigest()


def between(repo: Repository, old: str | None, new: str | None) -> list[Difference]:
    """The memories' files that differ between two of the folder's trees."""
    if old == new:
        return []
    trees = (tree or empty_tree(repo) for tree in (old, new))
    return differences(repo.git.fields("diff-tree", "-r", "-z", "--no-renames", *trees), f"{FOLDER}/")


def differences(raw_diff: list[str], prefix: str = "") -> list[Difference]:
    found = (
        _difference(info, prefix + path) for info, path in zip(raw_diff[::2], raw_diff[1::2], strict=True)
    )
    return [each for each in found if is_memory_path(each.path)]


def log(repo: Repository, *revisions: str) -> list[Logged]:
    """The commits that change the folder, newest first. A merge is compared with its first parent."""
    form = ("--diff-merges=first-parent", "--root", "--source", "--format=%H %ct %S %P%n%an <%ae>")
    fields = iter(repo.git.fields("log", "-z", *_RAW, *form, *revisions, "--", FOLDER))
    found: list[Logged] = []
    for field in fields:
        if field.lstrip().startswith(":"):
            found[-1].differences.extend(differences([field, next(fields)]))
        else:
            numbers, _, author = field.strip().encode(errors="replace").decode().partition("\n")
            id, seconds, ref, *parents = numbers.split()
            time = dates.timestamp(datetime.fromtimestamp(min(max(int(seconds), 0), _LAST_SECOND), UTC))
            found.append(Logged(id, next(iter(parents), None), time, author, ref, []))
    return found


def read(repo: Repository, blobs: Iterable[Blob | None]) -> dict[Blob, MemoryFile | BadFileError]:
    wanted = [blob for blob in dict.fromkeys(blobs) if blob]
    found: dict[Blob, MemoryFile | BadFileError] = {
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
        found[blob] = parsed(blob.path, repo.require_object(blob.id) if content is None else content)
    return found


def readable(repo: Repository, blobs: Iterable[Blob | None]) -> dict[Blob | None, MemoryFile]:
    return {blob: file for blob, file in read(repo, blobs).items() if isinstance(file, MemoryFile)}


def parsed(path: str, content: bytes) -> MemoryFile | BadFileError:
    try:
        return parse(path, content)
    except BadFileError as error:
        return error


def _difference(info: str, path: str) -> Difference:
    old_mode, new_mode, old_id, new_id, _ = info.strip().removeprefix(":").split()
    before = Blob(path, old_mode, old_id) if int(old_mode) else None
    after = Blob(path, new_mode, new_id) if int(new_mode) else None
    return Difference(path, before, after)
