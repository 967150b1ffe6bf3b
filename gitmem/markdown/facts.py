"""Cut the blocks of a note into facts that each make sense alone.

A fact carries the headings above it. Blocks that depend on each other stay together: a sentence and
the code it announces, an item and its children, the steps of a procedure.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median

from gitmem.markdown import phrasing
from gitmem.markdown.blocks import Block, as_list, join, originals

# In characters. Past ROOMY a passage is cut where its structure allows; past HUGE even code is cut.
ROOMY = 1200
HUGE = 4000
_LONGEST_LEAD = 300  # A longer introduction is not repeated for each item of its list.
_REMARK_WORDS = 14
_MOST_BLOCKS = 40

Headings = tuple[str, ...]


@dataclass(frozen=True)
class Fact:
    headings: Headings
    body: str
    line: int
    own: tuple[Block, ...] = ()  # the blocks of the file that it is made of
    context: tuple[Block, ...] = ()  # those that it shares with others: an introduction, a table's header
    under: tuple[Block, ...] = ()  # the opening of the long item that it was cut from

    @property
    def text(self) -> str:
        if not self.headings:
            return self.body
        starts_block = re.match(r"```|~~~|\||- |\d+\. .*\n", self.body)
        return " > ".join(self.headings) + (":\n" if starts_block else ": ") + self.body


def split(blocks: list[Block], title: str = "") -> Iterator[Fact]:
    """Yield the facts in order. `title` gives context to whatever stands under no top heading."""
    # The one title of an instruction file names the project, so it yields to any heading below it.
    names_project = not title and [block for block in blocks if block.level == 1] == blocks[:1]
    trail: list[Block] = []  # the headings above
    section: list[Block] = []
    for block in [*blocks, Block("heading", "", 0)]:
        if block.type != "heading":
            section.append(block)
            continue
        names = _names(trail, title, without_top=names_project and len(trail) > 1)
        headings = tuple(dict.fromkeys(filter(None, names)))
        if section:
            yield from _section(section, headings)
        elif trail and block.level <= trail[-1].level and names[-1]:
            # Nothing stands under this heading, so it is all there is: often a rule typed as "# Rule".
            yield Fact(headings[:-1], headings[-1], trail[-1].line, (trail[-1],))
        trail = [*(heading for heading in trail if heading.level < block.level), block]
        section = []


def _names(trail: list[Block], title: str, *, without_top: bool) -> list[str]:
    """What each heading gives to the facts below it. It may be nothing."""
    top = trail[0].text if trail and trail[0].level == 1 else title
    if without_top or phrasing.is_file_title(top):
        top = ""
    return [_bare(name) for name in (top, *(heading.text for heading in trail if heading.level > 1))]


def _bare(heading: str) -> str:
    """Without a final colon, or emphasis around the whole of it. Any other star has a partner, or is a glob."""
    name, inside = heading.strip(": "), heading.strip("*: ")
    is_emphasised = name.startswith("*") and name.endswith("*") and "**" not in inside
    return inside if is_emphasised else name


def _section(blocks: Sequence[Block], headings: Headings) -> Iterator[Fact]:
    passage: list[Block] = []
    for block in blocks:
        if passage and (len(passage) >= _MOST_BLOCKS or not _continues(passage, block)):
            yield from _passage(passage, headings)
            passage = []
        passage.append(block)
    yield from _passage(passage, headings)


def _continues(passage: list[Block], block: Block) -> bool:
    """Whether a block belongs with those before it."""
    last, size = passage[-1], len(join(passage))
    if _is_unfinished(passage):
        return True
    if block.type in ("code", "table"):
        return last.type == "paragraph" or phrasing.leads_in(last) or size < ROOMY
    if block.type == "list":
        return block.numbered and block.marker != "1."  # steps that a code block interrupted
    if phrasing.points_back(block.text) or _is_fragment(block):
        return size < HUGE and not phrasing.is_label(block)
    return _is_remark_on(last, block) and size < ROOMY


def _is_unfinished(passage: list[Block]) -> bool:
    """It ends in "Run this:", or is only a caption."""
    last = passage[-1]
    return (last.type == "paragraph" and phrasing.leads_in(last)) or (
        len(passage) == 1 and _is_fragment(last)
    )


def _is_remark_on(last: Block, block: Block) -> bool:
    """A few words after code or a table are about it: "Takes a minute"."""
    short = phrasing.length(block.text) < _REMARK_WORDS
    return short and last.type in ("code", "table") and not phrasing.leads_in(block)


def _is_fragment(block: Block) -> bool:
    """A few words that make no sentence, like a subtitle or a caption."""
    few = block.type == "paragraph" and phrasing.length(block.text) < 4
    return few and not phrasing.leads_in(block) and not block.text.endswith((".", "!", "。"))


def _passage(blocks: list[Block], headings: Headings) -> Iterator[Fact]:
    """Yield a passage whole, unless it holds a list or table of separate facts, or huge code."""
    for index, block in enumerate(blocks):
        before, after = blocks[:index], blocks[index + 1 :]
        parts = _parts(block, " ".join([*headings[-1:], join(before)]), announced=bool(before))
        if not parts:
            continue
        if block.type == "list" and after and (len(parts) == 1 or phrasing.leads_in(parts[-1])):
            parts[-1], after = _extended(parts[-1], after), []
        yield from _introduced(parts, before, headings, block.items[:1] if block.type == "table" else ())
        if _is_about_list(after, block):
            text = join([*before[-1:], block, *after])
            yield Fact(headings, text, after[0].line, originals(after), originals([*before[-1:], block]))
        elif after:
            yield from _passage(after, headings)
        return
    yield Fact(headings, join(blocks), blocks[0].line, originals(blocks))


def _extended(item: Block, after: list[Block]) -> Block:
    """The last item of a list, with the code that it announces but that was not indented."""
    whole = (*(item.items or [replace(item, type="paragraph", made_of=(item,))]), *after)
    return replace(item, text=join(whole), items=whole, made_of=originals([item, *after]))


def _is_about_list(after: list[Block], block: Block) -> bool:
    """A remark such as "These are checked in CI" needs the whole list."""
    return block.type == "list" and len(block.text) < ROOMY and phrasing.points_back(join(after[:1]))


def _introduced(
    parts: list[Block], before: list[Block], headings: Headings, header: tuple[Block, ...]
) -> Iterator[Fact]:
    """Each part repeats the introduction. A long one stands alone, and only its last sentence is repeated."""
    lead = join(before)
    if len(lead) > _LONGEST_LEAD or any(block.type != "paragraph" for block in before):
        yield Fact(headings, lead, before[0].line, originals(before))
        before = before[-1:] if before[-1].type == "paragraph" else []
        lead = re.split(r"(?<=[.!?])\s+(?=[A-Z*`])", join(before))[-1][-_LONGEST_LEAD:]
    for part in parts:
        for fact in _part(part, headings, lead):
            yield replace(fact, context=(*originals(before), *header, *fact.context))


def _part(part: Block, headings: Headings, lead: str) -> Iterator[Fact]:
    number = f"{part.marker} " if part.numbered else ""
    if len(part.text) <= ROOMY or len(part.items) < 2:
        gap = " " if part.type == "item" and lead.rstrip("*").endswith((":", "：")) else "\n"
        yield Fact(headings, f"{lead}{gap}{number}{part.text}".strip(), part.line, originals([part]))
        return
    first, *rest = _section(part.items, ())
    yield replace(first, headings=headings, body=f"{lead} {number}{first.text}".strip())
    topic = phrasing.topic(part.text)
    for fact in rest:
        repeats = phrasing.topic(fact.body) == topic
        above = (*headings, *([] if repeats else [topic]), *fact.headings)
        yield replace(fact, headings=above, under=(*originals(part.items[:1]), *fact.under))


def _parts(block: Block, context: str, *, announced: bool) -> list[Block]:
    """The pieces of a block that can stand alone; none if it is best kept whole."""
    if block.type == "list":
        return [] if _is_one_fact(block, context, announced=announced) else _items(block)
    parts = []
    if block.type == "table" and len(block.text) > ROOMY:
        header, *rows = block.items
        parts = [replace(row, text=join([header, row]), made_of=(row,)) for row in rows]
    if block.type == "code" and len(block.text) > HUGE:
        parts = list(_code_parts(block))
    return parts if len(parts) > 1 else []


def _is_one_fact(block: Block, context: str, *, announced: bool) -> bool:
    """Whether a list is a procedure, an enumeration of names, or the end of a sentence."""
    if len(block.text) > ROOMY:
        return False
    if block.numbered and not phrasing.are_rules(context, block.items):
        return True
    words = median(phrasing.length(item.text) for item in block.items)
    if not announced:
        return words < 2
    lower_case = sum(item.text[:1].islower() for item in block.items) > len(block.items) / 2
    return words < 4 or lower_case or phrasing.announces_examples(context)


def _items(block: Block) -> list[Block]:
    """A list's items, each with those that point back at it."""
    groups: list[list[Block]] = []
    for item in block.items:
        if groups and phrasing.points_back(item.text) and len(join(groups[-1])) < ROOMY:
            groups[-1].append(item)
        else:
            groups.append([item])
    return [_with_followers(group[0], tuple(group[1:])) for group in groups]


def _with_followers(item: Block, followers: tuple[Block, ...]) -> Block:
    if not followers:
        return item
    return replace(item, text=join([item, as_list(followers)]), items=(), made_of=(item, *followers))


def _code_parts(block: Block) -> Iterator[Block]:
    opening, *rows, closing = block.text.split("\n")
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += len(row) + 1
        if end == len(rows) or size + len(rows[end]) > HUGE:
            text = "\n".join([opening, *rows[start:end], closing])
            yield Block("code", text, block.line + start, made_of=(block,))
            start, size = end, 0
