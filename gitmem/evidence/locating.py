"""Find a region again in a file that has changed, by its name and content and never by line numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from gitmem.evidence.anchor import COMMENTS, Region
from gitmem.evidence.digests import (
    KEY_WIDTH,
    TOKEN_WIDTH,
    keys_in,
    run_digest,
    short,
    statement_digest,
    tokens_in,
    unpack,
)
from gitmem.evidence.named_terms import CONSTANTS
from gitmem.evidence.outline import Name, Outline, per_outline
from gitmem.evidence.scopes import Scope, scope_for, scope_of
from gitmem.evidence.traits import Traits

# A renamed symbol is recognised by this share of its statements, and by no fewer than this many.
_ALIKE = 0.6
_FEWEST_SHARED = 3
# `true` and `null` are everywhere, so they do not show where a run went.
_COMMONPLACE = {
    *(short(f"={word}", KEY_WIDTH) for word in CONSTANTS),
    *(short(spelling, TOKEN_WIDTH) for word in CONSTANTS for spelling in (word, word.title())),
}


def candidate_symbols(region: Region, outline: Outline) -> list[Name]:
    """The symbols that the region may now be in: its own, else those that it may have become."""
    name = region.symbol
    if not name or name in outline.symbols:
        return [name]
    marks = Counter(unpack(region.marks, TOKEN_WIDTH))
    if outline.family == "data" and marks.total() <= 1:
        return []  # A key's place is its meaning.
    look_alikes = tokens_in(region.look_alikes)
    others = [other for other in outline.symbols if short(".".join(other), TOKEN_WIDTH) not in look_alikes]
    renamed = [other for other in others if other[-1] != name[-1]]
    return _namesakes(name, others) + _with_same_code(region, outline, marks, renamed)


def _namesakes(name: Name, others: Iterable[Name]) -> list[Name]:
    return [other for other in others if other != name and other[-1] == name[-1]]


def _with_same_code(region: Region, outline: Outline, marks: Counter[str], others: list[Name]) -> list[Name]:
    if region.size == 1:
        siblings = (other for other in others if other[:-1] == region.symbol[:-1])
        return [other for other in siblings if _head_digest(outline, other) == region.digest]
    shared = _count_marks(outline, marks)
    # The header and a recursive call have the name in them, so two marks may differ.
    likely = (other for other in others if shared[other] >= min(_FEWEST_SHARED, len(marks) - 2))
    return [other for other in likely if _has_statements(region, outline, marks, other)]


def _has_statements(region: Region, outline: Outline, marks: Counter[str], name: Name) -> bool:
    if outline.symbols[name][0].local:
        return False
    scope = scope_for(region, outline, name)
    shared = (marks & Counter(unpack(scope.marks, TOKEN_WIDTH))).total()
    if shared >= max(_FEWEST_SHARED, _ALIKE * region.size, _ALIKE * len(scope.statements) / 2):
        return True
    return len(scope.statements) == region.size and scope.digest == region.digest


@per_outline
def look_alikes_of(outline: Outline, name: Name) -> set[Name]:
    """The other symbols that `candidate_symbols` could take for this one, if it were removed."""
    if not name:
        return set()
    scope = scope_of(outline, name)
    if len(scope.statements) == 1:
        size = len(scope.statements[0].tokens)
        same_size = (other for other, heads in outline.symbols.items() if len(heads[0].tokens) == size)
        alike = {other for other in same_size if _head_digest(outline, other) == scope.digest}
    else:
        shared = _count_marks(outline, tokens_in(scope.marks))
        # One is added for the headers, which differ if only by the name.
        alike = {other for other in outline.symbols if shared[other] + 1 >= _ALIKE * len(scope.statements)}
    return alike.union(_namesakes(name, outline.symbols)) - {name}


@per_outline
def _head_digest(outline: Outline, name: Name) -> str:
    return run_digest(outline.symbols[name][:1], without=name[-1])


def _count_marks(outline: Outline, marks: Iterable[str]) -> Counter[Name]:
    """For each symbol, how many of its statements have one of these marks."""
    by_mark = _paths_by_mark(outline)
    paths = (path for mark in marks for path in by_mark.get(mark, ()))
    return Counter(path[:depth] for path in paths for depth in range(1, len(path) + 1))


@per_outline
def _paths_by_mark(outline: Outline) -> dict[str, list[Name]]:
    paths: dict[str, list[Name]] = {}
    for statement in outline.statements:
        paths.setdefault(statement_digest(statement)[:TOKEN_WIDTH], []).append(statement.path)
    return paths


def position_by_words(region: Region, scope: Sequence[Traits]) -> int | None:
    """Where a run is whose evidence has all changed: at the rarest of its words, if any are left."""
    wanted = (keys_in(region.seen) | tokens_in(region.vocabulary)) - _COMMONPLACE
    shared = [wanted & (traits.key_digests | traits.vocabulary) for traits in scope]
    spread = Counter(word for words in shared for word in words)
    scores = [sum(1 / spread[word] for word in sorted(words)) for words in shared]
    return scores.index(max(scores)) if max(scores) >= 1 else None


def run_around(region: Region, scope: Sequence[Traits], position: int) -> Sequence[Traits]:
    """What became of a run of statements, given the position of its best evidence in the scope."""
    reach = 2 * region.size
    nearby = scope[max(0, position - reach) : position + reach + 1]
    then, now = unpack(region.marks, TOKEN_WIDTH), [traits.mark for traits in nearby]
    blocks = SequenceMatcher(None, then, now, autojunk=False).get_matching_blocks()[:-1]
    if not blocks:
        return scope[position : position + region.size]
    first, last = blocks[0], blocks[-1]
    return nearby[max(0, first.b - first.a) : last.b + region.size - last.a]


def member_scope(region: Region, outline: Outline, owner: Name) -> Scope:
    """The region's member, or else the definition beside it that has its body under another name."""
    comments = COMMENTS in region.flags
    scope = scope_of(outline, owner, comments, region.member)
    body = region.marks[TOKEN_WIDTH:]
    if scope.statements or not body:
        return scope
    siblings = [
        scope_of(outline, path, comments, member) for path, member in outline.members if path == owner
    ]
    siblings += [scope_of(outline, path, comments) for path in outline.symbols if path[:-1] == owner]
    return next((sibling for sibling in siblings if sibling.marks[TOKEN_WIDTH:] == body), scope)
