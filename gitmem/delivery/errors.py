"""Finds the memories that explain a command's failure. They quote the error, so words are enough.

Any two texts about one project share words. What tells a lesson from its neighbours is a phrase of the message, or the
name of the test that failed.
"""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from gitmem.delivery.error_lines import error_lines
from gitmem.delivery.prompts import Fit
from gitmem.search import overlap
from gitmem.search.terms import STOP_WORDS, terms, words

# A score counts the rare words that a memory shares with the error, and adds these.
_FOR_A_TEST = 2.0
_FOR_A_PAIR, _MOST_PAIRS = 0.6, 3
_FOR_A_TRIPLE, _MOST_TRIPLES = 1.2, 2
_FOR_TELLING_OF_FAILURE = 1.5
_LEAST_SCORE = 4.6
_USUAL_MEMORY_TERMS, _USUAL_ERROR_TERMS = 20, 30  # A longer text shares more words by chance.
_MOST_WEIGHED = 20
_COMMAND_CHARACTERS = 200
# Most failures say these, so they do not tell which one this is.
_COMMONPLACE = """
    argument assert assertion assertionerror attribute attributeerror bash build call cannot code command directory
    error exception exit expected fail failed failure false fatal file found function get go got import importerror
    info invalid js last line missing module modulenotfounderror most must name named nameerror no none not npm null
    object ok one only pass passed py pytest python raise received recent return run set src status such test tests
    traceback true ts type typeerror undefined unexpected unknown use value valueerror want warning
"""
_NO_CLUES = STOP_WORDS.union(_COMMONPLACE.split())
# Frames, echoed commands and paths say where an error was, and not what.
_PLACE = re.compile(r'^File ".*|^at \S.*|^(\[\w+\] )?[$+] .*|\S*[/\\]\S*|\b[\w-]+\.[a-z]{1,4}:\d[\d:]*')
_TEST_NAME = re.compile(r"\b(?:test_\w+|Test[A-Z]\w+|\w+Test)\b(?!\.\w)")  # and no file's
_FAILURE = re.compile(
    r"\w(Error|Exception|Warning)\b|(?i:\b(fail|error|warn|panic|crash|fatal|hangs?\b|rais|thr[oe]w|refus|reject"
    r"|break|broke|times? out|flak|means\b|[45]\d\d\b))"
)


def fits(index_directory: Path, command: str, output: str) -> list[Fit]:
    """The best first."""
    lines = error_lines(output)
    clues = set(terms("\n".join([command[:_COMMAND_CHARACTERS], *lines]))) - set(terms(_COMMONPLACE))
    rarity, texts = overlap.sharing(index_directory, clues, "memories", _MOST_WEIGHED)
    discount = math.sqrt(min(1, _USUAL_ERROR_TERMS / max(len(clues), 1)))
    weights = {term: discount * worth for term, worth in rarity.items() if _is_word(term)}
    found = [
        Fit(number, _by_words(weights, text) + _by_quoting(lines, text), _LEAST_SCORE)
        for number, text in texts.items()
    ]
    return sorted(found, key=lambda fit: -fit.score)


def _by_words(weights: Mapping[str, float], text: str) -> float:
    own = set(terms(text))
    shared = sum(weights[term] for term in own.intersection(weights))
    return shared * math.sqrt(min(1, _USUAL_MEMORY_TERMS / max(len(own), 1)))


def _by_quoting(lines: list[str], text: str) -> float:
    messages = [_PLACE.sub(" ", line) for line in lines]
    pairs, triples = (_phrases(messages, size) & _phrases([text], size) for size in (2, 3))
    tests = set(_TEST_NAME.findall("\n".join(lines))).intersection(_TEST_NAME.findall(text))
    return (
        _FOR_A_TEST * bool(tests)
        + _FOR_A_PAIR * min(len(pairs), _MOST_PAIRS)
        + _FOR_A_TRIPLE * min(len(triples), _MOST_TRIPLES)
        + _FOR_TELLING_OF_FAILURE * bool(_FAILURE.search(text))
    )


def _phrases(lines: Iterable[str], size: int) -> set[tuple[str, ...]]:
    """The runs of so many words that hold a clue."""
    found = set()
    for said in (words(line.lower()) for line in lines):
        for start in range(len(said) - size + 1):
            phrase = tuple(said[start : start + size])
            if any(word not in _NO_CLUES and len(word) > 1 and not word.isdigit() for word in phrase):
                found.add(phrase)
    return found


def _is_word(term: str) -> bool:
    """As against the `e` before pytest's messages, or a line number."""
    return len(term) > 2 or not term.isascii()
