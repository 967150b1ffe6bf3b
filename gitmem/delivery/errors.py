"""Finds the memories that explain a command's failure. They quote the error, so words are enough.

Any two texts about one project share words. What tells a lesson from its neighbours is a phrase of the message, or the
name of the test that failed.
"""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from pathlib import Path

from gitmem.delivery.error_lines import error_lines
from gitmem.delivery.prompts import Fit
from gitmem.search import overlap
from gitmem.search.terms import STOP_WORDS, terms, words

# A score counts the rare words that a memory shares with the message, and adds these.
_FOR_A_SCRAP = 0.75  # a part of a name, or a word of a frame
_FOR_A_COMMAND_WORD, _MOST_COMMAND_WORDS = 1.6, 2
_FOR_A_PHRASE_WORD, _LONGEST_PHRASE = 0.75, 6
_FOR_A_TEST = 4.0
_FOR_A_QUOTATION = 1.5  # It counts against a memory that quotes only other messages.
_LEAST_SCORE = 4.7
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
_COMMON_TERMS = frozenset(terms(_COMMONPLACE))
_NO_CLUES = STOP_WORDS.union(_COMMONPLACE.split())
_QUOTATION = re.compile(r'"([^"\n]+ [^"\n]+)"')
# Frames, echoed commands and paths say where an error was, and not what.
_PLACE = re.compile(
    r'^File ".*|^at \S.*|^(\[\w+\] )?[$+] .*|^> .*(--|@\d).*|\S*[/\\]\S*|\b[\w-]+\.[a-z]{1,4}:\d[\d:]*'
)
_TEST_NAME = re.compile(r"\b(?:test_\w+|Test[A-Z]\w+|\w+Test)\b(?!\.\w)")  # and no file's


class _Failure:
    def __init__(self, command: str, output: str) -> None:
        lines = error_lines(output)
        self.text = "\n".join(lines)
        self.messages = [_PLACE.sub(" ", line) for line in lines]
        self.names = _names("\n".join(self.messages))
        self.scraps = _clues(self.text)
        self.command = _clues(command[:_COMMAND_CHARACTERS]) - self.scraps

    def by_words(self, text: str, rarity: Mapping[str, float]) -> float:
        def worth(shared: set[str]) -> float:
            return sum(rarity.get(term, 0) for term in shared)

        own, names = _clues(text), self.names & _names(text)
        discount = _discount(own, _USUAL_MEMORY_TERMS) * _discount(
            self.scraps | self.command, _USUAL_ERROR_TERMS
        )
        in_output = worth(names) + _FOR_A_SCRAP * worth(self.scraps & own - names)
        in_command = min(worth(self.command & own), _MOST_COMMAND_WORDS)
        return discount * in_output + _FOR_A_COMMAND_WORD * in_command

    def by_phrases(self, text: str) -> float:
        def is_shared(size: int) -> bool:
            return bool(_phrases(self.messages, size) & _phrases(text.split("\n"), size))

        longest = max(takewhile(is_shared, range(1, _LONGEST_PHRASE + 1)), default=0)
        tests = set(_TEST_NAME.findall(self.text)).intersection(_TEST_NAME.findall(text))
        return _FOR_A_PHRASE_WORD * longest + _FOR_A_TEST * bool(tests)

    def by_quotations(self, text: str) -> float:
        said = set(words(self.text.lower()))
        are_here = [said.issuperset(words(quotation.lower())) for quotation in _QUOTATION.findall(text)]
        if not are_here:
            return 0
        return _FOR_A_QUOTATION if any(are_here) else -_FOR_A_QUOTATION


def fits(index_directory: Path, command: str, output: str) -> list[Fit]:
    """The best first."""
    failure = _Failure(command, output)
    rarity, texts = overlap.sharing(
        index_directory, failure.scraps | failure.command, "memories", _MOST_WEIGHED
    )
    found = []
    for number, text in texts.items():
        score = failure.by_words(text, rarity) + failure.by_phrases(text) + failure.by_quotations(text)
        found.append(Fit(number, score, _LEAST_SCORE))
    return sorted(found, key=lambda fit: -fit.score)


def _clues(text: str) -> set[str]:
    """Its terms, without scraps such as the `e` before pytest's messages."""
    return {term for term in terms(text) if len(term) > 2 or not term.isascii()} - _COMMON_TERMS


def _names(text: str) -> set[str]:
    """One term for each word, so that `WebSocketServer` does not count four times."""
    return {term for word in words(text) for term in terms(word)[-1:]} & _clues(text)


def _discount(clues: set[str], usual: int) -> float:
    return math.sqrt(usual / max(len(clues), usual))


def _phrases(lines: Iterable[str], size: int) -> set[tuple[str, ...]]:
    """The runs of so many words that hold a clue."""
    found = set()
    for said in (words(line.lower()) for line in lines):
        for start in range(len(said) - size + 1):
            phrase = tuple(said[start : start + size])
            if any(word not in _NO_CLUES and len(word) > 1 and not word.isdigit() for word in phrase):
                found.add(phrase)
    return found
