"""Keeps what is delivered within its token budgets."""

from collections.abc import Iterable

BRIEFING_TOKENS = 800
NOTE_TOKENS = 300


def tokens(text: str) -> int:
    """A high estimate with no tokenizer: prose has over four bytes a token, code and CJK about three."""
    return len(text.encode(errors="replace")) // 3 + 1


def fitting(lines: Iterable[str], room: int) -> list[str]:
    """The first lines, as many as fit."""
    taken = []
    for line in lines:
        room -= tokens(line + "\n")
        if room < 0:
            break
        taken.append(line)
    return taken
