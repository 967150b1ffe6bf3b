"""Finds the memories that explain a command's failure. They quote the error, so words are enough."""

import re
from pathlib import Path

from gitmem.delivery.error_lines import error_lines
from gitmem.search import overlap
from gitmem.search.terms import terms

_LEAST_SCORE = 2.8
_SHARE_OF_BEST = 0.8
_MOST_MEMORIES = 2
_USUAL_TERMS = 40  # A longer error shares more words with any memory, and has to score higher.
_COMMAND_CHARACTERS = 200
# Most failures say these, so they hardly tell which one this is.
_COMMONPLACE = """assert assertion cannot code command error exception exit expected fail failure fatal file found
    info js line no not pass py run src status such test traceback ts warning"""
_COMMONPLACE_WEIGHT = 0.25
_SCRAP = re.compile(r".|\d\d")  # the `e` before pytest's messages, or a line number


def explaining(index_directory: Path, command: str, output: str) -> list[int]:
    """The numbers of the records that fit best, if any fits well."""
    commonplace = set(terms(_COMMONPLACE))
    weights = {
        term: _COMMONPLACE_WEIGHT if term in commonplace or _SCRAP.fullmatch(term) else 1.0
        for term in terms("\n".join([command[:_COMMAND_CHARACTERS], *error_lines(output)]))
    }
    scores = overlap.scores(index_directory, weights, "memories")
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MOST_MEMORIES]
    least = _LEAST_SCORE * max(1, len(weights) / _USUAL_TERMS) ** 0.5
    return [number for number in best if scores[number] >= max(least, _SHARE_OF_BEST * scores[best[0]])]
