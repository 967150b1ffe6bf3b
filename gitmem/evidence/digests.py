"""The short digests that stand for code and words in an anchor. They are stored, so they must not change."""

from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import repeat
from operator import attrgetter

from gitmem.evidence.outline import Statement

# How many characters of a digest are kept.
TOKEN_WIDTH = 2  # A name, a value, or a statement's mark.
KEY_WIDTH = 3  # A word or identifier of the text, looked for in one region.
FILE_KEY_WIDTH = 4  # The same, looked for in a whole file.
STATEMENT_WIDTH = 4
_MOST_PACKED = 12


def digest(text: str) -> str:
    return urlsafe_b64encode(blake2b(text.encode("utf-8", "replace"), digest_size=9).digest()).decode()


@lru_cache(maxsize=100_000)
def short(word: str, width: int) -> str:
    return digest(word)[:width]


def pack(words: Iterable[str], width: int, most: int = _MOST_PACKED) -> str:
    """A set of words as one string."""
    return join_digests(map(short, words, repeat(width)), most)


def join_digests(digests: Iterable[str], most: int = _MOST_PACKED) -> str:
    return "".join(sorted(set(filter(None, digests)))[:most])


def unpack(packed: str, width: int) -> list[str]:
    return [packed[start : start + width] for start in range(0, len(packed), width)]


@lru_cache(maxsize=10_000)
def keys_in(packed: str) -> frozenset[str]:
    return frozenset(unpack(packed, KEY_WIDTH))


@lru_cache(maxsize=10_000)
def tokens_in(packed: str) -> frozenset[str]:
    return frozenset(unpack(packed, TOKEN_WIDTH))


def tokens_digest(tokens: Iterable[str]) -> str:
    return digest("\1".join(tokens))


def statement_digest(statement: Statement) -> str:
    if not statement.digest:
        statement.digest = tokens_digest(statement.tokens)[:STATEMENT_WIDTH]
    return statement.digest


def run_digest(
    run: Sequence[Statement],
    *,
    without: str = "",
    types: Callable[[Statement], list[str]] = attrgetter("types"),
) -> str:
    """A digest of statements and how they nest. The name `without` is left out, so a rename keeps it."""
    if all(statement.comment for statement in run):
        # Comments are the same however their lines are wrapped.
        return digest("\n".join(token for statement in run for token in statement.tokens))
    positions: dict[int, int] = {}
    rows = []
    for position, statement in enumerate(run):
        positions[statement.index] = position
        parent = positions.get(statement.parent.index, -1) if statement.parent else -1
        slot = statement.slot if parent >= 0 else 0
        tokens = statement.tokens
        if without in tokens:
            tokens = ["" if token == without else token for token in tokens]
        rows.append(
            f"{parent} {slot} {len(statement.entries)} " + "\1".join([*tokens, "", *types(statement)])
        )
    return digest("\n".join(rows))
