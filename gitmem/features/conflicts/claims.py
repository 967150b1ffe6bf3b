"""Says from their wording whether two close texts clash. Pure.

Sentence vectors cannot: they put "safe to retry" and "not safe to retry" side by side. Two texts clash when
they speak of the same thing, in the same setting, and differ in a number, a negation, an order or one choice.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from gitmem.search.terms import CJK, terms


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_TOKEN = re.compile(rf"[{CJK}]|v?\d+(?:[.,]\d+)*|%|[^\W{CJK}]+(?:[./'][^\W{CJK}]+)*")
_NUMBER = re.compile(r"v?\d[\d.,]*")
_CLAUSE_END = re.compile(r"[,;:.!?](?:\s|$)|[，；。\n]|\b(?:but|because|since|so|or else|otherwise)\b")
_ONE_UNIT = re.compile(r"(?<!half )\b(?:an?|one|every|each) (minute|hour|day|week|month|year)\b")
_CODE = re.compile(r"[_/.]|[a-z][A-Z]")
_SPELLED = {
    word: str(value)
    for value, word in enumerate("two three four five six seven eight nine ten eleven twelve".split(), 2)  # noqa: SIM905
} | {"twice": "2", "fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60", "ninety": "90"}
_UNITS = {
    spelling: (dimension, size)
    for dimension, size, spellings in (
        ("time", 0.001, "ms millisecond milliseconds"),
        ("time", 1, "s sec secs second seconds sekunden 秒"),
        ("time", 60, "min mins minute minutes minuten 分"),
        ("time", 3600, "h hour hours stunden"),
        ("time", 86_400, "d day days tage tagen 日 天"),
        ("time", 604_800, "week weeks wochen 週"),
        ("time", 2_628_000, "month months monate"),
        ("time", 31_536_000, "year years jahre 年"),
        ("size", 2**10, "kb kib"),
        ("size", 2**20, "mb mib"),
        ("size", 2**30, "gb gib"),
        ("size", 2**40, "tb tib"),
        ("share", 1, "% percent"),
    )
    for spelling in spellings.split()
}
_NEGATIONS = _words(
    "no not never none cannot without avoid impossible unable forbidden banned prohibited "
    "nicht nie niemals kein keine keinen ohne 不"
)
# A text with one of these can say the same thing with a negation or without.
_HEDGES = _words("only until unless except instead rather nur erst")
# After these comes one of many: supporting German does not rule out Spanish.
_LISTING = _words("supports includes contains shows lists accepts offers provides handles covers has")
_CHANGES = re.compile(r"\b(?:now|no longer|any ?more|switched|moved|migrated)\b", re.IGNORECASE)
_ORDERINGS = _words("before after over than from to into instead vor nach")
_SETTINGS = _words(
    "production prod staging development dev local locally ci sandbox linux macos windows android ios "
    "chrome firefox safari"
)
_OPPOSITES = [
    tuple(map(_words, pair.split("/")))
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


class _Claim(NamedTuple):
    words: tuple[str, ...]  # as written, without numbers, their units and negations
    stems: tuple[str, ...]  # one for each word; empty for a stop word
    content: frozenset[str]
    names: frozenset[str]  # identifiers, paths and proper names
    amounts: dict[tuple[str, float | str], str]  # as written, by dimension and value
    label: str | None  # what numbers its subject: the 2 of "Pump 2 needs oil"
    affirmed: frozenset[str]  # the content of its clauses without a negation
    denied: tuple[frozenset[str], ...]  # that of each clause with one


def clash(old: str, new: str) -> str | None:
    """How the two disagree, such as `24 hours → 72 hours`; None if both may well be true."""
    a, b = _claim(old), _claim(new)
    lower_a, lower_b = ({word.lower() for word in claim.words} for claim in (a, b))
    only_a, only_b = lower_a - lower_b, lower_b - lower_a
    if only_a & _SETTINGS and only_b & _SETTINGS:
        return None
    gone, come, place = _replaced(a, b)
    one_swap = bool(gone and come) and max(len(gone), len(come)) <= 2
    rival_names = a.names - b.content and b.names - a.content
    shared = len(a.content & b.content) / max(min(len(a.content), len(b.content)), 1)
    # One stretch of words swapped, and then a number or a negation too: that is another subject.
    same_subject = shared >= 0.5 and not rival_names and not one_swap
    same_subject = same_subject and bool(_opening(a) & b.content or _opening(b) & a.content)
    before, after = _rival_amounts(a, b), _rival_amounts(b, a)
    if a.label and b.label and a.label != b.label and (len(before) > 1 or a.content != b.content):
        return None
    if before and after:
        changes = ", ".join(f"{x} → {y}" for x, y in list(zip(before, after, strict=False))[:3])
        return changes if same_subject else None
    opposite, swapped = _opposites(only_a, only_b), _swapped(a, b)
    if _denies(a, b) or _denies(b, a):
        hedged = (only_a | only_b) & _HEDGES
        return "one is negated" if same_subject and not (hedged or opposite) else None
    if bool(a.denied) != bool(b.denied) and not _CHANGES.search(new):
        return None
    if opposite:
        return opposite if shared >= 0.6 and not (swapped or rival_names) else None
    if swapped:
        return "the order is reversed"
    # The first words name the subject, so a difference there makes a fact about something else.
    if lower_a & lower_b & _LISTING or not (_opening(a) <= b.content and _opening(b) & a.content):
        return None
    if one_swap and place >= 2:
        return f"{' '.join(gone)} → {' '.join(come)}"
    if rival_names and _mostly(a.content - a.names, b.content):
        return f"{_own_names(a, b)} → {_own_names(b, a)}"
    if shared >= 0.5 and _CHANGES.search(new) and not _CHANGES.search(old):
        return "the newer one reports a change"
    return None


def alike(a: str, b: str) -> bool:
    """Whether two close texts may be one fact: no clash, and no names or numbers that set them apart."""
    x, y = _claim(a), _claim(b)
    settings = [{word.lower() for word in claim.words} & _SETTINGS for claim in (x, y)]
    gone, come, _ = _replaced(x, y)
    return not (
        clash(a, b)
        or (x.names - y.content and y.names - x.content)
        or (x.amounts.keys() - y.amounts.keys() and y.amounts.keys() - x.amounts.keys())
        or (settings[0] - settings[1] and settings[1] - settings[0])
        or (gone and come and max(len(gone), len(come)) <= 2)
    )


@lru_cache(maxsize=50_000)
def _claim(text: str) -> _Claim:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    tokens = _TOKEN.findall(_ONE_UNIT.sub(r"1 \1", text))
    words: list[str] = []
    amounts: dict[tuple[str, float | str], str] = {}
    label, unit_at = None, -1
    for place, token in enumerate(tokens):
        lower = token.lower()
        if _NUMBER.fullmatch(number := _SPELLED.get(lower, lower)):
            following = tokens[place + 1] if place + 1 < len(tokens) else ""
            value = number.lstrip("v").replace(",", "")
            if (unit := _UNITS.get(following.lower())) and value.count(".") <= 1:
                amounts[unit[0], round(float(value) * unit[1], 6)] = f"{token} {following}"
                unit_at = place + 1
            else:
                amounts["count", value] = token
                label = token if place <= 2 and len(terms(" ".join(words))) == 1 else label
        elif place != unit_at and not _is_negation(lower):
            words.append(token)
    stems = tuple("".join(terms(word)) or _letter(word, place) for place, word in enumerate(words))
    names = (
        stem
        for place, (word, stem) in enumerate(zip(words, stems, strict=True))
        if _CODE.search(word) or (place and word[0].isupper())
    )
    affirmed: set[str] = set()
    denied = []
    for clause in map(_TOKEN.findall, _CLAUSE_END.split(text)):
        said = {"".join(terms(token)) for token in clause}.intersection(stems) - {""}
        if sum(_is_negation(token.lower()) for token in clause) % 2:
            denied.append(frozenset(said))
        else:
            affirmed |= said
    content = frozenset(stems) - {""}
    return _Claim(
        tuple(words),
        stems,
        content,
        content.intersection(names),
        amounts,
        label,
        frozenset(affirmed),
        tuple(denied),
    )


def _is_negation(word: str) -> bool:
    return word in _NEGATIONS or word.endswith("n't")


def _letter(word: str, place: int) -> str:
    """The A of "zone A" is a name, although it looks like a stop word."""
    return word if place and len(word) == 1 and word.isupper() else ""


def _mostly(part: frozenset[str], whole: frozenset[str]) -> bool:
    return bool(part) and 3 * len(part & whole) >= 2 * len(part)


def _denies(a: _Claim, b: _Claim) -> bool:
    """Whether a negated clause of `a` is something that `b` says without a negation."""
    return any(
        _mostly(clause, b.affirmed)
        and not any(_mostly(clause, other) or _mostly(other, clause) for other in b.denied)
        for clause in a.denied
    )


def _rival_amounts(a: _Claim, b: _Claim) -> list[str]:
    """Those of `a` in whose place `b` has another of the same dimension: 5 tries do not rival 30 seconds."""
    dimensions = {dimension for dimension, _ in b.amounts.keys() - a.amounts.keys()}
    return [written for key, written in a.amounts.items() if key not in b.amounts and key[0] in dimensions]


def _opening(claim: _Claim) -> set[str]:
    return set([stem for stem in claim.stems if stem][:2])


def _own_names(a: _Claim, b: _Claim) -> str:
    own = a.names - b.content
    return " ".join([word for word, stem in zip(a.words, a.stems, strict=True) if stem in own][:3])


def _replaced(a: _Claim, b: _Claim) -> tuple[list[str], list[str], int]:
    """What is left of each once a common start and end are taken off, and the length of that start."""
    x, y = ([(stem, word) for stem, word in zip(c.stems, c.words, strict=True) if stem] for c in (a, b))
    start = 0
    while start < min(len(x), len(y)) and x[start][0] == y[start][0]:
        start += 1
    x, y = x[start:], y[start:]
    while x and y and x[-1][0] == y[-1][0]:
        del x[-1], y[-1]
    if {stem for stem, _ in x} == {stem for stem, _ in y}:
        return [], [], start
    return [word for _, word in x], [word for _, word in y], start


def _opposites(only_a: set[str], only_b: set[str]) -> str | None:
    for one, other in _OPPOSITES:
        for x, y in ((one, other), (other, one)):
            if only_a & x and only_b & y:
                return f"{min(only_a & x)} → {min(only_b & y)}"
    for x_words, y_words in ((only_a, only_b), (only_b, only_a)):
        for word in sorted(x_words):
            if len(word) > 3 and (
                found := {prefix + word for prefix in ("un", "in", "non", "dis")} & y_words
            ):
                return f"{word} → {min(found)}" if x_words is only_a else f"{min(found)} → {word}"
    return None


def _swapped(a: _Claim, b: _Claim) -> bool:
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
