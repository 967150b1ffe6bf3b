"""Pick the statements of a region that a text rests on."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.evidence.anchor import KEY, LIST, MAX_PRINTS, MENTION, SUBJECT, SUPPORT, Print
from gitmem.evidence.fingerprints import Facets, distance, is_condition, pack
from gitmem.evidence.named_terms import Terms, statement_keys, token_keys, weigh
from gitmem.evidence.outline import Statement

_VALUE_WORDS = frozenset({"=true", "=false", "=none", "=null", "=nil"})


class Selection(NamedTuple):
    prints: tuple[Print, ...]
    statements: list[Statement]
    matched: bool
    vague: int


def select_evidence(
    region: Sequence[Facets],
    scope: Sequence[Facets],
    comments: Sequence[Statement],
    terms: Terms,
    *,
    code: bool,
) -> Selection:
    """`scope` is the symbol around the region, where the evidence will be looked for later."""
    by_index = {facets.statement.index: facets for facets in region}
    spent = _own_name(region, scope)
    keys = {at: facets.keys - spent if _is_header(facets) else facets.keys for at, facets in by_index.items()}
    frequency = Counter(key for found in keys.values() for key in found)
    weights = {
        key: weight / math.sqrt(frequency[key]) for key, weight in weigh(terms, frozenset(frequency)).items()
    }
    for key in spent & weights.keys() & terms.exact:
        del weights[key]
    hits = {at: found & weights.keys() for at, found in keys.items()}
    scores = {at: sum(weights[key] for key in sorted(found)) for at, found in hits.items()}
    for comment in comments:
        # A comment says in prose what the next statement does.
        if comment.index + 1 in scores and not by_index[comment.index + 1].statement.comment:
            scores[comment.index + 1] += 0.3 * min(4, len(statement_keys(comment) & terms.words))

    def in_context(at: int) -> float:
        around = {key for outer in by_index[at].statement.ancestors() for key in hits.get(outer.index, ())}
        setting = 2 * ("default" in terms.words and _sets(by_index[at].statement, hits[at] & terms.exact))
        return scores[at] + setting + 0.5 * sum(weights[key] for key in sorted(around - hits[at]))

    roles: dict[int, str] = {}
    for key in sorted(terms.exact & weights.keys()):
        holders = {at: in_context(at) for at in hits if key in hits[at]}
        best = max(holders, key=lambda at: holders[at])
        statement = by_index[best].statement
        role = SUBJECT if _sets(statement, hits[best]) else _role(statement, hits[best] & terms.exact)
        roles[best] = role if code or role != MENTION else KEY
    top = max(scores.values(), default=0.0)
    if top and not roles:
        best = max(scores, key=in_context)
        roles[best] = SUBJECT if _sets(by_index[best].statement, hits[best]) else KEY
    # Using a name once more adds little to the statement that already vouches for it.
    vouched = {key for at in roles for key in hits[at] & terms.exact}
    vouched |= {stem for key in vouched for stem in token_keys(key[1:])}
    for at in scores.keys() - roles.keys():
        scores[at] -= 0.8 * sum(weights[key] for key in sorted(hits[at] & vouched))
    for at in scores.keys() - roles.keys():
        # Of a default that the text names, how the function uses it is no part.
        if "default" in terms.words and SUBJECT in roles.values() and hits[at] <= vouched:
            scores[at] = 0
    importance = {at: score / top for at, score in scores.items() if top and score >= 0.25 * top}
    importance |= {at: max(0.5, importance.get(at, 0)) for at in roles}
    _add_context(importance, roles, by_index, hits)
    for at, facets in by_index.items():
        entries = facets.statement.entries
        named = [e for e in entries if len(e.tokens) <= 2 and not e.entries and hits.get(e.index)]
        if len(named) >= max(2, 0.7 * len(entries)) and not facets.statement.function:
            roles[at], importance[at] = LIST, 1.0
    if terms.ordered and "arg" in terms.words and _is_header(region[0]):
        # "Its first argument" is about the signature, whatever the parameters are called.
        for entry in region[0].statement.entries:
            if entry.index in by_index and entry.index not in roles:
                roles[entry.index], importance[entry.index] = KEY, 0.5
    if not importance:
        importance = dict.fromkeys(by_index, 1.0)

    chosen = sorted(sorted(importance, key=lambda at: (at not in roles, -importance[at]))[:MAX_PRINTS])
    prints = tuple(
        _print(by_index[at], roles.get(at, SUPPORT), importance[at], hits[at], terms, scope) for at in chosen
    )
    said = (terms.words | terms.exact) - spent
    vague = round(10 * len(said - frequency.keys()) / len(said)) if said else 10
    return Selection(prints, [by_index[at].statement for at in chosen], bool(top), vague)


def _is_header(facets: Facets) -> bool:
    statement = facets.statement
    return bool(statement.name) and (statement.function or not {"class", "impl"}.isdisjoint(statement.tokens))


def _own_name(region: Sequence[Facets], scope: Sequence[Facets]) -> frozenset[str]:
    """Naming a function says where to look, not which of its statements matter."""
    if not (scope and _is_header(scope[0])) or scope[0].statement.end <= region[-1].statement.index:
        return frozenset()
    path = scope[0].statement.path
    return frozenset([f"={path[-1]}("]).union(*map(token_keys, path))


def _sets(statement: Statement, keys: frozenset[str]) -> bool:
    """Whether the statement is a constant, setting or default whose name holds one of the keys."""
    tokens = statement.tokens
    if statement.function or (statement.local and not statement.entry):
        return False
    if statement.local and len(tokens) == 3 and tokens[0] == tokens[2]:
        return False  # `timeout=timeout` only passes a value on.
    target = statement.name[-1:] or (tokens[: tokens.index("=")] if "=" in tokens else ())
    return any(token_keys(name) & keys for name in target)


def _role(statement: Statement, exact: frozenset[str]) -> str:
    quoted = any(token[0] == '"' and token_keys(token) & exact for token in statement.tokens)
    valued = quoted or any(key[1] in "#0123456789" or key in _VALUE_WORDS for key in exact)
    assigned = statement.name and token_keys(statement.name[-1]) & exact
    return KEY if valued or assigned or is_condition(statement) else MENTION


def _add_context(
    importance: dict[int, float],
    roles: dict[int, str],
    region: dict[int, Facets],
    hits: dict[int, frozenset[str]],
) -> None:
    """Add the conditions that evidence runs under, and what a matching condition or name holds."""
    for at, weight in list(importance.items()):
        statement = region[at].statement
        inside = [inner for inner in range(at + 1, statement.end) if inner in region]
        if roles.get(at) == SUBJECT and not any(inner in roles for inner in inside):
            roles |= dict.fromkeys(inside, SUBJECT)
        elif statement.function or len(inside) > 6 or roles.get(at) == MENTION:
            inside = []
        guard = statement.parent
        if guard and guard.index in region and is_condition(guard):
            inside.append(guard.index)
        elif at in roles and statement.tokens[:1] == ["return"] and at - 1 in region:
            # A last `return` runs only if the early one just above it did not.
            early = region[at - 1].statement
            if "return" in early.tokens and early.parent and early.parent.parent is guard:
                inside += [early.parent.index] if early.parent.index in region else []
        for other in inside:
            full = at in roles and other < at and roles[at] != MENTION
            importance[other] = max(importance.get(other, 0), weight if full else weight / 2)


def _print(
    facets: Facets, role: str, importance: float, hits: frozenset[str], terms: Terms, scope: Sequence[Facets]
) -> Print:
    exact = hits & terms.exact
    words = (key for key in hits if key[0] != "=")
    found = Print(
        role=role,
        weight=max(1, round(9 * importance)),
        rivals=1,
        digest=facets.contents if role == LIST else facets.digest,
        owner=facets.owner,
        opening=facets.opening,
        bag=facets.bag,
        guard=facets.guard,
        exact=pack(exact, 3),
        words=pack(words, 3),
        values=facets.values,
        names=facets.names,
    )
    if role == MENTION:
        return found
    same = [other for other in scope if other.digest == facets.digest]
    return found._replace(rivals=max(1, min(9, sum(distance(found, other) == 0 for other in same))))
