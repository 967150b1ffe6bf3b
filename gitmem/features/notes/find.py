"""Where AI tools keep their notes."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path, PurePosixPath

MARKDOWN = (".md", ".mdc", ".markdown", ".mdx")
# These apply to the folder they stand in.
_INSTRUCTIONS = ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md")
_RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md")
_RULE_FOLDERS = (".claude/rules", ".cursor/rules", ".github/instructions", ".windsurf/rules", ".clinerules")
_FOREIGN = {"node_modules", "vendor", "third_party", "site-packages"}
_TOOL_FOLDERS = {".claude", ".cursor", ".github", ".windsurf", ".clinerules"}
_SLUG_LENGTH = 200


def in_repository(root: Path, files: Iterable[str]) -> list[Path]:
    """The instruction files and rules among `files`, and those that are usually ignored."""
    usual = [*os.listdir(root), *_RULE_FILES, ".claude/CLAUDE.md"]
    ours = (name for name in (*files, *usual) if _FOREIGN.isdisjoint(name.split("/")))
    rules = (path for folder in _RULE_FOLDERS for path in in_folder(root / folder))
    found = {path for path in (*map(root.joinpath, filter(is_instructions, ours)), *rules) if path.is_file()}
    return sorted(found, key=lambda path: (len(path.parts), path))


def in_folder(folder: Path) -> Iterator[Path]:
    """Markdown and rule files at any depth, without dependencies and hidden folders like `.obsidian`."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(f for f in folders if f in _TOOL_FOLDERS or not (f[0] == "." or f in _FOREIGN))
        for name in sorted(names):
            if name.lower().endswith((*MARKDOWN, *_RULE_FILES)) and not name.startswith("._"):
                yield Path(parent, name)


def auto_memory(checkouts: Iterable[Path]) -> list[Path]:
    """The notes that Claude Code took by itself in any of these checkouts."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").expanduser()
    folders = list(_relocated(home / "settings.json"))
    for checkout in checkouts:
        folders += _relocated(checkout / ".claude/settings.local.json")
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(checkout))
        pattern = slug if len(slug) <= _SLUG_LENGTH else f"{slug[:_SLUG_LENGTH]}*"
        folders += home.glob(f"projects/{pattern}/memory")
    return [path for folder in dict.fromkeys(folders) for path in in_folder(folder)]


def is_instruction_file(name: str) -> bool:
    """Whether this file name is one that a client prescribes, and so says nothing about the content."""
    return name.lower() in (*_INSTRUCTIONS, *(PurePosixPath(rule).name for rule in _RULE_FILES))


def is_instructions(name: str) -> bool:
    """Whether a client reads the file at this path in a repository as instructions."""
    path = f"/{name.lower()}"
    if path.endswith(tuple(f"/{known}" for known in (*_INSTRUCTIONS, *_RULE_FILES))):
        return True
    return path.endswith(MARKDOWN) and any(f"/{folder}/" in path for folder in _RULE_FOLDERS)


def governed(name: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """A rule's globs from the repository's root. A nested instruction file applies only to its folder."""
    folder = "/".join(takewhile(lambda part: part not in _TOOL_FOLDERS, PurePosixPath(name).parent.parts))
    if folder and is_instructions(name):
        return tuple(f"{folder}/{glob}" for glob in globs or ["**"])
    return globs


def _relocated(settings: Path) -> Iterator[Path]:
    try:
        yield Path(json.loads(settings.read_text(encoding="utf-8-sig"))["autoMemoryDirectory"]).expanduser()
    except (OSError, ValueError, KeyError, TypeError):
        return
