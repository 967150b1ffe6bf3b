"""Where AI tools keep their notes."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gitmem.markdown.instruction_files import (
    FOREIGN_FOLDERS,
    MARKDOWN,
    RULE_FILES,
    RULE_FOLDERS,
    TOOL_FOLDERS,
    is_instructions,
)
from gitmem.notes.other_tools import is_graph_file
from gitmem.util.places import client_homes

# Cline's and Serena's. An agent reads these when told to, so they are no instructions for a folder.
NOTE_FOLDERS = ("memory-bank/", ".serena/memories/")
_SLUG_LENGTH = 200
_OPENING_BYTES = 2**16


def in_repository(root: Path, files: Iterable[str]) -> list[Path]:
    """The instruction files and rules among `files`, and those that are usually ignored."""
    usual = [*os.listdir(root), *RULE_FILES, ".claude/CLAUDE.md"]
    ours = (name for name in (*files, *usual) if FOREIGN_FOLDERS.isdisjoint(name.split("/")))
    rules = (path for folder in (*RULE_FOLDERS, *NOTE_FOLDERS) for path in in_folder(root / folder))
    found = {path for path in (*map(root.joinpath, filter(is_instructions, ours)), *rules) if path.is_file()}
    if is_graph_file(root / "memory.jsonl"):
        found.add(root / "memory.jsonl")
    return sorted(found, key=lambda path: (len(path.parts), path))


def in_folder(folder: Path) -> Iterator[Path]:
    """Markdown and rule files at any depth, without dependencies and hidden folders like `.obsidian`."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(
            f for f in folders if f in TOOL_FOLDERS or not (f[0] == "." or f in FOREIGN_FOLDERS)
        )
        for name in sorted(names):
            if name.lower().endswith((*MARKDOWN, *RULE_FILES)) and not name.startswith("._"):
                yield Path(parent, name)


def auto_memory(checkouts: Iterable[Path]) -> list[Path]:
    """The notes that Claude Code took by itself in any of these checkouts."""
    folders = list(_relocated(client_homes()["claude"] / "settings.json"))
    for checkout in checkouts:
        folders += _relocated(checkout / ".claude/settings.local.json")
        folders += [
            folder / "memory" for folder in claude_folders(checkout) if not _is_shared(folder, checkout)
        ]
    return [path for folder in dict.fromkeys(folders) for path in in_folder(folder)]


def claude_folders(checkout: Path) -> list[Path]:
    """Where Claude Code keeps what it knows of a checkout. `a_b` and `a/b` get the same folder."""
    slug = claude_slug(str(checkout))
    # A long name is cut, and ends in a hash that has changed between releases.
    return sorted(client_homes()["claude"].glob(f"projects/{slug}{'*' if len(slug) == _SLUG_LENGTH else ''}"))


def claude_slug(path: str) -> str:
    """JavaScript counts UTF-16 units, so an emoji becomes two hyphens."""
    slug = re.sub(r"[^A-Za-z0-9]", lambda found: "--" if ord(found[0]) > 0xFFFF else "-", path)
    return slug[:_SLUG_LENGTH]


def _is_shared(folder: Path, checkout: Path) -> bool:
    """Whether a session there began in another project. Its notes must not reach this one's team."""
    for transcript in folder.glob("*.jsonl"):
        with suppress(OSError, ValueError), transcript.open("rb") as file:
            named = re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', file.read(_OPENING_BYTES))
            began = json.loads(named[1]) if named else str(checkout)
            if claude_slug(began) == claude_slug(str(checkout)) and not Path(began).is_relative_to(checkout):
                return True
    return False


def _relocated(settings: Path) -> Iterator[Path]:
    try:
        yield Path(json.loads(settings.read_text(encoding="utf-8-sig"))["autoMemoryDirectory"]).expanduser()
    except (OSError, ValueError, KeyError, TypeError):
        return
