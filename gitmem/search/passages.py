"""Cuts a long text into passages that the model reads whole, so that it is searchable to its end."""

import re

Span = tuple[int, int]

LONGEST = 600
SENTENCE_END = re.compile(r"[.!?]\s+|[。！？]|\n\s*")
BREAKS = (re.compile(r"\n\s*\n"), SENTENCE_END, re.compile(r"\s+"))


def split(text: str) -> list[Span]:
    """Cover the text with spans of similar length that end at a paragraph, sentence or word if they can."""
    spans = []
    start = 0
    while len(text) - start > LONGEST:
        longest = min(LONGEST, (len(text) - start) * 2 // 3)
        end = _last_break(text, start + longest // 2, start + longest)
        spans.append((start, end))
        start = end
    return [*spans, (start, len(text))]


def _last_break(text: str, earliest: int, latest: int) -> int:
    for pattern in BREAKS:
        ends = [match.end() for match in pattern.finditer(text, earliest, latest)]
        if ends:
            return ends[-1]
    return latest


def sentences(text: str, span: Span) -> list[Span]:
    ends = [match.end() for match in SENTENCE_END.finditer(text, *span) if match.end() < span[1]]
    return list(zip([span[0], *ends], [*ends, span[1]], strict=True))
