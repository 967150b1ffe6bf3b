"""Which notes say the very text of an imported memory. A tracked note is reviewed like any other file.

An event only names a file to look in. Anyone can write an event, so the file is read and cut again.
"""

import hashlib
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from gitmem.core.memory import KINDS, Memory
from gitmem.core.vocabulary import clean_labels
from gitmem.core.workspace import Workspace
from gitmem.freshness.checkouts import Checkout, Commit
from gitmem.freshness.verdict_cache import key_of
from gitmem.markdown.instruction_files import is_own_note, merged_globs
from gitmem.review.memory_file import MemoryFile, file_for, plain, said_by, with_unset_labels
from gitmem.store.cache import queries
from gitmem.store.fold import Record, Revision
from gitmem.store.links import Link, is_repository_path
from gitmem.util.errors import GitError, InputError

_Facts = dict[str, dict[str, Any]]  # labels, by the digest of the text
_NOTE_LABELS = ("kind", "tags", "globs")


def first_source(record: Record) -> str | None:
    """The note that a memory was first imported from."""
    place = re.fullmatch(r"(.+):\d+", record.first.data.get("source", ""))
    return place[1] if place else None


def note_paths(links: Iterable[Link]) -> list[str]:
    """The notes among these links that may stand for a review."""
    return [link.path for link in links if link.is_note and is_own_note(link.path)]


def notes_saying(ws: Workspace, memory: Memory) -> list[str]:
    """The files of the working tree that it was imported from, tracked or not, and that still say it."""
    tied = [link.present.path for link in memory.links if link.is_note]
    if tied:
        return tied
    stored = queries.load(ws.cache, queries.numbers_of(ws.cache, [memory.id]))
    sources = (first_source(each.record) for each in stored)
    notes = (path for path in sources if path and is_repository_path(path) and is_own_note(path))
    return [path for path in notes if _digest(memory.text) in _facts_in(ws, ws.judge.checkout, path)]


def rests_on_note(record: Record) -> bool:
    return bool(_tied_revisions(record))


def vouched_files(
    ws: Workspace, commit: str | None, records: Iterable[Record]
) -> dict[str, list[MemoryFile]]:
    """By id, each wording that a note in this commit has. It counts as if it had a file there."""
    tied = [(record, revision) for record in records for revision in _tied_revisions(record)]
    if not (tied and commit):
        return {}
    notes = _notes_at(ws, commit, {path for _, r in tied for path in note_paths(r.versions[0].links)})
    found: dict[str, list[MemoryFile]] = {}
    for record, revision in tied:
        file = _as_file(record, revision, notes)
        if file and all(map(_adds_nothing, filter(file.says, record.revisions.values()))):
            found.setdefault(record.id, []).append(file)
    return found


def is_left_to_its_note(file: MemoryFile, record: Record) -> bool:
    """Whether its note could say all that this file would."""
    revision = said_by(file, record)
    is_tied = revision is not None and revision in _tied_revisions(record) and _adds_nothing(revision)
    return is_tied and not any(value for name, value in file.labels.items() if name not in _NOTE_LABELS)


def note_versions(ws: Workspace, commit: str | None, paths: Collection[str]) -> dict[str, str | None]:
    """The blobs that decide what is vouched for, among these linked files."""
    notes = sorted(filter(is_own_note, paths))
    with suppress(GitError):
        return Commit(ws.repo, commit).blobs(notes) if notes and commit else {}
    return {}


def _tied_revisions(record: Record) -> list[Revision]:
    """Newest first."""
    distinct = [
        revision for id, revision in record.revisions.items() if id == revision.id and revision.versions
    ]
    return [revision for revision in reversed(distinct) if note_paths(revision.versions[0].links)]


def _as_file(record: Record, revision: Revision, notes: dict[str, _Facts]) -> MemoryFile | None:
    links, digest = revision.versions[0].links, _digest(revision.text)
    said = [notes[path][digest] for path in note_paths(links) if digest in notes.get(path, ())]
    if not said:
        return None
    labels = said[0] | {"globs": merged_globs([each["globs"] for each in said])}
    return file_for(record, revision).linking(links)._replace(labels=with_unset_labels(labels))


def _adds_nothing(revision: Revision) -> bool:
    """Links and details are shown beside the text, so they must bring no words of their own."""
    links = revision.versions[0].links if revision.versions else ()
    unnamed = (link for link in links if not (link.is_note or link.path.rpartition("/")[2] in revision.text))
    return not (revision.details or any(unnamed) or any(link.symbol for link in links))


def _notes_at(ws: Workspace, commit: str, paths: set[str]) -> dict[str, _Facts]:
    checkout = Commit(ws.repo, commit)
    with suppress(GitError):  # A partial clone may be offline.
        checkout.blobs(paths)
        return {path: _facts_in(ws, checkout, path) for path in paths}
    return {}


def _facts_in(ws: Workspace, checkout: Checkout, path: str) -> _Facts:
    """Kept under the blob's id, since cutting a note takes longer than a recall."""
    blob, cache = checkout.blobs([path])[path], ws.judge.cache
    key = key_of("facts", path, blob)
    if blob and cache.get(key) is None:
        content = checkout.read(path, blob)
        if content is not None:
            cache.put(key, _cut(path, content))
            cache.flush()
    return cache.get(key) or {}


def _cut(path: str, content: bytes) -> _Facts:
    from gitmem.evidence.reading import decode, is_text
    from gitmem.markdown.note import Note
    from gitmem.markdown.own_block import without_own_block

    with suppress(InputError):
        note = Note(path, without_own_block(decode(content)) if is_text(content) else "")
        shared = clean_labels({"tags": [tag for tag in note.tags if tag.strip("# ")], "globs": note.globs})
        return {
            _digest(fact.text): {"kind": note.kind_of(fact, KINDS), **shared} for fact in reversed(note.facts)
        }
    return {}


def _digest(text: str) -> str:
    return hashlib.sha256(plain(text).encode(errors="replace")).hexdigest()[:32]
