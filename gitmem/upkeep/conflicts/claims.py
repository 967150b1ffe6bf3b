"""Reads what a text claims: its words, names, amounts and negations. Pure."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from gitmem.search.terms import CJK, terms

Amounts = dict[tuple[str, float | str], str]  # as written, by dimension and value


def word_set(listed: str) -> frozenset[str]:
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
_NEGATIONS = word_set(
    "no not never none cannot without avoid impossible unable forbidden banned prohibited "
    "nicht nie niemals kein keine keinen ohne 不"
)


class Claim(NamedTuple):
    words: tuple[str, ...]  # as written, without numbers, their units and negations
    stems: tuple[str, ...]  # one for each word; empty for a stop word
    lower: frozenset[str]  # the words in lower case
    content: frozenset[str]  # the stems of all but the stop words
    subject: frozenset[str]  # the first two of those
    names: frozenset[str]  # the stems of identifiers, paths and proper names
    amounts: Amounts
    label: str | None  # what numbers its subject: the 2 of "Pump 2 needs oil"
    affirmed: frozenset[str]  # the content of its clauses without a negation
    denied: tuple[frozenset[str], ...]  # that of each clause with one


@lru_cache(maxsize=50_000)
def read_claim(text: str) -> Claim:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    words, amounts, label = _take_out_numbers(_TOKEN.findall(_ONE_UNIT.sub(r"1 \1", text)))
    stems = tuple(_stem(word, place) for place, word in enumerate(words))
    content = frozenset(stems) - {""}
    return Claim(
        tuple(words),
        stems,
        frozenset(map(str.lower, words)),
        content,
        frozenset([*filter(None, stems)][:2]),
        content & {stems[place] for place, word in enumerate(words) if _is_name(word, place)},
        amounts,
        label,
        *_clauses(text, content),
    )


def _take_out_numbers(tokens: list[str]) -> tuple[list[str], Amounts, str | None]:
    """A claim's words, amounts and label."""
    words: list[str] = []
    amounts: Amounts = {}
    label, unit_at = None, -1
    for place, (token, following) in enumerate(pairwise([*tokens, ""])):
        number = _SPELLED.get(token.lower(), token.lower())
        value = number.lstrip("v").replace(",", "")
        if not _NUMBER.fullmatch(number):
            if place != unit_at and not _is_negation(token):
                words.append(token)
        elif following.lower() in _UNITS and value.count(".") <= 1:
            dimension, size = _UNITS[following.lower()]
            amounts[dimension, round(float(value) * size, 6)] = f"{token} {following}"
            unit_at = place + 1
        else:
            amounts["count", value] = token
            if place <= 2 and len(terms(" ".join(words))) == 1:
                label = token
    return words, amounts, label


def _clauses(text: str, content: frozenset[str]) -> tuple[frozenset[str], tuple[frozenset[str], ...]]:
    """What the text affirms, and what it denies. Two negations in a clause cancel out."""
    affirmed, denied = frozenset[str](), []
    for clause in map(_TOKEN.findall, _CLAUSE_END.split(text)):
        said = content & {"".join(terms(token)) for token in clause}
        if sum(map(_is_negation, clause)) % 2:
            denied.append(said)
        else:
            affirmed |= said
    return affirmed, tuple(denied)


def _is_negation(word: str) -> bool:
    return word.lower() in _NEGATIONS or word.lower().endswith("n't")


def _is_name(word: str, place: int) -> bool:
    return bool(_CODE.search(word)) or (place > 0 and word[0].isupper())


def _stem(word: str, place: int) -> str:
    """The A of "zone A" is a name, although it looks like a stop word."""
    is_letter = place > 0 and len(word) == 1 and word.isupper()
    return "".join(terms(word)) or (word if is_letter else "")
