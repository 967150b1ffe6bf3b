"""Pick the statements of a region that a text rests on.

Each statement gets a score from the keys that it shares with the text. The STEPS then run in order.
"""

import math
from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

from gitmem.evidence.anchor import (
    ALL_TENTHS,
    KEY,
    LIST,
    MAX_FINGERPRINTS,
    MENTION,
    SUBJECT,
    SUPPORT,
    Fingerprint,
)
from gitmem.evidence.fingerprints import fingerprint
from gitmem.evidence.named_terms import Terms, is_number_key, statement_keys, token_keys, weigh
from gitmem.evidence.outline import Statement
from gitmem.evidence.scopes import Scope
from gitmem.evidence.traits import Traits, is_condition

# What adds to a statement's score. A word of the text weighs 1.
_PER_COMMENT_WORD = 0.3
_MOST_COMMENT_WORDS = 4
_SURROUNDINGS = 0.5  # The share of a key's weight that counts for the statements nested under it.
_DEFAULT_BONUS = 2  # "The default limit is 30" is about `limit=30`, not about `if limit > 30`.
_REPETITION = 0.8  # The share of a key's weight that is lost once another statement holds that key.

# Importance runs from 0 to 1, the best score.
_LEAST_SUPPORT = 0.25
_LEAST_WITH_ROLE = 0.5
_CONTEXT_SHARE = 0.5

_SHORT_BODY = 6  # statements
_SPELLED_OUT = 0.7  # The share of a list's entries that the text must name.
_VALUE_WORDS = frozenset({"=true", "=false", "=none", "=null", "=nil"})


class Selection(NamedTuple):
    fingerprints: tuple[Fingerprint, ...]
    matched: bool  # Whether the region has anything in common with the text.
    unexplained: int
    present: frozenset[str]  # The keys of the text that the region has.


class Candidates:
    """A region's statements by their index in the outline, and what the steps have decided about them."""

    def __init__(
        self, region: Sequence[Traits], scope: Scope, comments: list[Statement], terms: Terms
    ) -> None:
        self.statements = {traits.statement.index: traits.statement for traits in region}
        self.comments = comments
        self.terms = terms
        self.code = scope.code
        self.own_name = _own_name(region, scope)
        shared = {at: statement_keys(statement) & terms.keys for at, statement in self.statements.items()}
        self.shared = frozenset().union(*shared.values())
        keys = {
            at: found - self.own_name if _is_header(self.statements[at]) else found
            for at, found in shared.items()
            if found
        }
        frequency = Counter(key for found in keys.values() for key in found)
        self.present = frozenset(frequency)
        self.weights = {
            key: weight / math.sqrt(frequency[key])
            for key, weight in weigh(terms, self.present).items()
            if key not in self.own_name & terms.exact
        }
        # Most statements share nothing with the text, and are in neither of these.
        self.hits = {at: found.intersection(self.weights) for at, found in keys.items()}
        self.scores = {at: self.weight_of(found) for at, found in self.hits.items()}
        self.roles: dict[int, str] = {}
        self.importance: dict[int, float] = {}

    def hits_of(self, at: int) -> frozenset[str]:
        return self.hits.get(at, frozenset())

    def weight_of(self, keys: Set[str]) -> float:
        return sum(self.weights[key] for key in sorted(keys))  # Sorted, since rounding depends on order.

    def exact(self, at: int) -> frozenset[str]:
        return self.hits_of(at) & self.terms.exact

    def score_in_context(self, at: int) -> float:
        statement, score = self.statements[at], self.scores.get(at, 0)
        if "default" in self.terms.words and _sets(statement, self.exact(at)):
            score += _DEFAULT_BONUS
        around = {key for outer in statement.ancestors() for key in self.hits_of(outer.index)}
        return score + _SURROUNDINGS * self.weight_of(around - self.hits_of(at))


def select_evidence(
    region: Sequence[Traits], scope: Scope, comments: list[Statement], terms: Terms
) -> Selection:
    """`scope` is the symbol around the region, where the evidence will be looked for later."""
    found = Candidates(region, scope, comments, terms)
    for step in STEPS:
        step(found)
    ranked = sorted(found.importance, key=lambda at: (at not in found.roles, -found.importance[at]))
    chosen = set(ranked[:MAX_FINGERPRINTS])
    by_index = {traits.statement.index: traits for traits in region}
    fingerprints = tuple(
        fingerprint(
            by_index[at],
            scope,
            role=found.roles.get(at, SUPPORT),
            importance=found.importance[at],
            exact=found.exact(at),
            words={key for key in found.hits_of(at) if key[0] != "="},
        )
        for at in sorted(chosen)
    )
    said = terms.said - found.own_name
    unexplained = round(ALL_TENTHS * len(said - found.present) / len(said)) if said else ALL_TENTHS
    return Selection(fingerprints, any(found.scores.values()), unexplained, terms.said & found.shared)


def credit_comments(found: Candidates) -> None:
    """A comment's words count for the next statement: `# back off` above `sleep(2**n)`."""
    for comment in found.comments:
        following = found.statements.get(comment.index + 1)
        if following and not following.comment:
            shared = len(statement_keys(comment) & found.terms.words)
            bonus = _PER_COMMENT_WORD * min(_MOST_COMMENT_WORDS, shared)
            found.scores[following.index] = found.scores.get(following.index, 0) + bonus
    found.scores = dict(sorted(found.scores.items()))  # The earlier statement wins a tie.


def choose_named(found: Candidates) -> None:
    """Each identifier or value of the text picks its best statement: "30 seconds" picks `timeout=30`."""
    for key in sorted(found.terms.exact.intersection(found.weights)):
        holders = (at for at, hits in found.hits.items() if key in hits)
        best = max(holders, key=found.score_in_context)
        found.roles[best] = _role(found, best)


def choose_best_match(found: Candidates) -> None:
    """A text of plain words picks one statement: "It converts to cents" picks `cents = amount * 100`."""
    if any(found.scores.values()) and not found.roles:
        best = max(found.statements, key=found.score_in_context)
        found.roles[best] = SUBJECT if _sets(found.statements[best], found.hits_of(best)) else KEY


def add_support(found: Candidates) -> None:
    """Other statements count by the words that they add: `retry()` does, a second use of `timeout` hardly."""
    top = max(found.scores.values(), default=0.0)
    if not top:
        return
    held = {key for at in found.roles for key in found.exact(at)}
    held |= {stem for key in held for stem in token_keys(key[1:])}
    for at, score in found.scores.items():
        if at not in found.roles:
            score -= _REPETITION * found.weight_of(found.hits_of(at) & held)
        if score >= _LEAST_SUPPORT * top:
            found.importance[at] = score / top
    for at in found.roles:
        found.importance[at] = max(_LEAST_WITH_ROLE, found.importance.get(at, 0))


def add_context(found: Candidates) -> None:
    """Evidence brings its short body and its guard: `raise ValueError` brings `if amount <= 0`."""
    for at, importance in list(found.importance.items()):
        is_key = found.roles.get(at) in (SUBJECT, KEY)
        shares = dict.fromkeys(_take_body(found, at), _CONTEXT_SHARE)
        guard = _guard(found, at)
        if guard and guard.index in found.statements:
            shares[guard.index] = 1 if is_key else _CONTEXT_SHARE
        for other, share in shares.items():
            found.importance[other] = max(found.importance.get(other, 0), importance * share)


def choose_lists(found: Candidates) -> None:
    """A list whose entries the text names counts whole: "json and xml" picks `["json", "xml"]`."""
    for at, statement in found.statements.items():
        if statement.entries and not statement.function:
            simple = (entry for entry in statement.entries if len(entry.tokens) <= 2 and not entry.entries)
            named = sum(bool(found.hits.get(entry.index)) for entry in simple)
            if named >= max(2, _SPELLED_OUT * len(statement.entries)):
                found.roles[at] = LIST
                found.importance[at] = 1.0


def fall_back_on_everything(found: Candidates) -> None:
    """A text that matches nothing rests on every statement: "Ask Ops before you change this"."""
    if not found.importance:
        found.importance = dict.fromkeys(found.statements, 1.0)


STEPS = (
    credit_comments,
    choose_named,
    choose_best_match,
    add_support,
    add_context,
    choose_lists,
    fall_back_on_everything,
)


def _is_header(statement: Statement) -> bool:
    return bool(statement.name) and (statement.function or not {"class", "impl"}.isdisjoint(statement.tokens))


def _own_name(region: Sequence[Traits], scope: Scope) -> frozenset[str]:
    """Naming a function says where to look, not which of its statements matter."""
    head = scope.statements[0] if region else None
    if head is None or not _is_header(head) or head.end <= region[-1].statement.index:
        return frozenset()
    return frozenset([f"={head.path[-1]}("]).union(*map(token_keys, head.path))


def _sets(statement: Statement, keys: frozenset[str]) -> bool:
    """Whether the statement is a constant, setting or default whose name holds one of the keys."""
    tokens = statement.tokens
    if statement.function or (statement.local and not statement.entry):
        return False
    if statement.local and len(tokens) == 3 and tokens[0] == tokens[2]:
        return False  # `timeout=timeout` only passes a value on.
    target = statement.name[-1:] or (tokens[: tokens.index("=")] if "=" in tokens else ())
    return any(token_keys(name) & keys for name in target)


def _role(found: Candidates, at: int) -> str:
    statement, exact = found.statements[at], found.exact(at)
    if _sets(statement, found.hits_of(at)):
        return SUBJECT
    assigns = statement.name and token_keys(statement.name[-1]) & exact
    if not found.code or assigns or is_condition(statement) or _holds_value(statement, exact):
        return KEY
    return MENTION


def _holds_value(statement: Statement, exact: frozenset[str]) -> bool:
    in_string = any(token[0] == '"' and token_keys(token) & exact for token in statement.tokens)
    return in_string or any(is_number_key(key) or key in _VALUE_WORDS for key in exact)


def _take_body(found: Candidates, at: int) -> list[int]:
    """The nested statements that count with this one. A subject's share its role, unless one has its own."""
    statement, role = found.statements[at], found.roles.get(at)
    body = [inner for inner in range(at + 1, statement.end) if inner in found.statements]
    if role == SUBJECT and found.roles.keys().isdisjoint(body):
        found.roles |= dict.fromkeys(body, SUBJECT)
        return body
    return [] if statement.function or role == MENTION or len(body) > _SHORT_BODY else body


def _guard(found: Candidates, at: int) -> Statement | None:
    """The condition that decides whether a statement runs."""
    statement = found.statements[at]
    parent = statement.parent
    if parent and parent.index in found.statements and is_condition(parent):
        return parent
    # A last `return` runs only if the early one just above it did not.
    above = found.statements.get(at - 1)
    if above is None or at not in found.roles or statement.tokens[:1] != ["return"]:
        return None
    return above.parent if _is_early_return(above, parent) else None


def _is_early_return(statement: Statement, block: Statement | None) -> bool:
    return "return" in statement.tokens and statement.parent is not None and statement.parent.parent is block
