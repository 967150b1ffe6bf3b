"""Judges a file by the top-level statements that changed, where no evidence lies among them.

That is what most edits come to, and it spares outlining the rest of the file.
"""

from collections.abc import Iterable
from itertools import takewhile
from operator import eq

from gitmem.evidence import anchor as flag
from gitmem.evidence.anchor import Anchor, Finding, Region
from gitmem.evidence.judging import has_denied_word, is_guess
from gitmem.evidence.outline import Lines
from gitmem.evidence.reading import decode, read_outline
from gitmem.evidence.scopes import file_digest


class ChangedPart:
    """The lines between the first and the last change, widened to whole top-level statements."""

    def __init__(self, path: str, then: bytes, now: bytes, statements: list[Lines]) -> None:
        old, new = decode(then).split("\n"), decode(now).split("\n")
        above = _count_same(old, new)
        end = len(new) - _count_same(reversed(old[above:]), reversed(new[above:]))
        for first, last in statements:
            if first <= end and last > above:
                above, end = min(above, first - 1), max(end, last)
        self._path, self._shift = path, len(new) - len(old)
        self._above, self._old_end = above, end - self._shift
        self._texts = ["\n".join(rows).encode() for rows in (old[above : self._old_end], new[above:end])]
        self.size = sum(map(len, self._texts))

    def misses(self, region: Region) -> bool:
        is_whole_file = not region.symbol and flag.RUN not in region.flags
        first, last = region.lines
        is_outside = last <= self._above or first > self._old_end
        return is_outside and not is_whole_file and flag.COMMENTS not in region.flags

    def findings(self, anchor: Anchor) -> list[Finding] | None:
        """For an anchor whose regions it `misses`. None if it may bear on them all the same."""
        then, now = (read_outline(self._path, text) for text in self._texts)
        if then is None or now is None or has_denied_word(anchor, now):
            return None
        for region in anchor.regions:
            is_defined_there = region.symbol in then.symbols or region.symbol in now.symbols
            if is_defined_there or region.member or (region.copies > 1 and then.statements):
                return None
        main, *others = map(self._unchanged, anchor.regions)
        if is_guess(anchor.regions[0]) and file_digest(then) != file_digest(now):
            main = main._replace(state="touched", change="file")
        return [main, *others]

    def _unchanged(self, region: Region) -> Finding:
        first, last = region.lines
        shift = 0 if last <= self._above else self._shift
        return Finding("fresh", "none", region.label, region.label, (first + shift, last + shift))


def _count_same(old: Iterable[str], new: Iterable[str]) -> int:
    return sum(takewhile(bool, map(eq, old, new)))
