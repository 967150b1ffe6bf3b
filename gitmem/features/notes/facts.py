"""Cut the blocks of a note into facts that each make sense alone.

A fact carries the headings above it. Blocks that depend on each other stay together: a sentence and
the code it announces, an item and its children, the steps of a procedure.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from gitmem.features.notes import phrasing
from gitmem.features.notes.blocks import Block, as_list, join

# In characters. Past ROOMY a passage is cut where its structure allows; past HUGE even code is cut.
ROOMY = 1200
HUGE = 4000
_SHORT_WORDS = 14
_MOST_BLOCKS = 40

Headings = tuple[str, ...]


@dataclass(frozen=True)
class Fact:
    headings: Headings
    body: str
    line: int

    @property
    def text(self) -> str:
        if not self.headings:
            return self.body
        starts_block = re.match(r"```|~~~|\||- |\d+\. .*\n", self.body)
        return " > ".join(self.headings) + (":\n" if starts_block else ": ") + self.body


def split(blocks: Sequence[Block], title: str = "") -> Iterator[Fact]:
    """Yield the facts in order. `title` gives context to whatever stands under no top heading."""
    tops = [block for block in blocks if block.level == 1]
    # The one title of an instruction file names the project, so it yields to any heading below it.
    optional_top = not title and len(tops) == 1 and tops[0] is blocks[0]
    trail: list[Block] = []
    section: list[Block] = []
    for block in [*blocks, Block("heading", "", 0)]:
        if block.type != "heading":
            section.append(block)
            continue
        top = trail[0].text if trail and trail[0].level == 1 else title
        unneeded = phrasing.is_file_title(top) or (optional_top and len(trail) > 1)
        names = ["" if unneeded else top, *(h.text for h in trail if h.level > 1)]
        headings = tuple(dict.fromkeys(filter(None, (name.strip("*: ") for name in names))))
        if section:
            yield from _section(section, headings)
        elif trail and block.level <= trail[-1].level and names[-1].strip("*: "):
            # Nothing stands under this heading, so it is all there is: often a rule typed as "# Rule".
            yield Fact(headings[:-1], headings[-1], trail[-1].line)
        trail = [*(heading for heading in trail if heading.level < block.level), block]
        section = []


def _section(blocks: Sequence[Block], headings: Headings) -> Iterator[Fact]:
    passage: list[Block] = []
    for block in blocks:
        if passage and not _continues(passage, block):
            yield from _passage(passage, headings)
            passage = []
        passage.append(block)
    yield from _passage(passage, headings)


def _continues(passage: list[Block], block: Block) -> bool:
    if len(passage) >= _MOST_BLOCKS:
        return False
    last = passage[-1]
    if last.type == "paragraph" and phrasing.leads_in(last):
        return True
    size = len(join(passage))
    if len(passage) == 1 and _is_fragment(last):
        return True
    if block.type in ("code", "table"):
        return last.type == "paragraph" or phrasing.leads_in(last) or size < ROOMY
    if block.type == "list":
        return block.numbered and block.marker != "1."  # steps that a code block interrupted
    if phrasing.is_label(block):
        return False
    if phrasing.points_back(block.text) or _is_fragment(block):
        return size < HUGE
    # A remark of a few words after code is about that code.
    remark = phrasing.length(block.text) < _SHORT_WORDS and not phrasing.leads_in(block)
    return remark and last.type in ("code", "table") and size < ROOMY


def _is_fragment(block: Block) -> bool:
    """A few words that make no sentence, like a subtitle or a caption."""
    few = block.type == "paragraph" and phrasing.length(block.text) < 4
    return few and not phrasing.leads_in(block) and not block.text.endswith((".", "!", "。"))


def _passage(blocks: list[Block], headings: Headings) -> Iterator[Fact]:
    """Yield a passage whole, unless it holds a list or table of separate facts, or huge code."""
    for index, block in enumerate(blocks):
        before, after = blocks[:index], blocks[index + 1 :]
        lead = join(before)
        parts = _parts(block, " ".join([*headings[-1:], lead]), announced=bool(before))
        if len(parts) < 2 and not (parts and block.type == "list"):
            continue
        if len(lead) > 300 or any(earlier.type != "paragraph" for earlier in before):
            # Too much to repeat in every part, so it stands alone and only its last sentence is repeated.
            yield Fact(headings, lead, before[0].line)
            announces = before[-1].type == "paragraph"
            lead = re.split(r"(?<=[.!?])\s+(?=[A-Z*`])", before[-1].text)[-1][-300:] if announces else ""
        if after and block.type == "list" and (len(parts) == 1 or phrasing.leads_in(parts[-1])):
            whole = (*(parts[-1].items or [replace(parts[-1], type="paragraph")]), *after)
            parts[-1], after = replace(parts[-1], text=join(whole), items=whole), []
        for part in parts:
            yield from _part(part, headings, lead)
        if after and phrasing.points_back(after[0].text) and block.type == "list" and len(block.text) < ROOMY:
            # A remark on the whole list needs the list.
            yield Fact(headings, join([*before[-1:], block, *after]), after[0].line)
        elif after:
            yield from _passage(after, headings)
        return
    yield Fact(headings, join(blocks), blocks[0].line)


def _part(part: Block, headings: Headings, lead: str) -> Iterator[Fact]:
    number = f"{part.marker} " if part.numbered else ""
    if len(part.text) <= ROOMY or len(part.items) < 2:
        gap = " " if part.type == "item" and lead.rstrip("*").endswith((":", "：")) else "\n"
        yield Fact(headings, f"{lead}{gap}{number}{part.text}".strip(), part.line)
        return
    first, *rest = _section(part.items, ())
    yield Fact(headings, f"{lead} {number}{first.text}".strip(), first.line)
    topic = phrasing.topic(part.text)
    for fact in rest:
        repeats = phrasing.topic(fact.body) == topic
        yield replace(fact, headings=(*headings, *([] if repeats else [topic]), *fact.headings))


def _parts(block: Block, context: str, *, announced: bool) -> list[Block]:
    """The pieces of a block that can stand alone; none if it is best kept whole."""
    if block.type == "list" and not _is_one_fact(block, context, announced=announced):
        return _items(block)
    if block.type == "table" and len(block.text) > ROOMY:
        header, rule, *rows = block.text.split("\n")
        return [Block("table", f"{header}\n{rule}\n{row}", block.line + 2 + n) for n, row in enumerate(rows)]
    if block.type == "code" and len(block.text) > HUGE:
        return list(_code_parts(block))
    return []


def _is_one_fact(block: Block, context: str, *, announced: bool) -> bool:
    """Whether a list is a procedure, an enumeration of names, or the end of a sentence."""
    if len(block.text) > ROOMY:
        return False
    if block.numbered and not phrasing.are_rules(context, block.items):
        return True
    if announced and phrasing.announces_examples(context):
        return True
    words = median(phrasing.length(item.text) for item in block.items)
    lower = sum(item.text[:1].islower() for item in block.items) > len(block.items) / 2
    return words < 2 or (announced and (words < 4 or lower))


def _items(block: Block) -> list[Block]:
    """A list's items, each with those that point back at it."""
    groups: list[list[Block]] = []
    for item in block.items:
        if groups and phrasing.points_back(item.text) and len(join(groups[-1])) < ROOMY:
            groups[-1].append(item)
        else:
            groups.append([item])
    return [
        replace(first, text=f"{first.text}\n{as_list(tuple(rest)).text}", items=()) if rest else first
        for first, *rest in groups
    ]


def _code_parts(block: Block) -> Iterator[Block]:
    opening, *rows, closing = block.text.split("\n")
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row) + 1
        if end == len(rows) or size + len(rows[end]) > HUGE:
            yield Block("code", "\n".join([opening, *rows[start:end], closing]), block.line + start)
            start, size = end, 0
