"""A quote ties a memory to the blocks of a note that it was made from. docs/internals/anchors.md has the stored form.

It holds while each of those blocks is somewhere in the file, however it is wrapped. It does not depend on how
a note is cut into facts, so those rules may change. The digests here may not.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from gitmem.markdown.blocks import Block
from gitmem.markdown.facts import Fact
from gitmem.markdown.note import Note
from gitmem.util.errors import InputError

_FORBIDS = re.compile(
    r"\b(don.?ts?|do not|never|avoid|forbidden|anti-?patterns?|deprecated)\b", re.IGNORECASE
)


class _Placed(NamedTuple):
    block: Block
    after: Block | None  # the block before it; for an item, the one before its list; for a row, its header
    forbidden: bool  # It stands under a heading such as "Don't", which turns its meaning round.

    def digest(self, *, with_neighbour: bool) -> str:
        neighbour = self.after.text if self.after and with_neighbour else ""
        return text_digest(f"{self.block.depth} {self.forbidden} {neighbour}\0{self.block.text}")


def text_digest(text: str) -> str:
    """The same after a formatter has changed white space, escapes, emphasis marks or a table's rule."""
    bare = re.sub(r"\s|\\(?=[^\w\s]|_)|-{3,}", "", text).replace("_", "*")
    return hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:12]


def make_quote(note: Note, fact: Fact) -> dict[str, Any]:
    """A block is quoted with its neighbour if the fact has both: "Run:" must still lead to the same command."""
    placed = _places(note)
    blocks = {_key(block) for block in (*fact.own, *fact.context)}

    def digests(quoted: Iterable[Block]) -> list[str]:
        found = filter(None, map(placed.get, map(_key, quoted)))
        return [one.digest(with_neighbour=bool(one.after and _key(one.after) in blocks)) for one in found]

    return {"text": text_digest(fact.text), "own": digests(fact.own), "context": digests(fact.context)}


def is_quote_of(quote: dict[str, Any], text: str) -> bool:
    return quote.get("text") == text_digest(text)


def locate(quote: dict[str, Any], path: str, text: str) -> tuple[int, int] | None:
    """The lines that the quoted fact has in this version of a note. None if it was reworded or deleted."""
    own, context, found = quote["own"], quote["context"], _by_digest(path, text)
    if not all(digest in found for digest in (*own, *context)):
        return None
    first = found[own[0]][0]
    return first.line, next((block.end for block in found[own[-1]] if block.line >= first.line), first.end)


@lru_cache(maxsize=32)
def _by_digest(path: str, text: str) -> dict[str, list[Block]]:
    try:
        note = Note(path, text)
    except InputError:
        note = Note(
            path, f"***\n{text.partition(chr(10))[2]}"
        )  # Broken front matter leaves the rest as it was.
    found: dict[str, list[Block]] = {}
    for placed in _places(note).values():
        for digest in {placed.digest(with_neighbour=False), placed.digest(with_neighbour=True)}:
            found.setdefault(digest, []).append(placed.block)
    return found


@lru_cache(maxsize=1)
def _places(note: Note) -> dict[tuple[int, str, str], _Placed]:
    found: dict[tuple[int, str, str], _Placed] = {}
    before, forbidden = None, False
    for block in note.standing:
        if block.type == "heading":
            forbidden = bool(_FORBIDS.search(block.text))
        if block.type != "comment":
            found |= {_key(placed.block): placed for placed in _with_inner(block, before, forbidden)}
            before = block
    return found


def _with_inner(block: Block, after: Block | None, forbidden: bool) -> Iterator[_Placed]:
    yield _Placed(block, after, forbidden)
    for number, inner in enumerate(block.items):
        if number and block.type != "list":
            after = block.items[0 if block.type == "table" else number - 1]
        yield from _with_inner(inner, after, forbidden)


def _key(block: Block) -> tuple[int, str, str]:
    return block.line, block.type, block.text
