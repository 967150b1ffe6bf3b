"""A recall as text, within its budget."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gitmem.core.render import legend
from gitmem.core.render.memory import Voice, line, marks
from gitmem.util.text import counted, one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Memory
    from gitmem.core.recall import Match, Recall

_CHARACTERS_PER_MEMORY = 150
_LEAST_CHARACTERS = 1200
_SHORTEST_PREVIEW, _USUAL_PREVIEW = 70, 280
_LEAD_IN = 50
_GLIMPSE, _GLIMPSE_LINE = 50, 65  # characters for a weak result: of its text, and in all
_WITHHELD_NAMED = 3


def recalled(result: Recall, voice: Voice, *, full: bool = False, why: bool = False) -> str:
    rows = _results(result, full=full, why=why) or [_nothing(result)]
    rows += legend(result.memories)
    if result.outside:
        rows.append(f"Best match, outside the filter: {line(result.outside)}")
    if result.withheld:
        rows += _withheld(result, voice)
    for kind, count in result.left_out.items():
        rows.append(f"Left out: {counted(count, f'{kind} memory')} ({voice.kind.format(kind=kind)})")
    if result.not_merged:
        rows.append(f"Left out: {counted(result.not_merged)} that review has not merged (git mem inbox)")
    if result.notice:
        rows.append(one_line(result.notice))
    return "\n".join(rows)


def _results(result: Recall, *, full: bool, why: bool) -> list[str]:
    from gitmem.core.recall import strong_results

    rows, widths = [], _widths(strong_results(result), len(result.memories))
    for memory in result.memories:
        match = result.matches[memory.id]
        if full:
            rows.append(line(memory, one_line(memory.text)))
        elif memory.id in widths:
            rows.append(line(memory, preview(memory.text, match.span, widths[memory.id])))
        else:
            rows.append(_glimpse(memory, match))
        if match.opened:
            rows[-1] += " (you opened this after the same question)"
        if why:
            rows.append(f"  {_sum(match)}")
    return rows


def _glimpse(memory: Memory, match: Match) -> str:
    start = match.span[0] if match.span[0] > _LEAD_IN else 0
    row = f"[{memory.short_id}] {'…' if start else ''}{one_line(memory.text[start:], _GLIMPSE)}"
    return f"{row} ({'; '.join(marks(memory))})" if marks(memory) else row


def _nothing(result: Recall) -> str:
    if result.outside:
        return "No memory fits within the filter."
    return "No memory fits the code as it is now." if result.withheld else "No memory fits."


def _withheld(result: Recall, voice: Voice) -> list[str]:
    """A line for each. Only the best match is worth its diff, and the reader's time to settle it."""
    causes = {"its date passed" if memory.expired else "the code changed" for memory in result.withheld}
    rows = [f"Withheld, because {' or '.join(sorted(causes, reverse=True))} ({len(result.withheld)}):"]
    for memory in result.withheld[:_WITHHELD_NAMED]:
        rows.append(f'- {memory.short_id} "{one_line(memory.text, _GLIMPSE)}"')
        if memory.id in result.changes:
            rows[-1] += f": {one_line(memory.reason or '', 200)}"
            rows += [f"    {one_line(row, 100)}" for row in result.changes[memory.id]]
    if any(memory.scope != "guest" and memory.id in result.changes for memory in result.withheld):
        rows.append(voice.if_stale)
    return rows


def preview(text: str, span: tuple[int, int], width: int) -> str:
    """One line of at most `width`: the start of the text, and the part that matched if that comes later."""
    start, end = span
    if start <= _LEAD_IN or len(one_line(text[:end])) <= width:
        return one_line(text, width)
    lead_in = one_line(text[:start].partition("\n")[0], min(_LEAD_IN, width // 3)).removesuffix("…")
    return f"{lead_in} … {one_line(text[start:], width - len(lead_in) - 3)}"


def _widths(memories: list[Memory], results: int) -> dict[str, int]:
    """Each text gets a little room. The best get more first, since a cut answer costs a second call."""
    lengths = [len(one_line(memory.text)) for memory in memories]
    widths = [min(length, _SHORTEST_PREVIEW) for length in lengths]
    room = max(_LEAST_CHARACTERS, _CHARACTERS_PER_MEMORY * results) - _GLIMPSE_LINE * (
        results - len(memories)
    )
    room -= sum(widths) + sum(len(line(memory, "")) + 1 for memory in memories)
    for most in (_USUAL_PREVIEW, _LEAST_CHARACTERS):
        for place, length in enumerate(lengths):
            extra = max(0, min(room, min(length, most) - widths[place]))
            widths[place] += extra
            room -= extra
    return {memory.id: width for memory, width in zip(memories, widths, strict=True)}


def _sum(match: Match) -> str:
    parts = ", ".join(f"{name} {part:+.2f}" for name, part in match.parts.items() if abs(part) >= 0.005)
    return f"score {sum(match.parts.values()):.2f}: {parts}"
