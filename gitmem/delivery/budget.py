"""Keeps what is delivered within its token budgets."""

from collections.abc import Sequence

BRIEFING_TOKENS = 800
EVENT_TOKENS = 300
REST_TOKENS = 28  # for the line that `rest` gives
_FRAME_TOKENS = 40 + REST_TOKENS  # with a heading, and the line that explains a mark
_MOST_NAMED = 5


def tokens(text: str) -> int:
    """A high estimate with no tokenizer: prose has over four bytes a token, code and CJK about three."""
    return len(text.encode(errors="replace")) // 3 + 1


def fitting(lines: Sequence[str], room: int) -> list[int]:
    """The places of the lines that fit. No line is cut, and a long one does not keep out those after it."""
    taken = []
    for place, line in enumerate(lines):
        if tokens(line + "\n") <= room:
            room -= tokens(line + "\n")
            taken.append(place)
    return taken


def fitting_with_first(lines: Sequence[str], room: int = EVENT_TOKENS) -> list[int]:
    """The first line is the best, and comes even if it alone takes more than the room."""
    return fitting(lines, max(room - _FRAME_TOKENS, tokens(lines[0] + "\n"))) if lines else []


def rest(short_ids: Sequence[str]) -> list[str]:
    """The line for the memories that did not fit, if there are any. It works for an agent that has only a shell."""
    command = " ".join(["git mem show", *short_ids[:_MOST_NAMED]])
    return [f"… and {len(short_ids):,} more: `{command}`"] if short_ids else []
