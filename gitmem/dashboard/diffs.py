"""Lays out evidence as highlighted code, then beside now."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from markupsafe import Markup, escape
from pygments import token
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from gitmem.freshness.excerpts import Evidence, Excerpt
from gitmem.util.text import printable

_WIDTH = 400
_MOST_LEXED = 3000  # lines. A lexer must start at the top, and is slow.
_CLASSES = (
    (token.Comment, "comment"),
    (token.String.Doc, "comment"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Function, "name"),
    (token.Name.Class, "name"),
    (token.Name.Decorator, "name"),
    (token.Name.Tag, "name"),
    (token.Name.Builtin, "number"),
)
Tokens = list[tuple[str, str]]  # class, text


class Line(NamedTuple):
    number: int
    indent: str  # apart, so that a long line wraps under its own start
    code: Markup


class Stretch(NamedTuple):
    kind: str  # same, changed or gap
    then: list[Line]
    now: list[Line]
    before: frozenset[str] = frozenset()  # the words of its changed lines
    after: frozenset[str] = frozenset()


class Layout(NamedTuple):
    blocks: list[Stretch]
    left_out: int  # lines
    most_relevant: int | None  # the change that has most in common with the memory's text


class HunkShape(NamedTuple):
    old: int  # its first line then
    new: int
    signs: str  # one for each of its rows

    @property
    def lines_then(self) -> range:
        return range(self.old, self.old + len(self.signs) - self.signs.count("+"))

    @property
    def lines_now(self) -> range:
        return range(self.new, self.new + len(self.signs) - self.signs.count("-"))


def lay_out(evidence: Evidence, text: str, most_lines: int) -> Layout:
    if not evidence.diff:
        return _one_side(evidence.now or evidence.then, most_lines)
    named = _words(text)
    hunks, left_out = _hunks(evidence.diff, named, most_lines)
    then = iter(_tokens(evidence.then, [number for hunk in hunks for number in hunk.lines_then]).items())
    now = iter(_tokens(evidence.now, [number for hunk in hunks for number in hunk.lines_now]).items())
    blocks: list[Stretch] = []
    for hunk in hunks:
        if blocks:
            blocks.append(Stretch("gap", [], []))
        blocks += _blocks(hunk.signs, then, now)
    weights = [_relevance(block, named) for block in blocks]
    return Layout(blocks, left_out, weights.index(max(weights)))


def _one_side(shown: Excerpt | None, most_lines: int) -> Layout:
    first, last = shown.lines if shown else (1, 0)
    tokens = _tokens(shown, range(first, min(last + 1, first + most_lines)))
    lines = [_line(number, each) for number, each in tokens.items()]
    return Layout([Stretch("same", [], lines)] if lines else [], last - first + 1 - len(lines), None)


def _relevance(block: Stretch, named: frozenset[str]) -> tuple[int, int, bool]:
    """The memory rests on the old code, so the words that it lost count most."""
    had = named & block.before
    return len(had) + len(had - block.after), len(named & block.after), block.kind == "changed"


def _hunks(diff: str, named: frozenset[str], room: int) -> tuple[list[HunkShape], int]:
    """Those that fit, in the file's order, and the number of rows left out. The memory's words decide which."""
    hunks, left_out = [], 0
    written = re.split(r"^@@ ", diff, flags=re.MULTILINE)[1:]
    for hunk in sorted(written, key=lambda hunk: -len(named & _words(hunk))):
        header, *rows = hunk.removesuffix("\n").split("\n")
        old, new = map(int, re.findall(r"[-+](\d+)", header)[:2])
        signs = "".join(row[:1] for row in rows if row.startswith((" ", "-", "+")))
        kept = _fit(signs, room)
        if kept:
            hunks.append(HunkShape(old, new, kept))
        room, left_out = room - len(kept), left_out + len(signs) - len(kept)
    return sorted(hunks), left_out


def _fit(signs: str, room: int) -> str:
    """A hunk that is cut short still shows both sides of its last change."""
    if len(signs) <= room or room <= 0:
        return signs[: max(room, 0)]
    start = len(signs[:room].rstrip("-+"))
    change = signs[start:].partition(" ")[0]
    half = (room - start + 1) // 2
    return signs[:start] + "-" * min(change.count("-"), half) + "+" * min(change.count("+"), half)


def _blocks(
    signs: str, then: Iterator[tuple[int, Tokens]], now: Iterator[tuple[int, Tokens]]
) -> Iterator[Stretch]:
    for is_same, group in groupby(signs, str.isspace):
        run = list(group)
        old = list(islice(then, len(run) - run.count("+")))
        new = list(islice(now, len(run) - run.count("-")))
        if is_same:
            yield Stretch("same", [_line(*line) for line in old], [_line(*line) for line in new])
        else:
            before, after = (_words(" ".join(_text(tokens) for _, tokens in side)) for side in (old, new))
            yield Stretch("changed", _marked(old, new), _marked(new, old), before, after)


def _marked(side: list[tuple[int, Tokens]], other: list[tuple[int, Tokens]]) -> list[Line]:
    counterparts = [_text(tokens) for _, tokens in other]
    return [_line(number, tokens, _difference(_text(tokens), counterparts)) for number, tokens in side]


def _text(tokens: Tokens) -> str:
    return "".join(text for _, text in tokens)


def _difference(line: str, others: list[str]) -> tuple[int, int]:
    """The span of whole words in which a line differs from its closest counterpart, if it has a close one."""
    own, best = re.findall(r"\w+|\W", line.strip()), (0, 0)
    for other in others[:40]:
        theirs = re.findall(r"\w+|\W", other.strip())
        start = _shared(own, theirs)
        end = _shared(own[len(start) :][::-1], theirs[len(start) :][::-1])
        best = max(best, (len("".join(start)), len("".join(end))), key=sum)
    indent = len(line) - len(line.lstrip())
    return (
        (indent + best[0], len(line.rstrip()) - best[1]) if sum(best) * 5 > len(line.strip()) * 2 else (0, 0)
    )


def _shared(one: list[str], other: list[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))]


def _tokens(excerpt: Excerpt | None, numbers: Sequence[int]) -> dict[int, Tokens]:
    if excerpt is None or not numbers:
        return {}
    every, first = excerpt.text.split("\n"), excerpt.lines[0]
    # Indentation that all lines share only takes up room.
    indent = min((len(row) - len(row.lstrip()) for row in every if row.strip()), default=0)
    rows = [
        printable(row[indent:_WIDTH]) + "…" * (len(row) > _WIDTH) for row in every[: numbers[-1] - first + 1]
    ]
    lexed = _lex(excerpt.path.rpartition("/")[2], "\n".join(rows[:_MOST_LEXED]))[:_MOST_LEXED]
    lines = dict(enumerate([*lexed, *([("", row)] for row in rows[_MOST_LEXED:])], first))
    return {number: lines.get(number, []) for number in numbers}


@lru_cache(maxsize=64)
def _lex(name: str, source: str) -> list[Tokens]:
    lines: list[Tokens] = [[]]
    for kind, text in (_lexer(name) or TextLexer)(stripnl=False).get_tokens(source):
        style = _style(kind)
        first, *rest = text.split("\n")
        lines[-1].append((style, first))
        lines += [[(style, part)] for part in rest]
    return lines


@cache
def _style(kind: tuple[str, ...]) -> str:
    return next((style for parent, style in _CLASSES if kind[: len(parent)] == parent), "")


_lexer = lru_cache(maxsize=256)(find_lexer_class_for_filename)


def _line(number: int, tokens: Tokens, marked: tuple[int, int] = (0, 0)) -> Line:
    parts: list[str] = []
    indent, at = "", 0
    for style, text in tokens:
        if not parts:
            indent += text[: len(text) - len(text.lstrip())]
            text = text.lstrip()
            at = len(indent)
        start, end = (max(0, edge - at) for edge in marked)
        for piece, extra in ((text[:start], ""), (text[start:end], " differs"), (text[end:], "")):
            if piece:
                classes = (style + extra).strip()
                parts.append(f'<span class="{classes}">{escape(piece)}</span>' if classes else escape(piece))
        at += len(text)
    return Line(number, indent, Markup("".join(parts)))


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]{3,}|\d+", text.lower()))
