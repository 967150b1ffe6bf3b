"""Finds the files that a text names, for a memory that is saved or imported without links."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from gitmem.git.repository import Repository, file_stamp

# A text that names more is an inventory, and would go stale whenever any of them changed.
_MOST_FILES = 5

_URL = re.compile(r"\b[a-z]{2,10}://\S+")
_SPAN = re.compile(r"`([^`\n]+)`")
_PATH = re.compile(r"(?<![\w*>}/\\.-])[\w./\\-]+(?![\w*<{/-])", re.ASCII)
_BARE_NAMES = re.compile(r"[A-Z]\w+file|justfile")


class FileIndex:
    def __init__(self, files: Iterable[str]) -> None:
        self._files = set(files)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name in self._files:
            self._by_name[posixpath.basename(name)].append(name)

    def named_in(self, text: str, note: str = "") -> tuple[str, ...]:
        """Paths from the repository's root. `note` is the path of the file that the text stands in."""
        folder = posixpath.dirname(note)
        found = [self._exact(name, folder) or self._ending_with(name) for name in _file_names(_prose(text))]
        # In code, `main.py` is as likely an example as the file of that name.
        found += [self._exact(name, folder) for name in _file_names(text) if "/" in name]
        return tuple(dict.fromkeys(path for path in found if path and path != note))[:_MOST_FILES]

    def _exact(self, name: str, folder: str) -> str | None:
        paths = (posixpath.normpath(posixpath.join(base, name)).lstrip("/") for base in (folder, ""))
        return next((path for path in paths if path in self._files), None)

    def _ending_with(self, name: str) -> str | None:
        paths = [
            path for path in self._by_name.get(posixpath.basename(name), ()) if path.endswith(f"/{name}")
        ]
        return paths[0] if len(paths) == 1 else None


def files_named(repo: Repository, text: str, cwd: Path) -> list[str]:
    """The tracked files that a text names, as links written from `cwd`."""
    if repo.root is None or not _file_names(text):
        return []
    paths = _tracked(repo, file_stamp(repo.index_file)).named_in(text)
    return [Path(os.path.relpath(repo.root / path, cwd)).as_posix() for path in paths]


@lru_cache(maxsize=1)
def _tracked(repo: Repository, index_stamp: object) -> FileIndex:
    return FileIndex(repo.git.fields("ls-files", "-z"))


def _file_names(text: str) -> list[str]:
    text = _URL.sub(" ", text)
    # Whole code spans come first: they may hold spaces and letters of any script.
    words = [word.replace("\\", "/").rstrip(".") for word in (*_SPAN.findall(text), *_PATH.findall(text))]
    return [word for word in words if "." in word or "/" in word or _BARE_NAMES.fullmatch(word)]


def _prose(text: str) -> str:
    """The text without its fenced code."""
    if "```" not in text and "~~~" not in text:
        return text  # Most saves need not load the parser.
    from markdown_it import MarkdownIt

    return "\n".join(token.content for token in MarkdownIt().parse(text) if token.type != "fence")
