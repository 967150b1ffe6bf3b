"""Undo the two commonest refactorings, naming a value and extracting a helper, to see if that is all."""

from copy import copy

from gitmem.evidence.anchor import NAMED, RUN, Region
from gitmem.evidence.digests import TOKEN_WIDTH, short, tokens_in
from gitmem.evidence.outline import Outline, Statement
from gitmem.evidence.scopes import Scope, scope_for
from gitmem.evidence.traits import Traits, plain_name, traits_of

_LONGEST_VALUE = 7  # tokens


def inline(region: Region, outline: Outline, scope: Scope) -> list[Traits]:
    """The scope with the file's constants and functions that it has begun to use. Empty if there are none."""
    if not scope.code or not region.vocabulary:
        return []
    heads = _newly_used(region, outline, scope)
    values = {head.path[-1]: _value(head) for head in heads if _value(head)}
    helpers = _helper_statements(region, outline, heads)
    if not (values or helpers):
        return []
    statements = [_substituted(statement, values) for statement in scope.statements]
    return traits_of(statements, len(scope.name), code=True) + helpers


def _newly_used(region: Region, outline: Outline, scope: Scope) -> list[Statement]:
    """The definitions outside the scope whose names it uses now, and did not use before."""
    known = tokens_in(region.vocabulary)
    used = {token for statement in scope.statements for token in statement.tokens}
    found = []
    for path, (head, *overloads) in outline.symbols.items():
        if path[-1] not in used or short(plain_name(path[-1]), TOKEN_WIDTH) in known:
            continue
        inside = scope.name and path[: len(scope.name)] == scope.name
        if not any((inside, overloads, head.local, head.entry)):
            found.append(head)
    return found


def _helper_statements(region: Region, outline: Outline, heads: list[Statement]) -> list[Traits]:
    if NAMED in region.flags or RUN in region.flags:
        return []  # A text that names the function, or cites its lines, is about what it does itself.
    return [
        traits for head in heads if head.function for traits in scope_for(region, outline, head.path).traits
    ]


def _value(head: Statement) -> list[str]:
    if head.function or head.size > 1 or "=" not in head.tokens:
        return []
    value = head.tokens[head.tokens.index("=") + 1 :]
    return value if len(value) <= _LONGEST_VALUE else []


def _substituted(statement: Statement, values: dict[str, list[str]]) -> Statement:
    changed = copy(statement)
    changed.tokens = [part for token in statement.tokens for part in values.get(token, [token])]
    changed.keys = None
    changed.digest = ""
    return changed
