"""Find the blocks of a file that a text is about, when a link names only the file."""

import math
from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from gitmem.evidence.named_terms import Terms, statement_keys, stems, token_keys, weigh
from gitmem.evidence.outline import Outline, Statement

_IMPORTS = frozenset({"import", "from", "use", "using", "package", "require", "include"})
_STUBS = frozenset({"pass", "...", "NotImplementedError"})
_SMALL = 10  # statements


class Block(NamedTuple):
    head: Statement
    sure: bool


def find_blocks(outline: Outline, terms: Terms, most: int) -> list[Block]:
    """The fewest blocks that account for the text, the best first."""
    keys = [statement_keys(statement) for statement in outline.statements]
    weights = weigh(terms, file_keys(outline))
    wanted = frozenset(weights)
    hits = [found & wanted for found in keys]
    credits = {head: _credit(outline, head, hits, weights, terms) for head in _heads(outline)}
    spread = Counter(key for credit in credits.values() for key in credit)
    for key in weights:
        weights[key] *= math.log(1 + (len(credits) + 1) / (spread[key] + 0.5))

    blocks: list[Block] = []
    covered: dict[str, float] = {}
    first_gain = 0.0
    while credits and len(blocks) < most:
        gains = {
            head: sum(weights[key] * share for key, share in credit.items() if key not in covered)
            for head, credit in credits.items()
        }
        if blocks:
            gains |= {head: 2 * gains[head] for head in _neighbours(outline, blocks[0].head) if head in gains}
        head = max(
            gains, key=lambda candidate: (not blocks and _qualified(candidate, terms), gains[candidate])
        )
        credit = credits.pop(head)
        code = [s for s in outline.statements[head.index : head.end] if not s.comment]
        exact = {key for s in code for key in hits[s.index] & terms.exact} - covered.keys()
        if not gains[head] or (blocks and not exact and gains[head] < 0.35 * first_gain):
            break
        first_gain = first_gain or gains[head]
        blocks.append(Block(head, bool(exact) or _spelled_out(head, terms)))
        if (
            outline.family != "code"
            or not _only_declares(code)
            or (head.function and _qualified(head, terms))
        ):
            covered |= credit
    return blocks


def _qualified(head: Statement, terms: Terms) -> bool:
    """Whether the text has `Type.method` for this very symbol."""
    return bool(head.name) and len(head.path) > 1 and "=" + ".".join(head.path[-2:]) in terms.exact


def _only_declares(code: list[Statement]) -> bool:
    """A field without a value, or an abstract method, says nothing by itself. Other code does."""
    if code[0].function:
        return (
            all(s.entry or not _STUBS.isdisjoint(s.tokens[:2]) for s in code[1:])
            and "=>" not in code[0].tokens
        )
    return len(code) == 1 and {"=", "define"}.isdisjoint(code[0].tokens)


def _neighbours(outline: Outline, head: Statement) -> list[Statement]:
    """The functions that finish a small block's story: those that use a declaration, or that a wrapper calls."""
    if outline.family != "code" or not head.name or head.end - head.index > _SMALL:
        return []
    functions = [s for s in outline.statements if s.function and s.name]
    if head.function:
        used = {token for s in outline.statements[head.index : head.end] for token in s.tokens}
        return [function for function in functions if function.name[-1] in used]
    name = head.name[-1]
    return [f for f in functions if any(name in s.tokens for s in outline.statements[f.index : f.end])]


@lru_cache(maxsize=64)
def file_keys(outline: Outline, *, comments: bool = True) -> frozenset[str]:
    return frozenset().union(*(statement_keys(s) for s in outline.statements if comments or not s.comment))


@lru_cache(maxsize=64)
def _heads(outline: Outline) -> list[Statement]:
    """Symbols, and whatever stands outside every symbol."""
    return [
        statement
        for statement in outline.statements
        if not statement.comment
        and statement.tokens
        and not statement.local
        and (statement.name or not statement.path or (outline.family != "code" and not statement.entry))
        and not (outline.family == "code" and statement.entry and not statement.function)
    ]


def _credit(
    outline: Outline, head: Statement, hits: list[frozenset[str]], weights: dict[str, float], terms: Terms
) -> dict[str, float]:
    """How strongly each key points at this block: most in its name, least in a comment or a long body."""
    statements = outline.statements
    start = head.index
    while start and statements[start - 1].comment and statements[start - 1].parent is head.parent:
        start -= 1
    if not any(hits[start : head.end]):
        return {}
    size = head.end - head.index
    in_body = (1 + size / 40) ** -0.5 * (
        0.3 if _IMPORTS.intersection(head.tokens[:5]) and not head.function else 1
    )
    credit: dict[str, float] = {}
    for at in range(start, head.end):
        for key in sorted(hits[at]):
            share = in_body * ((0.3 if key in terms.exact else 0.7) if statements[at].comment else 1)
            credit[key] = max(credit.get(key, 0), share)
    for depth, name in enumerate(reversed(head.path)):
        own = depth == 0 and bool(head.name)
        words = stems(name)
        said = len(words & weights.keys()) / len(words) if words else 1.0
        for key in sorted(token_keys(name) & weights.keys()):
            share = 1.6 if key in terms.exact else 0.6 + said if own else 0.7
            # A plain word that is a function's whole name is as good as code.
            share = 3.0 if own and head.function and key == f"={name}" and key not in terms.exact else share
            credit[key] = max(credit.get(key, 0), share)
    if outline.family == "code" and "test" not in terms.words and any("test" in stems(n) for n in head.path):
        return {key: share / 2 for key, share in credit.items()}  # Tests repeat the words of what they test.
    return credit


def _spelled_out(head: Statement, terms: Terms) -> bool:
    words = stems(head.name[-1]) if head.name else frozenset()
    return bool(words) and words <= terms.words
