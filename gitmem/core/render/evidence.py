"""Evidence as text: what a save anchored to, and what has become of it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.evidence.anchor import GUESS, RUN, Region, parse_anchor
from gitmem.util.text import one_line, printable

if TYPE_CHECKING:
    from gitmem.core.comparing import Comparison
    from gitmem.core.memory import Memory
    from gitmem.freshness.excerpts import Evidence
    from gitmem.store.links import Link

_MOST_LINES = 200


def anchored(links: Sequence[Link]) -> list[str]:
    """What each bare path was narrowed to. A cited symbol or range speaks for itself."""
    rows = []
    for link in links:
        anchor = parse_anchor(link.anchor)
        if anchor is None or link.symbol or link.lines:
            continue
        regions, path = anchor.regions, link.present.path
        if not regions[0].symbol and RUN not in regions[0].flags:
            rows.append(
                f"Found nothing in {path} that the text names, so it rests on the whole file. "
                f"Link {path}::Symbol or {path}:START-END instead."
            )
        else:
            guess = " (a guess: cite the symbol to be sure)" if GUESS in regions[0].flags else ""
            rows.append(f"It rests on {', '.join(map(_name, regions))} in {path}{guess}")
    return [one_line(row, 400) for row in rows]


def suggested(memory: Memory, files: Sequence[str], advice: str) -> list[str]:
    """For a memory saved without links. `advice` says how to add them, from `id`, `files` and `options`."""
    if not files:
        return []
    options = " ".join(f"-f {shlex.quote(file)}" for file in files)
    how = advice.format(id=memory.short_id, files=list(files), options=options)
    return [one_line(f"It names {', '.join(files)}. To have it checked against the code: {how}")]


def _name(region: Region) -> str:
    if region.symbol and RUN not in region.flags:
        return region.label
    first, last = region.lines
    return f"line {first}" if first == last else f"lines {first}-{last}"


def compared(comparison: Comparison, heading: str) -> str:
    if not comparison.evidence:
        return f"{heading}\nIt has no links to this repository, so there is nothing to compare."
    return "\n\n".join([heading, *("\n".join(_block(evidence)) for evidence in comparison.evidence)])


def _block(evidence: Evidence) -> list[str]:
    link, symbol, freshness, reason, then, now, diff = evidence
    title = f"{now.path if now else link.path}::{symbol}" if symbol else str(link)
    rows = [one_line(f"{freshness}: {reason or f'{title} is the same code'}")]
    if diff:
        body = [f"--- then: {link.path}", f"+++ now: {now.path if now else 'gone'}", *diff.split("\n")]
    elif now:
        if then is None:
            rows.append("This clone lacks the version that it was saved against. The code now:")
        body = [f"{number:>5}  {line}" for number, line in enumerate(now.text.split("\n"), now.lines[0])]
    else:
        body = ["There is no text to show."]
    if len(body) > _MOST_LINES:
        body[_MOST_LINES:] = [f"… and {len(body) - _MOST_LINES:,} more lines (--json has them all)"]
    return rows + [printable(row).rstrip() for row in body]
