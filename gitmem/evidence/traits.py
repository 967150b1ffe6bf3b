"""What a fingerprint records of a statement, worked out when it is first needed."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise, repeat

from gitmem.evidence.anchor import MAX_DIGIT
from gitmem.evidence.digests import (
    KEY_WIDTH,
    STATEMENT_WIDTH,
    TOKEN_WIDTH,
    digest,
    join_digests,
    short,
    statement_digest,
    tokens_digest,
    tokens_in,
)
from gitmem.evidence.named_terms import CONSTANTS, statement_keys
from gitmem.evidence.outline import Statement, word_set

_OPERATORS = word_set(
    "< > <= >= == != === !== ! && || + - * / % ** // << >> += -= ?? not and or in is break continue"
)
_NEGATIONS = word_set("no not never cannot without only t")  # The last is the end of "don't".
_SAME_VALUE = {"===": "==", "!==": "!=", "undefined": "null"}
_CONJUNCTIONS = word_set("&& and")
_BINDERS = word_set("= := in of =>")
_DECLARERS = word_set("var let const")
# Rewriting `var` as `const`, or `a, err = f()` as `return f()`, changes no fact.
_FILLER = _DECLARERS | word_set("mut pub self this new return await async function func fn def err")
_CONDITIONS = word_set("if elif elsif else unless case when while except catch rescue")
_TESTS = word_set("if elif elsif unless guard case when except catch rescue && || and or ? ?? ?.")
# Three words, or a word and a placeholder. A message for people can be reworded without changing a fact.
_MESSAGE = re.compile(r"\w\w[,:.]? \S+ \S*\w\w|\w\w\W* \W?(?:\{[^}]*\}|%\w)")


def plain_name(name: str) -> str:
    return name.replace("_", "").lower()  # Making a name private or public changes nothing else.


def is_condition(statement: Statement) -> bool:
    return not _CONDITIONS.isdisjoint(statement.tokens[:2]) or statement.tokens[-1:] == ["=>"]


def count_conditions(statements: Iterable[Statement]) -> int:
    return sum(token in _TESTS for s in statements if not s.comment for token in s.tokens)


class Traits:
    """One statement, as seen from the symbol around it, whose full name has `depth` parts."""

    def __init__(self, statement: Statement, depth: int, variables: frozenset[str], code: bool) -> None:
        self.statement = statement
        self.code = code
        self.digest = statement_digest(statement)
        self.mark = self.digest[:TOKEN_WIDTH]
        self._depth = depth
        self._variables = variables

    @cached_property
    def key_digests(self) -> set[str]:
        return {short(key, KEY_WIDTH) for key in statement_keys(self.statement)}

    @cached_property
    def owner(self) -> str:
        """The nested symbol that it is in, such as one method of a linked class."""
        paths = (outer.path for outer in self.statement.ancestors() if outer.name and not outer.local)
        return short(".".join(next(paths, ())[self._depth :]), TOKEN_WIDTH)

    @cached_property
    def first_token(self) -> str:
        return short(next((t for t in self.statement.tokens if t not in _DECLARERS), ""), TOKEN_WIDTH)

    @cached_property
    def sorted_tokens(self) -> str:
        return tokens_digest(sorted(self.statement.tokens))[:TOKEN_WIDTH]

    @cached_property
    def list_digest(self) -> str:
        """A digest of the statement with the entries of its list, in any order."""
        entries = sorted(entry.tokens for entry in self.statement.entries)
        return digest(str([self.statement.tokens, entries]))[:STATEMENT_WIDTH]

    @cached_property
    def guards(self) -> int:
        return min(MAX_DIGIT, sum(map(is_condition, self.statement.ancestors()))) if self.code else 0

    @cached_property
    def values(self) -> str:
        tokens = set(self.statement.tokens)
        if "err" in tokens:
            tokens -= {"!=", "nil"}  # Go's `err != nil` comes and goes with the way that a call is written.
        return join_digests(map(_value_digest, tokens - self._null_guards(), repeat(self.code)))

    @cached_property
    def names(self) -> str:
        tokens = self.statement.tokens
        variables = self._variables.intersection(tokens)
        if variables:
            variables -= {token for before, token in pairwise(tokens) if before == "."}
        digests = set(map(_name_digest, set(tokens) - variables, repeat(self.code)))
        if "and" in self._null_guards() - variables:
            digests.add(short("and", TOKEN_WIDTH))
        return join_digests(digests)

    @property
    def vocabulary(self) -> frozenset[str]:
        return tokens_in(self.names + self.values)

    def _null_guards(self) -> frozenset[str]:
        """Outside a condition, `a && a.b` mostly guards against null, so its operator is no value."""
        found = _CONJUNCTIONS.intersection(self.statement.tokens)
        decides = found and (is_condition(self.statement) or "return" in self.statement.tokens)
        return frozenset() if decides else found


@lru_cache(maxsize=50_000)
def _value_digest(token: str, code: bool) -> str:
    """Empty if the token is no value."""
    if token[0] == '"':
        is_value = not (code and _MESSAGE.search(token))
    else:
        negation = not code and token.lower() in _NEGATIONS
        is_value = negation or token[0].isdigit() or token in _OPERATORS or token.lower() in CONSTANTS
    return short(_SAME_VALUE.get(token, token), TOKEN_WIDTH) if is_value else ""


@lru_cache(maxsize=50_000)
def _name_digest(token: str, code: bool) -> str:
    """Empty if the token is no name."""
    if not (token[0].isalpha() or token[0] == "_") or token in _FILLER or _value_digest(token, code):
        return ""
    return short(plain_name(token), TOKEN_WIDTH)


def traits_of(statements: Sequence[Statement], depth: int, *, code: bool) -> list[Traits]:
    variables = frozenset(name for s in statements for name in _variables_of(s)) if code else frozenset()
    return [Traits(statement, depth, variables, code) for statement in statements]


def _variables_of(statement: Statement) -> list[str]:
    """The parameter or local variables that it introduces. Renaming those changes no fact."""
    tokens = statement.tokens
    if statement.entry:
        return tokens[:1] if statement.parent and statement.parent.function else []
    if not statement.local or is_condition(statement):
        return []
    targets = next((tokens[:at] for at, token in enumerate(tokens) if token in _BINDERS), [])
    return [] if "." in targets else targets
