"""Turns text into the terms that lexical search compares."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
# Compiling a pattern with these takes half as long as starting Python, so it waits for a text that is not ASCII.
UNSPACED = rf"[{CJK}]"
PLAIN_WORD = re.compile(r"\w+")
JOINING = re.compile("[.,:;'\u2019]")  # ICU keeps `größe.py` in one piece.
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
    return [term for word in words(text) for term in _word_terms(word)]


def words(text: str) -> list[str]:
    """By ICU's word breaks, which keep combining marks and know the words of Thai, Lao, Khmer and Burmese."""
    text = unicodedata.normalize("NFKC", text)
    return [word for chunk in text.split() for word in _words_between_spaces(chunk)]


def _words_between_spaces(chunk: str) -> list[str]:
    if chunk.isascii() or not any(_is_letter_or_mark(character) for character in chunk if character > "\x7f"):
        return PLAIN_WORD.findall(chunk)
    from icu4py.breakers import WordBreaker

    # Chinese, Japanese and Korean stay in runs: pairs of their characters find more than a dictionary's words do.
    parts = re.split(f"({UNSPACED}+)", chunk)
    others = WordBreaker(JOINING.sub(" ", " ".join(parts[::2])), "und")
    return [*parts[1::2], *(word for word in others if word[0].isalnum() or word[0] == "_")]


def _is_letter_or_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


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
