"""Keeps the pointer and the pinned memories current in AGENTS.md, or in the file that a setting names."""

import os
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.freshness.linking import is_ignored
from gitmem.markdown.own_block import fenced_rows
from gitmem.review import pointer
from gitmem.review.checkout import FolderHere, Texts, require_checkout
from gitmem.review.layout import AGENTS_FILE, FOLDER
from gitmem.review.memory_file import BadFileError, MemoryFile, id_of, said_by
from gitmem.review.standing import records_of
from gitmem.store.cache import queries
from gitmem.store.links import is_repository_path
from gitmem.util import dates, limits
from gitmem.util.errors import InputError
from gitmem.util.text import one_line

CODEX_READS = 32 * 2**10  # bytes, unless its project_doc_max_bytes is raised
_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_GENERATED = re.compile(r"do not edit|(?:auto-?|@)generated|generated (?:by|from|file)", re.IGNORECASE)
_HEADER_CHARACTERS = 300
_Edited = Mapping[str, MemoryFile | None]  # by id: the files that are about to be written or removed


def updated(
    ws: Workspace, here: FolderHere, edited: _Edited, assumed: Mapping[str, str | None], *, create: bool
) -> tuple[Texts, list[str]]:
    """What to write in the working tree, and what to say. `assumed` stands in for the files there.

    Only `create` adds the pointer, so a team that took it out is not given it again.
    """
    root, name, texts = require_checkout(ws), _name(ws), dict(assumed)
    if name is None or not (create or _has_sign(root / name)):
        return texts, []
    path, on_disk = read(root, name)
    before = texts.get(path) or on_disk or ""
    if not pointer.has_pointer(before):
        cause = _why_no_pointer(ws, path, before)
        if cause or not create:
            return texts, [f"{cause}, so it has no pointer to {FOLDER}/. Review works all the same."] * create
    pinned = _pinned(ws, here, edited, ws.judge)
    texts[path] = after = pointer.with_pointer(before, pinned)
    if after == on_disk:
        del texts[path]
    if create and name == AGENTS_FILE:
        texts |= _claude_import(root, path)
    return texts, _notes(ws, path, before, after)


def for_commit(
    ws: Workspace, staged: FolderHere, edited: _Edited, judge: Judge
) -> tuple[Texts, Texts, list[str]]:
    """What to stage, what to write in the working tree, and what to say."""
    root, name = require_checkout(ws), _name(ws)
    if name is None or not _has_sign(root / name):
        return {}, {}, []
    path, on_disk = read(root, name)
    before = _decode(path, ws.repo.git.call("cat-file", "blob", f":0:{path}").stdout)
    if not (on_disk and pointer.has_pointer(before)):
        return {}, {}, []
    pinned = _pinned(ws, staged, edited, judge)
    after = pointer.with_pointer(before, pinned)
    if after == before:
        return {}, {}, []
    return {path: after}, {path: pointer.with_pointer(on_disk, pinned)}, _notes(ws, path, before, after)


def read(root: Path, name: str) -> tuple[str, str | None]:
    """The tracked file that a name leads to, and its text with its BOM and line ends."""
    real = Path(os.path.realpath(root / name))
    path = real.relative_to(root).as_posix() if real.is_relative_to(root) else ""
    if not is_repository_path(path):
        raise BadFileError(
            f"{name} is a symlink that leads out of the repository's files.",
            hint="Make it a tracked file, so that teammates can review it.",
        )
    if not real.is_file():
        return path, None
    with real.open("rb") as file:
        text = _decode(path, file.read(limits.SECTION_FILE_BYTES + 1))
    # Where symlinks are off, git checks one out as the path that it names.
    linked = posixpath.normpath(posixpath.join(posixpath.dirname(path), text))
    is_link = name == path != linked and re.fullmatch(r"[\w./-]+\.md", text) and (root / linked).is_file()
    return read(root, f"./{linked}") if is_link else (path, text)


def _name(ws: Workspace) -> str | None:
    name = ws.settings.text("agentsFile")
    if name is None:
        return AGENTS_FILE
    if name.lower() in ("", "none", "false"):
        return None
    if not is_repository_path(name):
        raise InputError(
            f"The setting gitmem.agentsFile is {name!r}, which is not a path from the repository's root.",
            hint="Change it with `git config gitmem.agentsFile AGENTS.md`, or set it to `none`.",
        )
    return name


def _has_sign(file: Path) -> bool:
    """A file without the pointer is none of our business, whatever is wrong with it."""
    if not file.is_file() or file.stat().st_size > limits.SECTION_FILE_BYTES:
        return False
    content = file.read_bytes()
    return pointer.SIGN.encode() in content or (content.endswith(b".md") and b"\n" not in content)


def _decode(path: str, content: bytes) -> str:
    if len(content) > limits.SECTION_FILE_BYTES:
        raise BadFileError(
            f"{path} is larger than {limits.SECTION_FILE_BYTES // 2**20} MiB.", hint="Shorten it."
        )
    if b"\0" in content:
        raise BadFileError(f"{path} is a binary file.", hint="Save it as UTF-8 text.")
    try:
        return content.decode()
    except UnicodeError:
        raise BadFileError(f"{path} is not saved as UTF-8.", hint="Convert it to UTF-8.") from None


def _why_no_pointer(ws: Workspace, path: str, text: str) -> str | None:
    if is_ignored(ws.repo, path):
        return f"git ignores {path}"
    return f"{path} is generated" if _GENERATED.search(text[:_HEADER_CHARACTERS]) else None


def _pinned(ws: Workspace, here: FolderHere, edited: _Edited, judge: Judge) -> list[MemoryFile]:
    """Those that hold."""
    flagged = queries.load(ws.cache, queries.having(ws.cache, "flag", ["pinned"]))
    after = {**here.files({*here.changed, *(stored.record.id for stored in flagged)}), **edited}
    files = [file for file in after.values() if file and file.labels["pinned"]]
    records = records_of(ws, [id_of(file.path) for file in files])

    def holds(file: MemoryFile) -> bool:
        if dates.has_passed(file.labels["until"]):
            return False
        said = said_by(file, records.get(id_of(file.path)))
        return said is None or file.labels["kind"] == "rule" or judge.verdicts([said])[0].holds

    return list(filter(holds, files))


def _notes(ws: Workspace, path: str, before: str, after: str) -> list[str]:
    gone = [line for line in pointer.pinned_lines(before) if line not in pointer.pinned_lines(after)]
    records, purged = records_of(ws, [id for id, _ in gone]), queries.purged_ids(ws.cache)
    notes = [
        f'A generated line in {path} was edited to "{one_line(written, 200)}". '
        f"That changes no memory: make the change in {FOLDER}/."
        for id, written in gone
        if id not in purged and id in records
        if not any(pointer.is_line_of(written, revision.text) for revision in records[id].revisions.values())
    ]
    size = len(after.encode())
    if size > CODEX_READS and after != before:
        notes.append(
            f"{path} has {size / 2**10:,.1f} KiB, and Codex reads only the first {CODEX_READS // 2**10}. "
            "Shorten it, or unpin some memories."
        )
    return notes


def _claude_import(root: Path, agents_path: str) -> Texts:
    """Claude Code reads AGENTS.md only while it has no file of its own, or through an import in that file."""
    try:
        own = dict(read(root, name) for name in _CLAUDE_FILES)
    except BadFileError:
        return {}
    texts = {path: text for path, text in own.items() if text is not None}
    if (
        agents_path in own
        or not texts
        or any(_imports(path, text, agents_path) for path, text in texts.items())
    ):
        return {}
    path, text = next(iter(texts.items()))
    if (root / agents_path).exists() and (root / path).samefile(root / agents_path):
        return {}
    name = posixpath.relpath(AGENTS_FILE, posixpath.dirname(path) or ".")
    return {path: f"{pointer.with_gap(text)}@{name}{pointer.newline_of(text)}"}


def _imports(path: str, text: str, agents_path: str) -> bool:
    """Or holds a copy of the pointer, which an import would double."""
    rows = text.split("\n")
    fenced = fenced_rows(rows)
    prose = "\n".join(row for number, row in enumerate(rows) if number not in fenced)
    prose = pointer.CODE_SPAN.sub("", _COMMENT.sub("", prose))
    named = (name.rstrip(".,;:)") for name in re.findall(r"(?<![^\s\ufeff])@(\S+)", prose))
    paths = {posixpath.normpath(posixpath.join(posixpath.dirname(path), name)) for name in named}
    return pointer.has_pointer(text) or not paths.isdisjoint((AGENTS_FILE, agents_path))
