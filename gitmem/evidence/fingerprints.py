"""Fingerprint statements, and measure how far a statement is from a fingerprint."""

import re
from base64 import urlsafe_b64encode
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from hashlib import blake2b

from gitmem.evidence.anchor import LIST, MENTION, SUBJECT, SUPPORT, Print, Region
from gitmem.evidence.named_terms import CONSTANTS, statement_keys, token_keys
from gitmem.evidence.outline import Outline, Statement
from gitmem.evidence.tokens import word_set

_OPERATORS = word_set(
    "< > <= >= == != === !== ! && || + - * / % ** // << >> += -= ?? not and or in is break continue"
)
_NEGATIONS = word_set("no not never cannot without only t")  # The last is the end of "don't".
_SAME_VALUE = {"===": "==", "!==": "!=", "undefined": "null"}
_BINDERS = frozenset({"=", ":=", "in", "of", "=>"})
# Rewriting `var` as `const`, or `a, err = f()` as `return f()`, changes no fact.
_FILLER = word_set("var let const mut pub self this new return await async function func fn def err")
_CONDITIONS = word_set("if elif elsif else unless case when while except catch rescue")
_TESTS = word_set("if elif elsif unless guard case when except catch rescue && || and or ? ?? ?.")
_MESSAGE = re.compile(r"\w\w[,:.]? \S+ \S*\w\w|\w\w\W* \W?(?:\{[^}]*\}|%\w)")

CLOSE = 0.5  # Below this distance, two statements say much the same.


@lru_cache(maxsize=100_000)
def _short(text: str) -> str:
    return digest(text)


def digest(text: str) -> str:
    return urlsafe_b64encode(blake2b(text.encode("utf-8", "replace"), digest_size=9).digest()).decode()


def pack(items: Iterable[str], width: int, most: int = 12) -> str:
    return "".join(sorted({_short(item)[:width] for item in items})[:most])


def unpack(packed: str, width: int) -> list[str]:
    return [packed[start : start + width] for start in range(0, len(packed), width)]


_NOT = set(unpack(pack(("not", "!"), 2), 2))


def run_digest(run: Sequence[Statement], *, without: str = "") -> str:
    """A digest of statements and how they nest. The name `without` is left out, so a rename keeps it."""
    position = {statement.index: at for at, statement in enumerate(run)}
    rows = []
    for statement in run:
        parent = position.get(statement.parent.index, -1) if statement.parent else -1
        tokens = [token if token != without else "" for token in statement.tokens]
        slot = statement.slot if parent >= 0 else 0
        rows.append(f"{parent} {slot} {len(statement.entries)} " + "\1".join([*tokens, "", *statement.types]))
    # Comments are the same however their lines are wrapped.
    if run and all(statement.comment for statement in run):
        rows = [token for statement in run for token in statement.tokens]
    return digest("\n".join(rows))


def name_digest(name: str) -> str:
    return pack([_plain(name)], 2)


def _plain(name: str) -> str:
    return name.replace("_", "").lower()  # Making a name private or public changes nothing else.


def mark_of(statement: Statement) -> str:
    """The start of its facets' digest."""
    return digest("\1".join(statement.tokens))[:2]


def is_condition(statement: Statement) -> bool:
    return not _CONDITIONS.isdisjoint(statement.tokens[:2]) or statement.tokens[-1:] == ["=>"]


def count_conditions(statement: Statement) -> int:
    return 0 if statement.comment else sum(token in _TESTS for token in statement.tokens)


class Facets:
    """The sides of one statement that a fingerprint records, as seen from the symbol `depth` names deep."""

    def __init__(self, statement: Statement, depth: int, variables: frozenset[str], code: bool) -> None:
        self.statement = statement
        self._depth, self._variables, self.code = depth, variables, code

    @cached_property
    def digest(self) -> str:
        return digest("\1".join(self.statement.tokens))[:4]

    @cached_property
    def keys(self) -> frozenset[str]:
        return statement_keys(self.statement)

    @cached_property
    def key_digests(self) -> set[str]:
        return {_short(key)[:3] for key in self.keys}

    @cached_property
    def owner(self) -> str:
        named = (outer for outer in self.statement.ancestors() if outer.name and not outer.local)
        return _short(".".join(next((outer.path for outer in named), ())[self._depth :]))[:2]

    @cached_property
    def opening(self) -> str:
        return _short(next((t for t in self.statement.tokens if t not in ("var", "let", "const")), ""))[:2]

    @cached_property
    def bag(self) -> str:
        return digest("\1".join(sorted(self.statement.tokens)))[:2]

    @cached_property
    def contents(self) -> str:
        """A digest of the statement with the entries of its list, in any order."""
        return digest(str([self.statement.tokens, sorted(entry.tokens for entry in self.statement.entries)]))[
            :4
        ]

    @cached_property
    def guard(self) -> int:
        """How many conditions it runs under."""
        return min(9, sum(map(is_condition, self.statement.ancestors()))) if self.code else 0

    @cached_property
    def values(self) -> str:
        tokens = self.statement.tokens
        # Go's `err != nil` comes and goes with the way that a call is written.
        plumbing = ("!=", "nil") if "err" in tokens else ()
        return pack((_SAME_VALUE.get(t, t) for t in tokens if self._is_value(t) and t not in plumbing), 2)

    @cached_property
    def names(self) -> str:
        tokens = self.statement.tokens
        return pack(
            (
                _plain(token)
                for before, token in zip(["", *tokens], tokens, strict=False)
                if (token[0].isalpha() or token[0] == "_")
                and not self._is_value(token)
                and token not in _FILLER
                and (before == "." or token not in self._variables)
            ),
            2,
        )

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(unpack(self.names + self.values, 2))

    def _is_value(self, token: str) -> bool:
        if token[0] == '"':
            return not (self.code and _MESSAGE.search(token))
        if token in ("&&", "and"):  # Outside a condition this is mostly a guard against null.
            return is_condition(self.statement) or "return" in self.statement.tokens
        if not self.code and token.lower() in _NEGATIONS:
            return True
        return token[0].isdigit() or token in _OPERATORS or token.lower() in CONSTANTS


def facets_of(outline: Outline, statements: Sequence[Statement], depth: int) -> list[Facets]:
    variables: set[str] = set()
    for statement in statements if outline.family == "code" else ():
        tokens = statement.tokens
        if statement.entry and statement.parent and statement.parent.function:
            variables.update(tokens[:1])
        elif not statement.entry and statement.local:
            end = next((at for at, token in enumerate(tokens) if token in _BINDERS), 0)
            if "." not in tokens[:end] and not is_condition(statement):
                variables.update(tokens[:end])
    frozen = frozenset(variables)
    return [Facets(statement, depth, frozen, outline.family == "code") for statement in statements]


def distance(old: Print, new: Facets) -> float:
    """0 if the statement is intact; 1 if it no longer says what the text took from it."""
    exact = set(unpack(old.exact, 3))
    if old.role != SUPPORT and not exact <= new.key_digests:
        return 1.0
    if old.role == LIST:
        return float(old.digest != new.contents or old.owner != new.owner)
    moved = 0.7 if old.owner != new.owner else 0.2 if old.guard < new.guard else 0.0
    shared = exact.union(unpack(old.words, 3))
    if old.digest == new.digest:
        return moved if shared <= new.key_digests else 1.0  # A type that the text names has changed.
    if old.role == SUBJECT:
        return 1.0
    values, new_values = set(unpack(old.values, 2)), set(unpack(new.values, 2))
    names, new_names = set(unpack(old.names, 2)), set(unpack(new.names, 2))
    if not (shared or names or values):
        return 1.0
    lost_shared = len(shared - new.key_digests) / len(shared) if shared else 0.0
    lost_names = len(names - new_names) / len(names) if names else 0.0
    if old.role == MENTION:
        return max(moved, 0.1, 0.6 * bool(values - new_values), 0.4 * lost_names, lost_shared)
    if old.bag == new.bag and old.names == new.names:
        return max(moved, 0.7)  # The same tokens in another order: swapped operands, or moved brackets.
    return min(
        1.0,
        max(moved, 0.1)
        + lost_shared
        + lost_names
        + 0.7 * bool(values - new_values)
        + 0.4 * bool(new_values - values)
        + 0.2 * bool((new_values - values) & _NOT)
        + 0.2 * bool(new_names - names),
    )


def holds_any(statements: Iterable[Statement], packed: str) -> bool:
    """Whether the statements have one of these packed words."""
    keys = frozenset().union(*map(statement_keys, statements))
    return not {_short(key)[:4] for key in keys}.isdisjoint(unpack(packed, 4))


def overlap(region: Region, line: str) -> int:
    """How much a line of source has to do with the text that a region was anchored for."""
    named = "".join(found.exact * 3 + found.words for found in region.prints) + region.denied + region.unseen
    keys = {_short(key)[:3] for key in token_keys(line)}
    return sum(key in keys for key in unpack(named, 3))
