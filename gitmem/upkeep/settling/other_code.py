"""Finds the code outside a memory's links that may decide it: what the linked code now calls, or moved to."""

import os
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.evidence.named_terms import Terms, token_keys
from gitmem.evidence.outline import Statement
from gitmem.evidence.reading import decode, read_outline
from gitmem.upkeep.settling.listings import DiffRow, coverage, diff_rows

_NAME = re.compile(r"[A-Za-z_]\w{2,}", re.ASCII)
# A bare word in lower case is a keyword or a local variable, unless it is called.
_DEFINED_NAME = re.compile(r"\b(?:[a-z]\w{2,}(?=\()|(?=[a-z0-9]*[A-Z_])[A-Za-z_]\w{2,})", re.ASCII)
_STRING = re.compile(r"""(["'])(.*?)\1""")
_SEARCHABLE = re.compile(r"[ -\[\]-~]{3,60}")  # plain ASCII, without escapes
_DEFAULT_EXPORT = re.compile(r"export default\b|module\.exports\s*=")
_SPECIAL = re.compile(r"[\[.*+?^$(){|]")  # in git's extended patterns
_SIDE_FILE = re.compile(
    r"(?i)(?:^|[/_.-])(?:tests?|specs?|examples?|docs?|fixtures|vendor|dist|benchmarks?|lock|min)(?:[/_.-]|$)"
    r"|\.(?:md|rst|txt|svg|map|sum|d\.[cm]?ts)$"
)
_MOST_NAMES = 40
_MOST_FILES = 8
_MOST_PIECES = 4
_SHORT_PIECE = 15  # lines
_DISTINCT_LINE = 15  # characters

# What speaks for a piece of code.
_NEWLY_CALLED = 3.0
_STILL_CALLED = 2.0  # and changed
_IN_LINKED_FILE = 2.5  # and changed
_NAMED = 3.0  # by the text or the link
_MOVED_LINE = 1.5  # for each of up to three
_MOVED_WORD = 2.4  # a name or a string that the linked code lost is in a new line
_MOVED_SUBJECT = 6.0  # and the text names it
_TEXT_MATCH = 0.3  # for each unit of `coverage`
_LEAST_WORTH = 3.0


class Unlinked(NamedTuple):
    """A function, a constant or a short block, as it is now."""

    path: str
    symbol: tuple[str, ...]
    rows: list[DiffRow]
    added: set[str]  # the text of its new lines
    words: set[str]  # its names and strings

    @property
    def name(self) -> str:
        return self.symbol[-1] if self.symbol else ""


class Clues(NamedTuple):
    terms: Terms
    newly_called: set[str]
    used: dict[str, float]  # names whose code counts if it has changed, with its worth
    lost: dict[str, float]  # names and strings that left the linked code, with the worth of a new home
    lost_lines: set[str]


class Search:
    """Looks through the checkout's tracked files, and compares them with the commit `then`."""

    def __init__(self, ws: Workspace, linked: Sequence[str], then: str | None) -> None:
        self._ws, self._linked, self._then = ws, linked, then
        self._suffixes = {PurePosixPath(path).suffix for path in linked}

    def best_pieces(self, clues: Clues, shown: set[tuple[str, int]]) -> list[tuple[Unlinked, float]]:
        """Each with its worth. `shown` has the path and number of each line that the packet has already."""
        pieces = [
            piece
            for path in self._files(clues)
            for piece in self._pieces(path)
            if not any((path, row.line) in shown for row in piece.rows if row.sign != "-")
        ]
        namesakes = Counter(piece.name for piece in pieces)
        holders = Counter(word for piece in pieces for word in piece.words)
        chosen: list[tuple[Unlinked, float]] = []
        while pieces and len(chosen) < _MOST_PIECES:
            worths = [self._worth(piece, clues, namesakes[piece.name], holders) for piece in pieces]
            if max(worths) < _LEAST_WORTH:
                break
            best = pieces.pop(worths.index(max(worths)))
            chosen.append((best, max(worths)))
            clues = _following(clues, best)
        return chosen

    def _worth(self, piece: Unlinked, clues: Clues, namesakes: int, holders: Counter[str]) -> float:
        """A name says the less, the more pieces have it. Of those that moved, only the rarest counts."""
        by_name = _NEWLY_CALLED if piece.name in clues.newly_called else 0
        if piece.added:
            by_name += clues.used.get(piece.name, 0)
        moved = _words(piece.added).intersection(clues.lost)
        worth = by_name / namesakes**0.5 + max((clues.lost[w] / holders[w] ** 0.5 for w in moved), default=0)
        worth += _MOVED_LINE * min(3, len(piece.added & clues.lost_lines))
        if piece.added and piece.path in self._linked:
            worth += _IN_LINKED_FILE
        lines = [row.text for row in piece.rows if not row.is_comment] if worth else piece.added
        return worth + _TEXT_MATCH * coverage(clues.terms, lines) if lines else 0

    def _files(self, clues: Clues) -> list[str]:
        """The linked ones, those named after something newly called, and those with the most of the rarest names."""
        worths = clues.used | clues.lost | dict.fromkeys(clues.newly_called, _NEWLY_CALLED)
        hits = self._grep(sorted(worths, key=lambda name: (-worths[name], -len(name), name))[:_MOST_NAMES])
        spread = Counter(name for _, name in hits)
        weights: dict[str, float] = {}
        for path, name in sorted(hits):
            weights[path] = weights.get(path, 0) + worths[name] / spread[name]
        best = sorted(weights, key=lambda path: -weights[path])[:_MOST_FILES]
        return list(dict.fromkeys([*self._linked, *self._modules(clues.newly_called), *best]))

    def _modules(self, names: set[str]) -> list[str]:
        """A file's default export need not have the name by which it is called."""
        if not names or self._ws.repo.root is None:
            return []
        paths = os.fsdecode(self._ws.repo.git.call("ls-files", "-z").stdout).split("\0")
        found = [path for path in paths if _module_name(path) in names and self._may_decide(path)]
        return found[:_MOST_FILES]

    def _grep(self, names: Sequence[str]) -> set[tuple[str, str]]:
        """Each file with each of these words that it has."""
        if not names or self._ws.repo.root is None:
            return set()
        options = ("--untracked", "--only-matching", "--no-line-number", "--no-column", "-zIwE")
        pattern = "|".join(_SPECIAL.sub(r"\\\g<0>", name) for name in names)
        done = self._ws.repo.git.call("grep", *options, "-e", pattern)
        hits = (row.partition("\0") for row in set(os.fsdecode(done.stdout).split("\n")))
        return {(path, name) for path, _, name in hits if name and self._may_decide(path)}

    def _may_decide(self, path: str) -> bool:
        """Tests and documents repeat what the code says, so they count only for a memory about such a file."""
        if not _SIDE_FILE.search(path) or path in self._linked:
            return True
        return PurePosixPath(path).suffix in self._suffixes and any(map(_SIDE_FILE.search, self._linked))

    def _pieces(self, path: str) -> list[Unlinked]:
        checkout = self._ws.judge.checkout
        blob = checkout.blobs([path])[path]
        content = checkout.read(path, blob) if blob and self._is_shareable(path) else None
        if not content:
            return []
        before = self._ws.repo.read_object(f"{self._then}:{path}") if self._then else content
        return _split(path, before or b"", content)

    def _is_shareable(self, path: str) -> bool:
        """An untracked file may be anyone's notes or keys, unless it is code like the linked."""
        if PurePosixPath(path).suffix in self._suffixes - {""}:
            return True
        return self._ws.repo.read_object(f"HEAD:{path}") is not None


def clues_from(terms: Terms, symbols: Iterable[str], rows: Sequence[DiffRow]) -> Clues:
    """From a text, the symbols that it is linked to, and the rows of those."""
    then, now = _code(rows, without="+"), _code(rows, without="-")
    named = {key[1:] for key in terms.exact if _NAME.fullmatch(key[1:])}
    named |= {symbol.rpartition(".")[2] for symbol in symbols}
    lost_names = _names(_matching(terms, then)) - _names(now)
    lost_subjects = {word for word in _words(then) - _words(now) if token_keys(word) & terms.exact}
    return Clues(
        terms,
        newly_called=_names(now) - _names(then),
        used=dict.fromkeys(_names(now) & _names(then), _STILL_CALLED) | dict.fromkeys(named, _NAMED),
        lost=dict.fromkeys(lost_names, _MOVED_WORD) | dict.fromkeys(lost_subjects, _MOVED_SUBJECT),
        lost_lines={line for line in set(then) - set(now) if len(line) >= _DISTINCT_LINE},
    )


def _following(clues: Clues, piece: Unlinked) -> Clues:
    """A new helper often only hands on to another."""
    now = _code(piece.rows, without="-")
    called = _names(_matching(clues.terms, now)) - set(piece.symbol)
    used = dict.fromkeys(_names(now) - called, _STILL_CALLED) | clues.used
    return clues._replace(newly_called=clues.newly_called | called, used=used)


@lru_cache(maxsize=64)
def _split(path: str, then: bytes, now: bytes) -> list[Unlinked]:
    outline = read_outline(path, now)
    if outline is None:
        return []
    rows = diff_rows(decode(then), decode(now))
    lines = [row.line for row in rows]
    pieces = []
    for head in _heads(outline.statements):
        own = rows[bisect_left(lines, head.first) : bisect_right(lines, head.last)]
        code = _code(own, without="-")
        added = {row.text for row in own if row.sign == "+" and not row.is_comment}
        symbol = (_module_name(path),) if code and _DEFAULT_EXPORT.match(code[0]) else head.path
        pieces.append(Unlinked(path, symbol, own, added, _words(code)))
    return pieces


def _heads(statements: Sequence[Statement]) -> Iterator[Statement]:
    """The outermost statements that are functions or short: a class is taken member by member."""
    end = 0
    for statement in statements:
        is_whole = (
            statement.function or statement.size == 1 or statement.last - statement.first < _SHORT_PIECE
        )
        if statement.index >= end and is_whole and not statement.comment:
            end = statement.end
            yield statement


def _code(rows: Iterable[DiffRow], *, without: str) -> list[str]:
    """One side of a diff, less its comments."""
    return [row.text for row in rows if row.sign != without and not row.is_comment]


def _matching(terms: Terms, lines: Iterable[str]) -> list[str]:
    return [line for line in lines if coverage(terms, [line])]


def _names(lines: Iterable[str]) -> set[str]:
    return set(_DEFINED_NAME.findall("\n".join(lines)))


def _words(lines: Iterable[str]) -> set[str]:
    """The names and the strings."""
    code = "\n".join(lines)
    strings = {string for _, string in _STRING.findall(code) if _SEARCHABLE.fullmatch(string)}
    return strings.union(_NAME.findall(code))


def _module_name(path: str) -> str:
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "index" else file.stem
