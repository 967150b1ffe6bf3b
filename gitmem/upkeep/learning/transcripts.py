"""Finds the clients' transcripts of this repository, and makes cases of what the user typed. They are only read."""

import json
import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.notes.find import claude_slug
from gitmem.upkeep.learning import formats, signs
from gitmem.upkeep.learning.cases import LessonCase, Piece, excerpt, packed, quoted
from gitmem.upkeep.learning.formats import Remark
from gitmem.util import limits
from gitmem.util.places import client_homes
from gitmem.util.progress import track
from gitmem.util.text import printable, text_digest

_TURN_CHARACTERS = 2400
_CONTEXT_CHARACTERS = 300
_COMMAND_CHARACTERS = 120
_COMMANDS_KEPT = 3


class TranscriptFormat(NamedTuple):
    name: str
    home: str
    files: str
    read: Callable[[Any], Iterator[Remark]]


CLIENTS = (
    TranscriptFormat("Claude Code", "claude", "projects/*/*.jsonl*", formats.claude_code),
    TranscriptFormat("Codex", "codex", "*sessions/**/rollout-*", formats.codex),
    TranscriptFormat("Gemini CLI", "gemini", "tmp/*/chats/*.json*", formats.gemini_cli),
    TranscriptFormat("Copilot CLI", "copilot", "session-state/*/events.jsonl*", formats.copilot_cli),
)


class UnreadableError(Exception):
    """Says what is wrong with a transcript."""


class Transcripts:
    def __init__(self, ws: Workspace, skipped: list[str]) -> None:
        self._ws, self._skipped = ws, skipped
        rows = ws.repo.git.fields("worktree", "list", "--porcelain", "-z")
        # In a submodule, git lists the git directory in place of the checkout.
        listed = [row.removeprefix("worktree ") for row in rows if row.startswith("worktree ")]
        self._checkouts = {Path(os.path.realpath(path)) for path in (*listed, ws.repo.root) if path}
        self._is_ours = cache(self._is_in_a_checkout)

    def find(self) -> list[tuple[TranscriptFormat, Path]]:
        """Those that began in one of this repository's checkouts, newest first."""
        found = []
        for client in CLIENTS:
            for path in client_homes()[client.home].glob(client.files):
                try:
                    folder = next((r.text for _, r in _remarks(client, path) if r.kind == "folder"), None)
                    if folder and self._is_ours(folder):
                        found.append((path.stat().st_mtime, client, path))
                except (UnreadableError, OSError) as error:
                    self._skip(path, error)
        return [(client, path) for _, client, path in sorted(found, key=lambda row: -row[0])]

    def cases(self, learned: set[str]) -> Iterator[LessonCase]:
        """`learned` grows: a session that was forked or resumed repeats the turns of another."""
        found = self.find()
        for client, path in track(found, "Reading sessions", len(found), self._ws.progress, step=10):
            try:
                pieces = {each.digest: each for each in _pieces(self._ours(_remarks(client, path)), learned)}
            except (UnreadableError, OSError) as error:
                self._skip(path, error)
                continue
            learned.update(pieces)
            name = path.parent.name if path.stem == "events" else path.stem
            yield from packed(f"the {client.name} session {name}", pieces.values())

    def _ours(self, remarks: Iterable[tuple[str, Remark]]) -> Iterator[tuple[str, Remark]]:
        is_here = False
        for time, remark in remarks:
            if remark.kind == "folder":
                is_here = self._is_ours(remark.text)
            elif is_here:
                yield time, remark

    def _is_in_a_checkout(self, written: str) -> bool:
        """A submodule or another clone may lie inside one."""
        if os.path.isabs(written) and "\0" not in written:
            folder = Path(os.path.realpath(written))
            for around in (folder, *folder.parents):
                if around in self._checkouts or os.path.exists(around / ".git"):
                    return around in self._checkouts
        return False

    def _may_be_ours(self, path: Path) -> bool:
        """Two clients keep a folder for each project, so another's broken file need not be named."""
        if path.parent.name == "chats":
            return self._is_ours(_gemini_project(path))
        if path.parent.parent.name == "projects":
            return path.parent.name.startswith(tuple(claude_slug(str(each)) for each in self._checkouts))
        return True

    def _skip(self, path: Path, error: Exception) -> None:
        if self._may_be_ours(path):
            self._skipped.append(f"Skipped {path}: {getattr(error, 'strerror', error)}.")


def _gemini_project(transcript: Path) -> str:
    with suppress(OSError):
        return os.fsdecode((transcript.parent.parent / ".project_root").read_bytes()).strip()
    return ""


def _remarks(client: TranscriptFormat, path: Path) -> Iterator[tuple[str, Remark]]:
    """Each with its time."""
    # Gemini CLI keeps the session's folder beside the file.
    beside = {"projectRoot": _gemini_project(path)} if path.parent.name == "chats" else {}
    kinds = set[str]()
    for record in _records(path):
        for remark in client.read(record | beside):
            kinds.add(remark.kind)
            yield str(record.get("timestamp")), remark
    is_unknown = kinds.isdisjoint(("folder", "bookkeeping")) or ("agent" in kinds and "user" not in kinds)
    if is_unknown and path.stat().st_size:
        raise UnreadableError("it holds no session in a form that gitmem knows")


def _records(path: Path) -> Iterator[dict[str, Any]]:
    if path.suffix != ".jsonl" or not path.is_file():
        raise UnreadableError(
            "it is compressed" if path.suffix in (".zst", ".gz") else "it is not JSON Lines"
        )
    is_broken = False
    with open(path, "rb") as file:
        while line := file.readline(limits.TRANSCRIPT_LINE_BYTES):
            if len(line) == limits.TRANSCRIPT_LINE_BYTES or file.tell() > limits.TRANSCRIPT_BYTES:
                raise UnreadableError("it is too large")
            try:
                record, is_broken = json.loads(line.decode(errors="replace").lstrip("\ufeff")), False
            except (ValueError, RecursionError):
                is_broken |= not line.isspace()  # A client that crashed goes on in a later line.
                continue
            if isinstance(record, dict):
                yield record
    if is_broken:
        raise UnreadableError("it is cut off, or is not JSON Lines")


def _pieces(remarks: Iterable[tuple[str, Remark]], learned: Set[str]) -> Iterator[Piece]:
    """Each typed turn, after what the agent had just said and run; and each error that the agent overcame."""
    commands, said, has_user = _Commands(), "", False
    for time, remark in remarks:
        if remark.kind == "user" and (turn := signs.typed(remark.text)):
            if (digest := text_digest(printable(time + turn))) not in learned:
                context = quoted("Agent", excerpt(said, _CONTEXT_CHARACTERS))
                context += quoted("Agent ran", _listed(commands.latest))
                yield Piece(digest, context + quoted("User", excerpt(turn, _TURN_CHARACTERS)))
            commands, said, has_user = _Commands(), "", True
        elif remark.kind == "agent":
            said = remark.text.strip() or said
        elif (
            has_user and (story := commands.follow(remark)) and (digest := text_digest(story)) not in learned
        ):
            yield Piece(digest, story)


class _Commands:
    """The shell commands since the user's last turn."""

    def __init__(self) -> None:
        self.latest: deque[str] = deque(maxlen=_COMMANDS_KEPT)
        self._running: dict[str, str] = {}  # by the call's id
        # The first failure with its output, by the command's gist.
        self._failed: dict[str, tuple[str, str]] = {}

    def follow(self, remark: Remark) -> str:
        """How an error was overcome, if this is the moment."""
        if remark.kind == "call" and remark.text and not re.match(signs.LOOKUP, remark.text):
            self._running[remark.id] = remark.text.strip().partition("\n")[0]
            self.latest.append(self._running[remark.id])
        if remark.kind != "result" or not (command := self._running.pop(remark.id, "")):
            return ""
        if remark.failed and not signs.is_everyday_failure(command, remark.text):
            self._failed.setdefault(signs.gist(command), (command, remark.text))
        if remark.failed or not self._failed or not (first := self._failed.pop(signs.gist(command), None)):
            return ""
        failure = f"{_listed(first[:1])}\n{excerpt(first[1], _CONTEXT_CHARACTERS)}"
        return quoted("A command failed", failure) + quoted(
            "It passed at the end of these", _listed(self.latest)
        )


def _listed(commands: Iterable[str]) -> str:
    return "\n".join(f"$ {excerpt(command, _COMMAND_CHARACTERS)}" for command in commands)
