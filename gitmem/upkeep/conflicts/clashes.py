"""Says from their wording whether two close texts clash. Pure.

Sentence vectors cannot: they put "safe to retry" and "not safe to retry" side by side. Two texts clash when
they speak of the same thing, in the same setting, and differ in a number, a negation, an order or one choice.
"""

import re
from collections.abc import Set
from itertools import compress, takewhile
from typing import Literal

from gitmem.upkeep.conflicts.claims import Claim, read_claim, word_set

# A text with one of these can say the same thing with a negation or without.
_HEDGES = word_set("only until unless except instead rather nur erst")
# After these comes one of many: supporting German does not rule out Spanish.
_LISTING = word_set("supports includes contains shows lists accepts offers provides handles covers has")
_CHANGES = re.compile(r"\b(?:now|no longer|any ?more|switched|moved|migrated)\b", re.IGNORECASE)
_ORDERINGS = word_set("before after over than from to into instead vor nach")
_SETTINGS = word_set(
    "production prod staging development dev local locally ci sandbox linux macos windows android ios "
    "chrome firefox safari"
)
_OPPOSITES = [
    tuple(map(word_set, pair.split("/")))
    for pair in (
        "before vor/after nach",
        "enable enables enabled on/disable disables disabled off",
        "include includes included/exclude excludes excluded omits",
        "allow allows allowed accepts accepted/deny denies denied rejects rejected blocks blocked",
        "required mandatory/optional",
        "true/false",
        "open opens/close closes closed",
        "keep keeps kept retained/delete deletes deleted discarded",
        "public/private",
        "first/last",
        "ascending/descending",
        "sync synchronous synchronously/async asynchronous asynchronously",
        "automatic automatically/manual manually",
    )
]
_NEGATING_PREFIXES = ("un", "in", "non", "dis")
# The shares of the shorter text's words that the other must have too.
_SAME_SUBJECT = 0.5
_SAME_BUT_FOR_OPPOSITES = 0.6
_SHORT_SWAP = 2  # words

# How the texts disagree; False if both may be true; None to leave it to the next rule.
Ruling = str | Literal[False] | None


class TextPair:
    """What the rules ask about an older text `a` and a newer one `b`."""

    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.a, self.b = a, b = read_claim(old), read_claim(new)
        self.only_a, self.only_b = a.lower - b.lower, b.lower - a.lower
        self.gone, self.come, self.common_start = _replaced(a, b)
        self.one_swap = bool(self.gone and self.come) and max(len(self.gone), len(self.come)) <= _SHORT_SWAP
        self.rival_names = bool(a.names - b.content and b.names - a.content)
        self.shared = len(a.content & b.content) / max(min(len(a.content), len(b.content)), 1)

    @property
    def same_subject(self) -> bool:
        """With one stretch of words swapped, a number or a negation that differs too is about something else."""
        overlap = self.a.subject & self.b.content or self.b.subject & self.a.content
        return bool(overlap) and self.shared >= _SAME_SUBJECT and not (self.rival_names or self.one_swap)


def other_setting(pair: TextPair) -> Ruling:
    """Both hold: "5 workers in staging" and "50 workers in production"."""
    return False if pair.only_a & _SETTINGS and pair.only_b & _SETTINGS else None


def other_label(pair: TextPair) -> Ruling:
    """Both hold: "Rack 1 draws 4 amps" and "Rack 2 draws 9 amps"."""
    a, b = pair.a, pair.b
    more_differs = len(_rival_amounts(a, b)) > 1 or a.content != b.content
    return False if a.label and b.label and a.label != b.label and more_differs else None


def other_amount(pair: TextPair) -> Ruling:
    """A clash: "expire after 24 hours" and "expire after 3 days"."""
    changes = [*zip(_rival_amounts(pair.a, pair.b), _rival_amounts(pair.b, pair.a), strict=False)]
    if not changes:
        return None
    return pair.same_subject and ", ".join(f"{old} → {new}" for old, new in changes[:3])


def one_is_negated(pair: TextPair) -> Ruling:
    """A clash: "safe to restart" and "not safe to restart". Not so "safe" and "not unsafe"."""
    if not (_denies(pair.a, pair.b) or _denies(pair.b, pair.a)):
        return None
    reworded = (pair.only_a | pair.only_b) & _HEDGES or _opposites(pair.only_a, pair.only_b)
    return pair.same_subject and not reworded and "one is negated"


def other_negation(pair: TextPair) -> Ruling:
    """Both hold when one denies something that the other does not say: "Use tabs" and "Never use spaces"."""
    return False if bool(pair.a.denied) != bool(pair.b.denied) and not _CHANGES.search(pair.new) else None


def opposite_words(pair: TextPair) -> Ruling:
    """A clash: "Query caching is enabled" and "Query caching is disabled". Not so "A before B" and "B after A"."""
    opposite = _opposites(pair.only_a, pair.only_b)
    if opposite is None:
        return None
    same_claim = pair.shared >= _SAME_BUT_FOR_OPPOSITES and not (pair.rival_names or _swapped(pair.a, pair.b))
    return same_claim and opposite


def reversed_order(pair: TextPair) -> Ruling:
    """A clash: "migrate before deploying" and "deploy before migrating"."""
    return "the order is reversed" if _swapped(pair.a, pair.b) else None


def one_of_many(pair: TextPair) -> Ruling:
    """Both hold: "supports Opus" and "supports Vorbis"."""
    return False if pair.a.lower & pair.b.lower & _LISTING else None


def other_subject(pair: TextPair) -> Ruling:
    """Both hold when their first words differ: "The queue uses Redis" and "The cache uses Redis"."""
    return None if pair.a.subject <= pair.b.content and pair.b.subject & pair.a.content else False


def other_choice(pair: TextPair) -> Ruling:
    """A clash: "The job queue is backed by Redis" and "The job queue is backed by Kafka"."""
    after_subject = pair.common_start >= 2
    return f"{' '.join(pair.gone)} → {' '.join(pair.come)}" if pair.one_swap and after_subject else None


def reports_a_change(pair: TextPair) -> Ruling:
    """A clash: "The linter runs in the hook" and "The linter now runs once per push"."""
    is_news = _CHANGES.search(pair.new) and not _CHANGES.search(pair.old)
    return "the newer one reports a change" if is_news and pair.shared >= _SAME_SUBJECT else None


# The first with a ruling decides.
RULES = (
    other_setting,
    other_label,
    other_amount,
    one_is_negated,
    other_negation,
    opposite_words,
    reversed_order,
    one_of_many,
    other_subject,
    other_choice,
    reports_a_change,
)


def clash(old: str, new: str) -> str | None:
    """How the two disagree, such as `24 hours → 72 hours`; None if both may well be true."""
    return _first_ruling(TextPair(old, new)) or None


def alike(a: str, b: str) -> bool:
    """Whether two close texts may be one fact: no clash, and no names or numbers that set them apart."""
    pair = TextPair(a, b)
    ours, theirs = pair.a.amounts.keys(), pair.b.amounts.keys()
    set_apart = pair.rival_names or pair.one_swap or (ours - theirs and theirs - ours)
    return not (set_apart or other_setting(pair) is False or _first_ruling(pair))


def _first_ruling(pair: TextPair) -> Ruling:
    rulings = (rule(pair) for rule in RULES)
    return next((ruling for ruling in rulings if ruling is not None), None)


def _mostly(part: frozenset[str], whole: frozenset[str]) -> bool:
    return bool(part) and 3 * len(part & whole) >= 2 * len(part)


def _denies(a: Claim, b: Claim) -> bool:
    """Whether a negated clause of `a` is something that `b` says without a negation."""
    return any(
        _mostly(clause, b.affirmed)
        and not any(_mostly(clause, other) or _mostly(other, clause) for other in b.denied)
        for clause in a.denied
    )


def _rival_amounts(a: Claim, b: Claim) -> list[str]:
    """Those of `a` in whose place `b` has another of the same dimension: 5 tries do not rival 30 seconds."""
    dimensions = {dimension for dimension, _ in b.amounts.keys() - a.amounts.keys()}
    return [written for key, written in a.amounts.items() if key not in b.amounts and key[0] in dimensions]


def _replaced(a: Claim, b: Claim) -> tuple[list[str], list[str], int]:
    """The words left of each once a common start and end are taken off, and the length of that start."""
    x, y = ([*filter(None, claim.stems)] for claim in (a, b))
    start = _common_start(x, y)
    end = _common_start(x[start:][::-1], y[start:][::-1])
    middle_a, middle_b = slice(start, len(x) - end), slice(start, len(y) - end)
    if set(x[middle_a]) == set(y[middle_b]):
        return [], [], start
    return [*compress(a.words, a.stems)][middle_a], [*compress(b.words, b.stems)][middle_b], start


def _common_start(x: list[str], y: list[str]) -> int:
    return len([*takewhile(bool, map(str.__eq__, x, y))])


def _opposites(only_a: Set[str], only_b: Set[str]) -> str | None:
    for one, other in _OPPOSITES:
        for x, y in ((one, other), (other, one)):
            if only_a & x and only_b & y:
                return f"{min(only_a & x)} → {min(only_b & y)}"
    changes = _with_prefix(only_a, only_b) + [pair[::-1] for pair in _with_prefix(only_b, only_a)]
    return " → ".join(changes[0]) if changes else None


def _with_prefix(words: Set[str], others: Set[str]) -> list[tuple[str, str]]:
    """Pairs such as "safe" and "unsafe"."""
    pairs = ((word, prefix + word) for word in words if len(word) > 3 for prefix in _NEGATING_PREFIXES)
    return sorted(pair for pair in pairs if pair[1] in others)


def _swapped(a: Claim, b: Claim) -> bool:
    """Whether words changed sides around one such as "before", in both directions."""
    if len(a.content ^ b.content) > 2:
        return False
    halves = []
    for claim in (a, b):
        places = [place for place, word in enumerate(claim.words) if word.lower() in _ORDERINGS]
        stems = claim.stems
        halves.append(
            [(claim.words[p].lower(), set(stems[:p]) - {""}, set(stems[p + 1 :]) - {""}) for p in places]
        )
    return any(
        (left_a - right_a) & (right_b - left_b) and (right_a - left_a) & (left_b - right_b)
        for (word_a, left_a, right_a), (word_b, left_b, right_b) in zip(*halves, strict=False)
        if word_a == word_b or _opposites({word_a}, {word_b})
    )
