"""Finds the block that gitmem writes into an instruction file, between two comments."""

import re
from collections.abc import Sequence

_BEGIN = re.compile(r"\ufeff?[ \t]*<!--[ \t]*gitmem:(?!end\b)", re.IGNORECASE)
_END = re.compile(r"\ufeff?[ \t]*<!--[ \t]*(?:/gitmem:|gitmem:end\b)", re.IGNORECASE)
_MEMORY_ROW = re.compile(r"- \[[0-9a-f]{16}\] ")
_FENCE_SIGNS = ("```", "~~~")


def rows(text: str) -> list[str]:
    """Lines with their ends. `splitlines` would also break at a form feed."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def own_blocks(found: Sequence[str]) -> list[range]:
    """The rows of each, with its comments. One that is never closed ends with its last memory.

    A comment in a code fence is only an example.
    """
    begins = [number for number, row in enumerate(found) if "<!--" in row and _BEGIN.match(row)]
    fenced = fenced_rows(found) if begins else set()
    blocks: list[range] = []
    for begin in begins:
        if begin not in fenced and not (blocks and begin in blocks[-1]):
            below = range(begin, len(found))
            last_memory = max((number for number in below if _MEMORY_ROW.match(found[number])), default=begin)
            end = next((number for number in below if _END.match(found[number])), last_memory)
            blocks.append(range(begin, end + 1))
    return blocks


def is_closed(found: Sequence[str], block: range) -> bool:
    return bool(_END.match(found[block[-1]]))


def without_own_block(text: str) -> str:
    """The text with gitmem's own lines left empty, so that the others keep their numbers."""
    found = text.split("\n")
    ours = {number for block in own_blocks(found) for number in block}
    return "\n".join("" if number in ours else row for number, row in enumerate(found))


def fenced_rows(found: Sequence[str]) -> set[int]:
    """Those in a code fence. One that is never closed hides nothing."""
    # The memories' own lines cannot open a fence, and would make parsing slow.
    bare = ["" if _MEMORY_ROW.match(row) else row.replace("\r", "").removesuffix("\n") for row in found]
    text = "\n".join(bare).replace("\ufeff", "")
    if not any(sign in text for sign in _FENCE_SIGNS):
        return set()
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark", {"html": False}).disable("inline").parse(text)
    fences = ((range(*token.map), token.markup) for token in tokens if token.type == "fence" and token.map)
    closed = (
        span for span, sign in fences if len(span) > 1 and bare[span[-1]].lstrip("> \t").startswith(sign)
    )
    return {number for span in closed for number in span}
