"""Takes facts out of a note, and leaves every other line as it is. Pure."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from gitmem.markdown.blocks import Block, is_tag_line, section
from gitmem.markdown.facts import Fact
from gitmem.markdown.note import Note

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_RULE = re.compile(r"\s*([-*_] *){3,}\s*")


def removable(note: Note, wanted: Collection[Fact], allowed: Collection[Fact]) -> set[Fact]:
    """The wanted facts that nothing else needs, with those `allowed` introductions that would lead nowhere."""
    leaving = _unneeded(note, {fact for fact in wanted if fact.own})
    dangling = _context_lines(leaving) - _context_lines(set(note.facts) - leaving)
    return leaving | {fact for fact in allowed if _is_introduction(fact, dangling)}


def _unneeded(note: Note, leaving: set[Fact]) -> set[Fact]:
    """A fact that has to stay may hold back another."""
    comments = _lines(block for block in note.all_blocks if block.type == "comment")
    needed = comments | _needed(note, leaving)
    free = {fact for fact in leaving if needed.isdisjoint(_lines(fact.own))}
    return free if free == leaving else _unneeded(note, free)


def _context_lines(facts: Iterable[Fact]) -> set[int]:
    return _lines(block for fact in facts for block in fact.context)


def without(text: str, note: Note, leaving: Collection[Fact]) -> str:
    """`text` is the note's file as it is saved, with its BOM and line ends."""
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    rows = dict(enumerate(_LINE.findall(text.removeprefix(bom)), 1))
    cut = _lines(block for fact in leaving for block in (*fact.own, *fact.context)) - _needed(note, leaving)
    for heading, end in _emptied_sections(note, cut):
        cut |= _lines([heading])
        cut |= {number for number in rows if heading.end < number < end and _RULE.fullmatch(rows[number])}
    return bom + _closed_up(rows, {number for number in cut if not is_tag_line(rows.get(number, ""))})


def _lines(blocks: Iterable[Block]) -> set[int]:
    return {number for block in blocks for number in range(block.line, block.end + 1)}


def _needed(note: Note, leaving: Collection[Fact]) -> set[int]:
    staying = (fact for fact in note.facts if fact not in leaving)
    needed = _lines(block for fact in staying for block in (*fact.own, *fact.context, *fact.under))
    # Steps or a checklist with a gap would mislead.
    sequences = (_lines(block.items) for block in note.blocks if block.type == "list" and _is_sequence(block))
    return needed.union(*(lines for lines in sequences if lines & needed))


def _is_sequence(block: Block) -> bool:
    return block.numbered or block.items[0].text.startswith(("[ ]", "[x]"))


def _is_introduction(fact: Fact, unneeded: set[int]) -> bool:
    return bool(fact.own) and fact.own[-1].line in unneeded and fact.body.rstrip("*_ ").endswith(":")


def _emptied_sections(note: Note, cut: set[int]) -> Iterator[tuple[Block, float]]:
    """Each heading that has nothing left under it, with the line at which its section ends."""
    blocks = [block for block in note.all_blocks if block.type != "comment"]
    stated = set(chain.from_iterable(fact.own for fact in note.facts))  # A lone heading can be a rule.
    for place, heading in enumerate(blocks):
        under = section(blocks, place)[1:] if heading.type == "heading" else []
        content = [block for block in under if block.type != "heading" or block in stated]
        if content and all(_is_cut(block, cut) for block in content):
            following = blocks[place + len(under) + 1 :]
            yield heading, following[0].line if following else float("inf")


def _is_cut(block: Block, cut: set[int]) -> bool:
    return all(_is_cut(inner, cut) for inner in block.items) if block.items else _lines([block]) <= cut


def _closed_up(rows: dict[int, str], cut: set[int]) -> str:
    """No cut leaves two empty lines together, or one at either end."""
    kept: list[str] = []
    after_cut = False
    for number, row in rows.items():
        if number in cut:
            after_cut = True
        elif row.strip() or not after_cut or (kept and kept[-1].strip()):
            kept.append(row)
            after_cut = after_cut and not row.strip()
    while after_cut and kept and not kept[-1].strip():
        kept.pop()
    return "".join(kept)
