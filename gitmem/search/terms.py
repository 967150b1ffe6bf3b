"""Turns text into the terms that lexical search compares."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
# Compiling these two takes half as long as starting Python, so they wait for a text that is not ASCII.
WORD = rf"[{CJK}]+|[^\W{CJK}]+"
UNSPACED = rf"[{CJK}]"
IDENTIFIER_BREAK = re.compile(r"_+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
LAST_KANA = "\u30ff"
LONGEST_TERM = 64

STOP_WORDS = frozenset(
    """
    a about also am an and any are as at be been being but by can could d did do does doing for from had has
    have he her hers him his how i if in into is it its ll m may me might my of on or our ours re s shall she
    should so some t than that the their them then there these they this those to us ve was we were what when
    where which while who whom whose why will with would you your
    aber als auch auf aus bei das dass dem den der des die ein eine einem einen einer eines er es für ich im
    ist oder sich sie sind und vom von wann warum welche welcher welches wer werden wie wir wird wo zu zum zur
    """.split()  # noqa: SIM905
)


def terms(text: str) -> list[str]:
    """Stems of words and of identifiers' parts, and character pairs for scripts that use no spaces."""
    words = re.findall(r"\w+" if text.isascii() else WORD, unicodedata.normalize("NFKC", text))
    return [term for word in words for term in _word_terms(word)]


@lru_cache(maxsize=20_000)
def _word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii() and re.match(UNSPACED, word):
        # One ideograph or syllable block is often a word; one kana is only a sound.
        return (
            *(character for character in word if character > LAST_KANA),
            *(word[i : i + 2] for i in range(len(word) - 1)),
        )
    parts = [part.casefold() for part in IDENTIFIER_BREAK.split(word) if part]
    # The whole identifier as well, spelled so that `max_retries` equals `maxRetries`.
    whole = ["".join(parts)] if len(parts) > 1 else []
    return tuple(_stem(part[:LONGEST_TERM]) for part in parts + whole if part not in STOP_WORDS)


def _stem(word: str) -> str:
    """Apply both stemmers, since a query of two words does not reveal its language."""
    # A stemmer must not be shared between threads, and is cheap to make without its own cache.
    return str(Stemmer.Stemmer("german", 0).stemWord(Stemmer.Stemmer("english", 0).stemWord(word)))
