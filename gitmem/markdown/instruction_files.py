"""The files that AI clients read as instructions, known by their paths."""

from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePosixPath

MARKDOWN = (".md", ".mdc", ".markdown", ".mdx")
# These apply to the folder they stand in.
_INSTRUCTIONS = ("agents.md", "agents.override.md", "claude.md", "claude.local.md", "gemini.md")
RULE_FILES = (".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md")
RULE_FOLDERS = (
    ".claude/rules",
    ".cursor/rules",
    ".github/instructions",
    ".windsurf/rules",
    ".clinerules",
    ".kiro/steering",
)
TOOL_FOLDERS = {folder.partition("/")[0] for folder in RULE_FOLDERS}
FOREIGN_FOLDERS = {"node_modules", "vendor", "third_party", "site-packages"}
_SAMPLE_FOLDERS = {"fixtures", "__fixtures__", "testdata", "samples"}


def is_own_note(path: str) -> bool:
    """Whether it holds the project's own words, and not a dependency's or a test's."""
    is_note = path.lower().endswith(MARKDOWN) or is_instructions(path)
    return is_note and (FOREIGN_FOLDERS | _SAMPLE_FOLDERS).isdisjoint(path.split("/"))


def is_instruction_file(name: str) -> bool:
    """Whether this file name is one that a client prescribes, and so says nothing about the content."""
    return name.lower() in (*_INSTRUCTIONS, *(PurePosixPath(rule).name for rule in RULE_FILES))


def is_instructions(name: str) -> bool:
    """Whether a client reads the file at this path in a repository as instructions."""
    path = f"/{name.lower()}"
    if path.endswith(tuple(f"/{known}" for known in (*_INSTRUCTIONS, *RULE_FILES))):
        return True
    return path.endswith(MARKDOWN) and any(f"/{folder}/" in path for folder in RULE_FOLDERS)


def merged_globs(each: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Where a rule applies that several notes have. No globs means everywhere."""
    return tuple(dict.fromkeys(glob for globs in each for glob in globs)) if all(each) else ()


def governed(name: str, globs: tuple[str, ...]) -> tuple[str, ...]:
    """A rule's globs from the repository's root. A nested instruction file applies only to its folder."""
    folder = "/".join(takewhile(lambda part: part not in TOOL_FOLDERS, PurePosixPath(name).parent.parts))
    if folder and is_instructions(name):
        return tuple(f"{folder}/{glob}" for glob in globs or ["**"])
    return globs
