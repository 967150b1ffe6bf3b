"""Turns the paths that a user names into sources, each read by the reader for its format."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gitmem.core.input_files import read_text
from gitmem.core.memory import KINDS
from gitmem.core.secrets import find_secret
from gitmem.core.workspace import Workspace
from gitmem.freshness.blobs import may_be_encrypted
from gitmem.markdown import frontmatter
from gitmem.markdown.instruction_files import MARKDOWN, is_instructions
from gitmem.markdown.note import LeftOut, Note
from gitmem.markdown.own_block import own_blocks, without_own_block
from gitmem.notes import find, json_export, other_tools, vault
from gitmem.notes.plan import SourceItem
from gitmem.store.fold import Record
from gitmem.util import limits
from gitmem.util.errors import InputError, LimitError
from gitmem.util.progress import track

_FORMATS = (
    "`import` reads Markdown, memory.jsonl, and the data of gitmem, Mnemolith, ERINYS or frugal-memory."
)


def secret_in(ws: Workspace, value: object) -> str | None:
    """Why a text, or data that holds texts, must be skipped. It never quotes the secret."""
    kind = None if ws.allow_secrets else find_secret(value)
    return kind and f"it looks like a secret ({kind})"


@dataclass
class Source:
    name: str  # as the user would write it
    path: str = ""  # from the repository's root; empty outside it
    tracked: bool = False
    blob: str | None = None  # of a tracked file, when it was read
    tool: str | None = None  # the tool whose data it is; None for a note
    note: Note | None = None
    items: list[SourceItem] = field(default_factory=list)
    histories: list[tuple[str, Record]] = field(default_factory=list)  # from an export, with their scopes
    skipped: list[LeftOut] = field(default_factory=list)
    includes: list[Path] = field(default_factory=list)

    @property
    def shared(self) -> bool:
        """Whether it is a note that everyone with a clone can read."""
        return self.tracked and self.tool is None


class Sources:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self._root = ws.repo.root
        listing = ("ls-files", "-z", "--full-name")
        self._tracked = set(ws.repo.git.fields(*listing)) if self._root else set()
        untracked = ws.repo.git.fields(*listing, "--others", "--exclude-standard") if self._root else []
        self.files = self._tracked.union(untracked)

    def found(self) -> list[Path]:
        """This project's instruction files and rules, and Claude Code's auto-memory for it."""
        if self._root is None:
            return []
        # Claude Code keeps one memory for all worktrees, under the name of the main one.
        common = self._ws.repo.common_dir
        checkouts = [self._root, *([common.parent] if common.name == ".git" else [])]
        return [*find.in_repository(self._root, self.files), *find.auto_memory(checkouts)]

    def read(self, paths: Sequence[str | os.PathLike[str]]) -> list[Source]:
        """Read each file once, whatever links lead to it. A bad file becomes a failure in `skipped`."""
        files = list(self._named(paths)) if paths else self.found()
        sources: dict[Path, Source] = {}
        for file in track(files, "Reading notes", len(files), self._ws.progress):
            pending = [Path(os.path.realpath(file))]
            while pending:
                real = pending.pop(0)
                if real not in sources:
                    sources[real] = self._read(real)
                    pending += filter(self._may_be_included, sources[real].includes)
        return list(sources.values())

    def _named(self, paths: Sequence[str | os.PathLike[str]]) -> Iterator[Path]:
        for written in paths:
            path = self._ws.cwd / os.path.expanduser(written)
            if os.path.isdir(path):
                yield from find.in_folder(path)
            elif os.path.isfile(path):
                yield path
            else:
                raise InputError(
                    f"There is no file or folder {os.fspath(written)}",
                    hint="Check the path. With no path, `git mem import` finds this project's notes.",
                )

    def _source(self, file: Path) -> Source:
        if self._root and file.is_relative_to(self._root):
            path = file.relative_to(self._root).as_posix()
            # Not everyone with a clone can read an encrypted note, so it counts as the user's own.
            is_tracked = path in self._tracked and not may_be_encrypted(self._ws.repo, path)
            return Source(path, path, tracked=is_tracked)
        home = Path.home()
        return Source(f"~/{file.relative_to(home).as_posix()}" if file.is_relative_to(home) else str(file))

    def _may_be_included(self, file: Path) -> bool:
        """A note may come from anyone, so it can only pull in Markdown from this repository."""
        inside = bool(self._source(file).path)
        return inside and file.name.lower().endswith(MARKDOWN) and os.path.isfile(file)

    def _read(self, file: Path) -> Source:
        source = self._source(file)
        if source.tracked:
            source.blob = self._ws.judge.checkout.blobs([source.path])[source.path]
        try:
            self._fill(source, file)
        except InputError as error:
            source.skipped = [LeftOut(source.name, None, error.message.rstrip("."), hint=error.hint)]
        except OSError as error:
            reason = f"cannot be read ({error.strerror})"
            source.skipped = [LeftOut(source.name, None, reason, hint="Check its permissions.")]
        return source

    def _fill(self, source: Source, file: Path) -> None:
        if not file.is_file():
            raise InputError("not a regular file", hint=_FORMATS)
        with file.open("rb") as stream:
            start = stream.read(8000)
        if start.startswith(other_tools.SQLITE_MAGIC):
            source.tool, source.items, left_out = other_tools.read_database(file)
            source.skipped = [LeftOut(source.name, None, left_out)] if left_out else []
        elif _is_note(file, start):
            self._fill_from_note(source, file, _text(file, start, limits.NOTE_BYTES))
        elif other_tools.is_graph_file(file):
            source.tool = other_tools.GRAPH_TOOL
            source.items, source.skipped = other_tools.read_graph(
                _text(file, start, limits.INPUT_BYTES), source.name
            )
        else:
            fill_from_json(source, _text(file, start, limits.INPUT_BYTES))

    def _fill_from_note(self, source: Source, file: Path, text: str) -> None:
        beside = os.listdir(file.parent) if file.name == "MEMORY.md" else ()
        # What `sync` wrote is memories already.
        note = Note(source.path or file.name, without_own_block(text), partial(secret_in, self._ws), beside)
        if note.front.text("generator") == vault.GENERATOR:
            source.items = vault.read(*frontmatter.separate(text))
            return
        time = note.front.time("modified", "date", "created")
        source.note = note
        source.items = [
            SourceItem(
                fact.text, fact.line, note.kind_of(fact, KINDS), note.tags, note.globs, time=time, fact=fact
            )
            for fact in note.facts
        ]
        source.skipped = [left_out._replace(source=source.name) for left_out in note.left_out]
        for block in own_blocks(text.split("\n")):
            source.skipped.append(LeftOut(source.name, block.start + 1, "gitmem's own section"))
        source.includes = [Path(os.path.realpath(file.parent / n)) for n in note.includes if "\0" not in n]


def _is_note(file: Path, start: bytes) -> bool:
    if is_instructions(file.name) or file.name.lower().endswith(MARKDOWN):
        return True
    return file.suffix.lower() not in (".json", ".jsonl") and not start.lstrip(
        b"\xef\xbb\xbf \t\r\n"
    ).startswith(b"{")


def _text(file: Path, start: bytes, limit: int) -> str:
    size = file.stat().st_size
    if size > limit:
        raise LimitError(f"too large: {size:,} bytes, and the limit is {limit:,}", hint="Split the file.")
    if b"\0" in start:
        raise InputError("a binary file, or text that is not UTF-8", hint="Save notes as UTF-8 text.")
    with file.open("rb") as stream:
        return read_text(stream, "the file")


def fill_from_json(source: Source, text: str) -> None:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, ValueError) else "nested too deeply"
        hint = "Export it again. JSON Lines go to `git mem remember --batch`."
        raise InputError(f"not valid JSON ({cause})", hint=hint) from None
    match document:
        case {"format": json_export.FORMAT}:
            source.tool = "gitmem"
            source.histories, source.skipped = json_export.read(document, source.name)
        case {"format": other_tools.MNEMOLITH_FORMAT}:
            source.tool, source.items = "Mnemolith", list(other_tools.read_mnemolith(document))
        case _:
            raise InputError("JSON, but not an export of gitmem or Mnemolith", hint=_FORMATS)
