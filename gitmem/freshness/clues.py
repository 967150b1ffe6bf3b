"""Tells from text alone, with no parser, that code may have left a linked file, and how to know it in another.

A clue is a word that the code's new file must hold, such as its symbol. Only a judge says whether it is there.
"""

import os
import re
from collections import Counter
from collections.abc import Collection
from typing import TYPE_CHECKING

from gitmem.freshness.blobs import read_file
from gitmem.git.repository import Repository
from gitmem.util import limits

if TYPE_CHECKING:
    from gitmem.evidence.anchor import Region
    from gitmem.store.links import Link

_WORD = re.compile(r"\w+")
_MOST_FILES_READ = 200


def clues_in(repo: Repository, paths: Collection[str], commit: str | None = None) -> set[str] | None:
    """Every clue that these files answer to, on disk or in `commit`. None if they are too many to read."""
    if len(paths) > _MOST_FILES_READ or repo.root is None:
        return None
    from gitmem.evidence.reading import decode

    found = set(map(_any_file_like, paths))
    for path in paths:
        on_disk = read_file(repo, repo.root / path) if os.path.isfile(repo.root / path) else None
        for content in (
            on_disk,
            repo.read_object(f"{commit}:{path}", limits.linked_bytes(path)) if commit else None,
        ):
            found.update(_WORD.findall(decode((content or b"")[: limits.linked_bytes(path)])))
    return found


class LinkedFile:
    """A linked file as it was linked, and as it is now. None stands for a text that cannot be read."""

    def __init__(self, path: str, then: bytes | None, now: bytes | None, *, deleted: bool) -> None:
        self._path, self._deleted = path, deleted
        self._then = None if then is None else _stripped_lines(then)
        self._lost = Counter(self._then) - Counter(_stripped_lines(now or b""))

    def clues(self, link: "Link") -> set[str]:
        """Empty if all of the link's code is still in this file."""
        from gitmem.evidence.anchor import parse_anchor

        if self._then is not None and not self._lost and not self._deleted:
            return set()
        anchor = parse_anchor(link.anchor)
        regions = anchor.regions if anchor else ()
        if not self._deleted:
            return {_longest_word(r.symbol[-1]) for r in regions if r.symbol and self._has_lost(r)} - {""}
        # A file that was renamed is followed whole, whatever its symbols are called now.
        texts = [text for r in regions for text in (*r.symbol[-1:], " ".join(self._lines(r)))]
        return set(map(_longest_word, texts)) - {""} or {_any_file_like(self._path)}

    def _has_lost(self, region: "Region") -> bool:
        lines = self._lines(region)
        return 2 * sum(len(line) for line in lines if line in self._lost) >= sum(map(len, lines))

    def _lines(self, region: "Region") -> list[str]:
        first, last = region.lines
        return (self._then or [])[first - 1 : last]


def _stripped_lines(content: bytes) -> list[str]:
    from gitmem.evidence.reading import decode

    return [line.strip() for line in decode(content).split("\n")]


def _longest_word(text: str) -> str:
    return max(_WORD.findall(text), key=len, default="")


def _any_file_like(path: str) -> str:
    return "*" + os.path.splitext(path)[1]
