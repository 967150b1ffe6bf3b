"""A scope is a symbol, or a whole file, in which evidence is looked for. All links to it share one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from gitmem.evidence.anchor import COMMENTS, RUN, Region, full_name
from gitmem.evidence.digests import KEY_WIDTH, TOKEN_WIDTH, keys_in, run_digest, short
from gitmem.evidence.named_terms import token_keys
from gitmem.evidence.outline import Name, Outline, Statement, per_outline
from gitmem.evidence.traits import Traits, traits_of

_MOST_COMPARISONS = 200_000  # Of statements, in the search for one run.
_QUALIFIER = re.compile(r"\w+ ?\. ?")  # `typing.List` is `list`.


class Scope:
    def __init__(self, outline: Outline, name: Name, comments: bool, member: str) -> None:
        self.name = name
        self.member = member
        self.label = full_name(name, member)
        self.code = outline.family == "code"
        self.comments = comments
        self.statements = visible(outline.body(name, member), comments=comments)
        self._run_digests: dict[object, str] = {}

    @cached_property
    def digest(self) -> str:
        return run_digest(self.statements, without=self._own_name)

    @property
    def _own_name(self) -> str:
        return self.name[-1] if self.name and not self.member else ""

    def untyped_digest(self, run: Sequence[Statement], region: Region) -> str:
        """As the region's digest, but an annotation counts only if it has a word of the text."""
        said = keys_in(region.seen + region.unseen + region.denied)

        def named_types(statement: Statement) -> list[str]:
            if said.isdisjoint(short(key, KEY_WIDTH) for name in statement.types for key in token_keys(name)):
                return []
            return _QUALIFIER.sub("", " ".join(statement.types)).lower().split()

        return run_digest(run, without="" if RUN in region.flags else self._own_name, types=named_types)

    def runs_like(self, size: int, marks: str) -> Iterator[list[Statement]]:
        return (self.statements[start : start + size] for start in self._starts(size, marks))

    @cached_property
    def traits(self) -> list[Traits]:
        return traits_of(self.statements, len(self.name), code=self.code)

    @cached_property
    def marks(self) -> str:
        return marks_of(self.traits)

    def with_mark(self, mark: str) -> list[Traits]:
        return [self.traits[position] for position in self._positions.get(mark, ())]

    @cached_property
    def _by_statement(self) -> dict[Statement, Traits]:
        return dict(zip(self.statements, self.traits, strict=True))

    def traits_for(self, run: Iterable[Statement]) -> list[Traits]:
        return [self._by_statement[statement] for statement in run if statement in self._by_statement]

    def copies_of(self, size: int, digest: str, marks: str, line: int) -> Iterator[list[Statement]]:
        """The runs of `size` statements with this digest, from the likeliest: a whole block near `line`."""

        def remoteness(start: int) -> tuple[bool, int]:
            return not self._is_block(start, size), abs(self.statements[start].first - line)

        starts = sorted(self._starts(size, marks), key=remoteness)
        for start in starts[: 1 + _MOST_COMPARISONS // max(1, size)]:
            run = self.statements[start : start + size]
            if self.digest_of(run) == digest:
                yield run

    def digest_of(self, run: Sequence[Statement]) -> str:
        key = *run[:1], *run[-1:], len(run)
        if key not in self._run_digests:
            self._run_digests[key] = run_digest(run)
        return self._run_digests[key]

    def _starts(self, size: int, marks: str) -> list[int]:
        """Where such a run can start. It has the same marks, unless it is comments that were wrapped anew."""
        starts = range(len(self.statements) - size + 1) if size else range(0)
        if self.comments or not marks:
            return list(starts)
        return [
            start
            for start in self._positions.get(marks[:TOKEN_WIDTH], ())
            if start in starts and self.marks.startswith(marks, start * TOKEN_WIDTH)
        ]

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for position, traits in enumerate(self.traits):
            found.setdefault(traits.mark, []).append(position)
        return found

    def _is_block(self, start: int, size: int) -> bool:
        end = self.statements[start].end
        following = self.statements[start + size : start + size + 1]
        return self.statements[start + size - 1].index < end and all(s.index >= end for s in following)


_shared_scope = per_outline(Scope)


def scope_of(outline: Outline, name: Name, comments: bool = False, member: str = "") -> Scope:
    return _shared_scope(outline, name, comments, member)


def scope_for(region: Region, outline: Outline, name: Name) -> Scope:
    return scope_of(outline, name, COMMENTS in region.flags)


def file_digest(outline: Outline) -> str:
    return scope_of(outline, ()).digest


def marks_of(run: Iterable[Traits]) -> str:
    return "".join(traits.mark for traits in run)


def visible(statements: Iterable[Statement], *, comments: bool) -> list[Statement]:
    return [s for s in statements if not s.comment or (comments and s.tokens)]


def line_span(run: Sequence[Statement]) -> tuple[int, int]:
    if not run:
        return 1, 1
    end = run[-1].end
    return min(s.first for s in run), max(s.last if s.end <= end else s.first for s in run)
