"""Finds what went wrong in a command's output."""

import re

_SCANNED_CHARACTERS = 20_000  # at each end
_MOST_LINES = 8
_LAST_LINES = 3
_LINE_CHARACTERS = 300
_COLOUR = r"\x1b\[[\d;]*[A-Za-z]"
# As tools write it: `TypeError: x`, `error[E0425]:`, `error TS2551:`, `FAILED test_x`, `npm ERR!`, pytest's `E   `.
_STATES_ERROR = (
    r"(?:Error|Exception|\berror(?:\[\w+\]| \w+\d)?|\bfatal|\bpanic):"
    r"|\b(?:ERROR|FATAL|FAIL|FAILED|FAILURE)\b|\bERR[!_]|^E {3}|\] Error \d|: command not found"
)
_MAY_EXPLAIN = r"^(?:WARNING|Warning|Failed to|Cannot|Unable to)\b"  # These alone make no failure.


def states_error(output: str) -> bool:
    return any(re.search(_STATES_ERROR, line) for line in _lines(output))


def error_lines(output: str) -> list[str]:
    """A short output whole. Of a long one, the lines that state an error, and the last, which often sum up."""
    lines = list(dict.fromkeys(_lines(output)))
    if len(lines) <= _MOST_LINES:
        return lines
    stating = [
        place for place, line in enumerate(lines) if re.search(f"{_STATES_ERROR}|{_MAY_EXPLAIN}", line)
    ]
    if not stating:
        return lines[-_MOST_LINES:]
    # The first errors tend to be the cause. What follows each often explains it.
    first_and_last = stating[:3] + stating[-3:]
    last_lines = range(len(lines) - _LAST_LINES, len(lines))
    wanted = dict.fromkeys([*first_and_last, *last_lines, *(place + 1 for place in first_and_last)])
    return [lines[place] for place in wanted if place < len(lines)][:_MOST_LINES]


def _lines(output: str) -> list[str]:
    if len(output) > 2 * _SCANNED_CHARACTERS:
        output = f"{output[:_SCANNED_CHARACTERS]}\n{output[-_SCANNED_CHARACTERS:]}"
    lines = re.sub(_COLOUR, "", output).splitlines()
    return [line.strip()[:_LINE_CHARACTERS] for line in lines if line.strip()]
