"""Fingerprint a statement, and measure how far another statement is from that fingerprint."""

from collections.abc import Iterator, Sequence, Set
from itertools import islice

from gitmem.evidence.anchor import LIST, MAX_DIGIT, MENTION, SUBJECT, SUPPORT, Fingerprint, Region
from gitmem.evidence.digests import KEY_WIDTH, TOKEN_WIDTH, keys_in, pack, short, tokens_in, unpack
from gitmem.evidence.named_terms import token_keys
from gitmem.evidence.scopes import Scope
from gitmem.evidence.traits import Traits

INTACT = 0.0
CLOSE = 0.5  # Below this distance, two statements say much the same.
GONE = 1.0

# What each kind of change adds to the distance.
_EDITED = 0.1  # Any change of a token.
_OTHER_OWNER = 0.7  # It is now in another method of the linked class.
_NEW_GUARD = 0.2  # `audit()` is now under an `if`.
_REORDERED = 0.7  # `a - b` became `b - a`, or brackets moved.
_LOST_VALUE = 0.7  # `wait(30)` became `wait()`.
_NEW_VALUE = 0.4  # `wait()` became `wait(30)`.
_NEW_NEGATION = 0.2  # The new value is `not`.
_NEW_NAME = 0.2  # `wait(30)` became `wait(30, jitter)`.
# A statement that only mentions what the text names may change more.
_MENTION_LOST_VALUE = 0.6
_MENTION_LOST_NAMES = 0.4

_NEGATIONS = tokens_in(pack(("not", "!"), TOKEN_WIDTH))
_EXACT_OVERLAP = 3  # In choosing lines to show, an identifier of the text counts for this many words.


def fingerprint(
    traits: Traits, scope: Scope, *, role: str, importance: float, exact: Set[str], words: Set[str]
) -> Fingerprint:
    """`exact` and `words` are the keys that the statement shares with the text."""
    made = Fingerprint(
        role=role,
        weight=max(1, round(MAX_DIGIT * importance)),
        copies=1,
        digest=traits.list_digest if role == LIST else traits.digest,
        owner=traits.owner,
        first_token=traits.first_token,
        sorted_tokens=traits.sorted_tokens,
        guards=traits.guards,
        exact=pack(exact, KEY_WIDTH),
        words=pack(words, KEY_WIDTH),
        values=traits.values,
        names=traits.names,
    )
    if role == MENTION:
        return made
    copies = islice(intact_copies(made, scope.with_mark(traits.mark), traits.digest), MAX_DIGIT)
    return made._replace(copies=len(list(copies)))


def intact_copies(old: Fingerprint, run: Sequence[Traits], digest: str) -> Iterator[int]:
    """The positions of the statements with this digest that match the fingerprint in full."""
    return (at for at, new in enumerate(run) if new.digest == digest and distance(old, new) == INTACT)


def distance(old: Fingerprint, new: Traits) -> float:
    """From INTACT to GONE, at which the statement no longer says what the text took from it."""
    if old.role != SUPPORT and not keys_in(old.exact) <= new.key_digests:
        return GONE
    if old.role == LIST:
        return INTACT if old.digest == new.list_digest and old.owner == new.owner else GONE
    if old.digest == new.digest:
        # A digest leaves out type annotations, but the text may name one.
        return _displacement(old, new) if shared_keys(old) <= new.key_digests else GONE
    if old.role == SUBJECT or not (shared_keys(old) or old.names or old.values):
        return GONE
    return _edit_distance(old, new)


def shared_keys(old: Fingerprint) -> frozenset[str]:
    """What the statement had in common with the text."""
    return keys_in(old.exact + old.words)


def _displacement(old: Fingerprint, new: Traits) -> float:
    if old.owner != new.owner:
        return _OTHER_OWNER
    return _NEW_GUARD if old.guards < new.guards else INTACT


def _edit_distance(old: Fingerprint, new: Traits) -> float:
    least = max(_displacement(old, new), _EDITED)
    lost_keys = _share_lost(shared_keys(old), new.key_digests)
    lost_names = _share_lost(tokens_in(old.names), tokens_in(new.names))
    lost_values = tokens_in(old.values) - tokens_in(new.values)
    if old.role == MENTION:
        for_values = _MENTION_LOST_VALUE if lost_values else INTACT
        return max(least, lost_keys, _MENTION_LOST_NAMES * lost_names, for_values)
    if old.sorted_tokens == new.sorted_tokens and old.names == new.names:
        return max(least, _REORDERED)
    total = least + lost_keys + lost_names
    new_values = tokens_in(new.values) - tokens_in(old.values)
    if lost_values:
        total += _LOST_VALUE
    if new_values:
        total += _NEW_VALUE
    if new_values & _NEGATIONS:
        total += _NEW_NEGATION
    if tokens_in(new.names) - tokens_in(old.names):
        total += _NEW_NAME
    return min(GONE, total)


def _share_lost(then: Set[str], now: Set[str]) -> float:
    return len(then - now) / len(then) if then else 0.0


def overlap(region: Region, line: str) -> int:
    """How much a line of source has to do with the text that a region was anchored for."""
    keys = {short(key, KEY_WIDTH) for key in token_keys(line)}

    def count(packed: str) -> int:
        return len(keys.intersection(unpack(packed, KEY_WIDTH)))

    in_evidence = sum(_EXACT_OVERLAP * count(old.exact) + count(old.words) for old in region.fingerprints)
    return in_evidence + count(region.denied) + count(region.unseen)
