"""A scope is a symbol, or a whole file, in which evidence is looked for. All links to it share one."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from gitmem.evidence.anchor import COMMENTS, Region, full_name
from gitmem.evidence.digests import TOKEN_WIDTH, run_digest
from gitmem.evidence.outline import Name, Outline, Statement, per_outline
from gitmem.evidence.traits import Traits, traits_of

_MOST_COMPARISONS = 200_000  # Of statements, in the search for one run.


class Scope:
    def __init__(self, outline: Outline, name: Name, comments: bool, member: str) -> None:
        self.name = name
        self.member = member
        self.label = full_name(name, member)
        self.code = outline.family == "code"
        self.comments = comments
        self.statements = visible(outline.body(name, member), comments=comments)

    @cached_property
    def digest(self) -> str:
        own_name = self.name[-1] if self.name and not self.member else ""
        return run_digest(self.statements, without=own_name)

    @cached_property
    def traits(self) -> list[Traits]:
        return traits_of(self.statements, len(self.name), code=self.code)

    @cached_property
    def marks(self) -> str:
        return marks_of(self.traits)

    @cached_property
    def by_digest(self) -> dict[str, list[Traits]]:
        found: dict[str, list[Traits]] = {}
        for traits in self.traits:
            found.setdefault(traits.digest, []).append(traits)
        return found

    @cached_property
    def _by_statement(self) -> dict[Statement, Traits]:
        return dict(zip(self.statements, self.traits, strict=True))

    def traits_for(self, run: Iterable[Statement]) -> list[Traits]:
        return [self._by_statement[statement] for statement in run if statement in self._by_statement]

    def copies_of(self, size: int, digest: str, marks: str) -> list[list[Statement]]:
        """Every run of `size` statements with this digest."""
        if size * (len(self.statements) - size) > _MOST_COMPARISONS:
            return []
        runs = (self.statements[start : start + size] for start in self._starts(size, marks))
        return [run for run in runs if run_digest(run) == digest]

    def _starts(self, size: int, marks: str) -> Iterator[int]:
        """Where such a run can start. It has the same marks, unless it is comments that were wrapped anew."""
        for start in range(len(self.statements) - size + 1):
            if self.comments or self.marks.startswith(marks, start * TOKEN_WIDTH):
                yield start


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
