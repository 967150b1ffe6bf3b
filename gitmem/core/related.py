"""What a caller should see right after a save, so as to replace rather than pile up."""

import re
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

from gitmem.core.indexing import with_index
from gitmem.core.memory import Memory
from gitmem.core.views import View, active
from gitmem.core.vocabulary import clean_text
from gitmem.core.workspace import Workspace
from gitmem.review.standing import is_hidden
from gitmem.util.documents import to_json

_SHOWN = 3
_SIMILAR = 0.5
_NUMBER = re.compile(r"(?<![\w.])v?(\d{1,3}(?:,\d{3})+(?!\d)|\d+(?:\.\d+)*)")


class Related(NamedTuple):
    memory: Memory
    differences: list[tuple[str, str]]  # a number in that memory, and the one in its place now

    def as_json(self) -> dict[str, Any]:
        return {**to_json(self.memory), "differences": self.differences}


def preparing(ws: Workspace, text: str) -> AbstractContextManager[None]:
    """Save `text` inside this, and `related` finds the model's work done."""
    return ws.index.expecting(clean_text(text))


def related(ws: Workspace, view: View) -> list[Related]:
    text = view.memory.text
    hits = with_index(
        ws, lambda index: index.similar(text, groups=[view.record.collection], limit=_SHOWN * 2)
    )
    close = [hit.number for hit in hits if hit.number != view.number and hit.score >= _SIMILAR]
    near = [other.memory for other in active(ws, close)] if close else []
    others = [memory for memory in near if memory.freshness != "elsewhere" and not is_hidden(ws, memory)]
    return [Related(memory, changed_numbers(memory.text, text)) for memory in others[:_SHOWN]]


def changed_numbers(old: str, new: str) -> list[tuple[str, str]]:
    """The numbers that only one of two texts has, paired in order."""
    before, after = (
        {number.replace(",", ""): number for number in _NUMBER.findall(text)} for text in (old, new)
    )
    gone = [number for value, number in before.items() if value not in after]
    come = [number for value, number in after.items() if value not in before]
    return list(zip(gone, come, strict=False))[:3]
