"""The files of a repository that a text names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from gitmem.features.notes.find import is_instructions

# A text that names more is an inventory, and would go stale whenever any of them changed.
MOST_LINKS = 5

_URL = re.compile(r"\b[a-z]{2,10}://\S+")
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?^[ \t]*\1", re.MULTILINE | re.DOTALL)
_SPAN = re.compile(r"`([^`\n]+)`")
_PATH = re.compile(r"(?<![\w*>}/\\.-])[\w./\\-]+(?![\w*<{/-])", re.ASCII)
_BARE_NAMES = re.compile(r"[A-Z]\w+file|justfile")


class FileIndex:
    def __init__(self, files: Iterable[str]) -> None:
        # Instruction files change with every `sync`, and are no evidence for a fact.
        self._files = {name for name in files if not is_instructions(name)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for name in self._files:
            self._by_name[posixpath.basename(name)].append(name)

    def named_in(self, text: str, note: str = "") -> tuple[str, ...]:
        """Paths from the repository's root. `note` is the path of the file that the text stands in."""
        text = _URL.sub(" ", text)
        prose = _FENCED.sub(" ", text)
        folder = posixpath.dirname(note)
        # Whole code spans come first: they may hold spaces and letters of any script.
        words = [*_SPAN.findall(prose), *_PATH.findall(prose)]
        found = [self._resolve(word, folder, by_ending=True) for word in words]
        # In code, `main.py` is as likely an example as the file of that name.
        found += [self._resolve(word, folder, by_ending=False) for word in _PATH.findall(text) if "/" in word]
        return tuple(dict.fromkeys(name for name in found if name and name != note))[:MOST_LINKS]

    def _resolve(self, word: str, folder: str, *, by_ending: bool) -> str | None:
        word = word.replace("\\", "/").rstrip(".")
        if not ("." in word or "/" in word or _BARE_NAMES.fullmatch(word)):
            return None
        for base in (folder, ""):
            if (name := posixpath.normpath(posixpath.join(base, word)).lstrip("/")) in self._files:
                return name
        endings = [n for n in self._by_name.get(posixpath.basename(word), ()) if n.endswith(f"/{word}")]
        return endings[0] if by_ending and len(endings) == 1 else None
