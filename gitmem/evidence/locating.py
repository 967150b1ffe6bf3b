"""Find a region again in a file that has changed, by its name and content and never by line numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from gitmem.evidence.anchor import COMMENTS, Region
from gitmem.evidence.fingerprints import Facets, facets_of, mark_of, pack, run_digest, unpack
from gitmem.evidence.outline import Outline, Statement

_ALIKE = 0.6  # The share of its statements by which a renamed symbol is known again.


def visible(statements: Iterable[Statement], *, comments: bool) -> list[Statement]:
    return [s for s in statements if (s.tokens if s.comment else True) and (comments or not s.comment)]


@lru_cache(maxsize=64)
def file_digest(outline: Outline) -> str:
    return run_digest(visible(outline.statements, comments=False))


def line_span(run: Sequence[Statement]) -> tuple[int, int]:
    if not run:
        return 1, 1
    end = run[-1].end
    return min(s.first for s in run), max(s.last if s.end <= end else s.first for s in run)


def copies_of(scope: Sequence[Statement], size: int, digest: str) -> list[Sequence[Statement]]:
    """Every run of `size` statements with this digest."""
    if size * (len(scope) - size) > 200_000:
        return []
    runs = (scope[start : start + size] for start in range(len(scope) - size + 1))
    return [run for run in runs if run_digest(run) == digest]


def scope_of(region: Region, outline: Outline, name: tuple[str, ...]) -> list[Facets]:
    return facets_of(outline, visible(outline.body(name), comments=COMMENTS in region.flags), len(name))


def homes(region: Region, outline: Outline) -> list[tuple[str, ...]]:
    """The symbols that the region may now be in: its own, else those that it may have become."""
    name = region.symbol
    if not name or name in outline.symbols:
        return [name]
    if outline.family == "data" and not region.marks[2:]:
        return []  # A key's place is its meaning.
    twins, marks, found = unpack(region.twins, 2), Counter(unpack(region.marks, 2)), []
    holding = _holding(outline, marks)
    for other, (head, *_) in outline.symbols.items():
        if pack([".".join(other)], 2) in twins:
            continue
        if other[-1] == name[-1]:
            found.append(other)
        elif region.size == 1:
            same = other[:-1] == name[:-1] and run_digest([head], without=other[-1]) == region.digest
            found += [other] if same else []
        elif holding[other] >= min(3, len(marks) - 2) and not head.local:
            scope = scope_of(region, outline, other)
            shared = (marks & Counter(facets.digest[:2] for facets in scope)).total()
            if shared >= max(3, _ALIKE * region.size, _ALIKE * len(scope) / 2) or (
                len(scope) == region.size
                and run_digest([facets.statement for facets in scope], without=other[-1]) == region.digest
            ):
                found.append(other)
    return sorted(found, key=lambda other: other[-1] != name[-1])


def twins_of(outline: Outline, name: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The other symbols that `homes` could take for this one, if it were removed."""
    if not name:
        return []
    body = visible(outline.body(name), comments=False)
    shared = _holding(outline, set(map(mark_of, body)))
    # Their headers differ, if only by the name.
    return [
        other
        for other in outline.symbols
        if other != name and (other[-1] == name[-1] or _is_alike(outline, other, body, shared[other] + 1))
    ]


def _is_alike(outline: Outline, other: tuple[str, ...], body: list[Statement], shared: int) -> bool:
    if len(body) > 1:
        return shared >= _ALIKE * len(body)
    head = outline.symbols[other][0]
    return len(head.tokens) == len(body[0].tokens) and (
        run_digest([head], without=other[-1]) == run_digest(body, without=body[0].path[-1])
    )


def _holding(outline: Outline, marks: Iterable[str]) -> Counter[tuple[str, ...]]:
    """For each symbol, how many of its statements have one of these marks."""
    paths = (path for mark in marks for path in _paths_by_mark(outline).get(mark, ()))
    return Counter(path[:depth] for path in paths for depth in range(1, len(path) + 1))


@lru_cache(maxsize=64)
def _paths_by_mark(outline: Outline) -> dict[str, list[tuple[str, ...]]]:
    paths: dict[str, list[tuple[str, ...]]] = {}
    for statement in outline.statements:
        paths.setdefault(mark_of(statement), []).append(statement.path)
    return paths


def window(region: Region, scope: Sequence[Facets], near: int) -> Sequence[Facets]:
    """What became of a run of statements. `near` is the position of its best evidence in the scope."""
    start = max(0, near - 2 * region.size)
    nearby = scope[start : near + 2 * region.size + 1]
    matcher = SequenceMatcher(None, unpack(region.marks, 2), [f.digest[:2] for f in nearby], autojunk=False)
    blocks = matcher.get_matching_blocks()[:-1]
    if not blocks:
        return scope[near : near + region.size]
    first, last = blocks[0], blocks[-1]
    return nearby[max(0, first.b - first.a) : last.b + region.size - last.a]
