"""Find the blocks of a file that a text is about, when a link names only the file."""

import math
from bisect import bisect_left
from collections import Counter

from gitmem.evidence.named_terms import Terms, file_keys, statement_keys, stems, token_keys, weigh
from gitmem.evidence.outline import Family, Outline, Statement, per_outline, word_set

# How strongly a key of the text points at a block, by where the block has it. In its code, that is 1.
_AS_FUNCTION_NAME = 3.0  # "fetch retries" and `def fetch`: a plain word that is a function's whole name.
_EXACT_IN_NAME = 1.6  # "`MAX_SIZE` is 512"
_WORD_IN_NAME = 0.6  # "the size" and `MAX_SIZE`. The share of the name that the text spells out is added.
_WORD_IN_OWNER = 0.7  # "the cache" and `Cache.lookup`
_WORD_IN_COMMENT = 0.7
_EXACT_IN_COMMENT = 0.3
_IN_IMPORT = 0.3
_LONG_BODY = 40  # At this many statements, a key in the body counts for 1/√2.

_SMALL = 10  # statements
_NEIGHBOUR_BONUS = 2
_LEAST_FURTHER_GAIN = 0.35  # The share of the first block's gain that another needs, if it adds only words.

_IMPORTS = word_set("import from use using package require include")
_STUBS = word_set("pass ... NotImplementedError")

Credit = dict[str, float]  # How strongly each key points at one block.


def find_blocks(outline: Outline, terms: Terms, most: int) -> list[tuple[Statement, bool]]:
    """The heads of the fewest blocks that account for the text, the best first, and whether each is sure.

    It is, if the text names the block, or an identifier or value in it.
    """
    search = _BlockSearch(outline, terms)
    blocks: list[tuple[Statement, bool]] = []
    first_gain = 0.0
    while search.credits and len(blocks) < most:
        head, gain = search.best_after(blocks[0][0]) if blocks else search.best()
        adds_exact = search.adds_exact(head)
        if not gain or (not adds_exact and gain < _LEAST_FURTHER_GAIN * first_gain):
            break
        first_gain = first_gain or gain
        blocks.append((head, adds_exact or _is_spelled_out(head, terms)))
        search.take(head)
    return blocks


class _BlockSearch:
    """The blocks that are not taken yet, and the keys of the text that the taken ones account for."""

    def __init__(self, outline: Outline, terms: Terms) -> None:
        self.outline = outline
        self.terms = terms
        self.weights = weigh(terms, file_keys(outline, True))
        wanted = frozenset(self.weights)
        hits = ((s.index, statement_keys(s) & wanted) for s in outline.statements)
        self.hits = {at: sorted(keys) for at, keys in hits if keys}
        blocks, places = _blocks(outline), list(self.hits)
        self.credits: dict[Statement, Credit] = {}
        for head, start in blocks:
            inside = places[bisect_left(places, start) : bisect_left(places, head.end)]
            if inside:
                self.credits[head] = self._credit(head, inside)
        # A key that many blocks have says little about any of them.
        spread = Counter(key for credit in self.credits.values() for key in credit)
        for key in self.weights:
            self.weights[key] *= math.log(1 + (len(blocks) + 1) / (spread[key] + 0.5))
        self.covered: set[str] = set()

    def best(self) -> tuple[Statement, float]:
        head = max(self.credits, key=lambda head: (_is_qualified(head, self.terms), self._gain(head)))
        return head, self._gain(head)

    def best_after(self, first: Statement) -> tuple[Statement, float]:
        gains = {head: self._gain(head) for head in self.credits}
        for head in gains.keys() & _neighbours(self.outline, first):
            gains[head] *= _NEIGHBOUR_BONUS
        return max(gains.items(), key=lambda item: item[1])

    def adds_exact(self, head: Statement) -> bool:
        wanted = self.terms.exact - self.covered
        return any(not wanted.isdisjoint(self.hits.get(s.index, ())) for s in self._code(head))

    def take(self, head: Statement) -> None:
        """A declaration accounts for nothing, unless the text names that very method."""
        credit = self.credits.pop(head)
        named = head.function and _is_qualified(head, self.terms)
        if named or self.outline.family != "code" or not _only_declares(self._code(head)):
            self.covered.update(credit)

    def _code(self, head: Statement) -> list[Statement]:
        return [statement for statement in self.outline.block(head) if not statement.comment]

    def _gain(self, head: Statement) -> float:
        credit = self.credits[head]
        return sum(self.weights[key] * share for key, share in credit.items() if key not in self.covered)

    def _credit(self, head: Statement, inside: list[int]) -> Credit:
        """A key counts most in the block's name, and least in a comment or a long body."""
        credit: Credit = {}
        in_body = (1 + head.size / _LONG_BODY) ** -0.5
        if not head.function and not _IMPORTS.isdisjoint(head.tokens[:5]):
            in_body *= _IN_IMPORT
        for at in inside:
            for key in self.hits[at]:
                share = in_body * self._share_in(self.outline.statements[at], key)
                credit[key] = max(credit.get(key, 0), share)
        for depth, name in enumerate(reversed(head.path)):
            for key in sorted(token_keys(name).intersection(self.weights)):
                share = self._share_in_name(head, name, key, own=depth == 0 and bool(head.name))
                credit[key] = max(credit.get(key, 0), share)
        return credit

    def _share_in(self, statement: Statement, key: str) -> float:
        if not statement.comment:
            return 1
        return _EXACT_IN_COMMENT if key in self.terms.exact else _WORD_IN_COMMENT

    def _share_in_name(self, head: Statement, name: str, key: str, *, own: bool) -> float:
        if key in self.terms.exact:
            return _EXACT_IN_NAME
        if not own:
            return _WORD_IN_OWNER
        if head.function and key == f"={name}":
            return _AS_FUNCTION_NAME
        words = stems(name)
        return _WORD_IN_NAME + (len(words.intersection(self.weights)) / len(words) if words else 1.0)


@per_outline
def _blocks(outline: Outline) -> list[tuple[Statement, int]]:
    """The head of each block, and the index at which the block starts, with the comments above it."""
    found = []
    for head in outline.statements:
        if _is_head(head, outline.family):
            start = head.index
            while start and _is_comment_beside(outline.statements[start - 1], head):
                start -= 1
            found.append((head, start))
    return found


def _is_comment_beside(statement: Statement, head: Statement) -> bool:
    return statement.comment and statement.parent is head.parent


def _is_head(statement: Statement, family: Family) -> bool:
    """Symbols, and whatever stands outside every symbol. In data and prose, each line or sentence too."""
    if not statement.tokens or statement.comment or statement.local:
        return False
    outermost = bool(statement.name) or not statement.path
    if family == "code":
        return outermost and (statement.function or not statement.entry)
    return outermost or not statement.entry


def _is_qualified(head: Statement, terms: Terms) -> bool:
    """Whether the text has `Type.method` for this very symbol."""
    return bool(head.name) and len(head.path) > 1 and "=" + ".".join(head.path[-2:]) in terms.exact


def _is_spelled_out(head: Statement, terms: Terms) -> bool:
    words = stems(head.name[-1]) if head.name else frozenset()
    return bool(words) and words <= terms.words


def _only_declares(code: list[Statement]) -> bool:
    """Whether this is a field without a value, or an abstract method."""
    head, *body = code
    if head.function:
        return "=>" not in head.tokens and all(s.entry or not _STUBS.isdisjoint(s.tokens[:2]) for s in body)
    return not body and {"=", "define"}.isdisjoint(head.tokens)


@per_outline
def _neighbours(outline: Outline, head: Statement) -> list[Statement]:
    """The functions that a small function calls, or that use a small declaration."""
    if outline.family != "code" or not head.name or head.size > _SMALL:
        return []
    functions = _functions(outline)
    if head.function:
        return [function for function in functions if function.name[-1] in functions[head]]
    return [function for function, tokens in functions.items() if head.name[-1] in tokens]


@per_outline
def _functions(outline: Outline) -> dict[Statement, set[str]]:
    """Each named function, with all of its tokens."""
    heads = (head for head in outline.statements if head.function and head.name)
    return {
        head: {token for statement in outline.block(head) for token in statement.tokens} for head in heads
    }
