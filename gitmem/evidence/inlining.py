"""Undo the two commonest refactorings, naming a value and extracting a helper, to see if that is all."""

from collections.abc import Sequence
from copy import copy

from gitmem.evidence.anchor import NAMED, RUN, Region
from gitmem.evidence.fingerprints import Facets, facets_of, name_digest, unpack
from gitmem.evidence.locating import scope_of
from gitmem.evidence.outline import Outline, Statement

_LONGEST_VALUE = 7  # tokens


def inline(region: Region, outline: Outline, name: tuple[str, ...], scope: Sequence[Facets]) -> list[Facets]:
    """The scope with the file's constants and functions that it has begun to use. Empty if there are none."""
    if outline.family != "code" or not region.vocabulary:
        return []
    known = unpack(region.vocabulary, 2)
    used = {token for facets in scope for token in facets.statement.tokens}
    new = [
        head
        for path, (head, *others) in outline.symbols.items()
        if path[-1] in used and name_digest(path[-1]) not in known
        if not (others or head.local or head.entry or path[: len(name)] == name != ())
    ]
    values = {head.path[-1]: value for head in new if (value := _value(head))}
    # A text that names the function is about what that one does itself.
    helpers = [head for head in new if head.function and not {NAMED, RUN}.intersection(region.flags)]
    if not (values or helpers):
        return []
    statements = [_substituted(facets.statement, values) for facets in scope]
    helping = [facets for head in helpers for facets in scope_of(region, outline, head.path)]
    return facets_of(outline, statements, len(name)) + helping


def _value(head: Statement) -> list[str]:
    if head.function or head.end > head.index + 1 or "=" not in head.tokens:
        return []
    value = head.tokens[head.tokens.index("=") + 1 :]
    return value if len(value) <= _LONGEST_VALUE else []


def _substituted(statement: Statement, values: dict[str, list[str]]) -> Statement:
    twin = copy(statement)
    twin.tokens = [part for token in statement.tokens for part in values.get(token, [token])]
    twin.keys = None
    return twin
