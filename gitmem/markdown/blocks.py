"""Markdown as a flat list of blocks that keep their source text and line numbers."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

# With HTML on, a wrapper such as <rules> would swallow the Markdown inside it, and link
# definitions would leave no token. Inline markup is kept as written, so it is never parsed.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["reference", "inline"])
_TAG_LINE = re.compile(r"""\s*</?[A-Za-z][\w-]*(\s+[\w-]+=("[^"]*"|'[^']*'|\{[^}]*\}))*\s*/?>\s*""")
_BULLET = re.compile(r"\s*([-+*]|\d+[.)])[ \t]*")
# A shorter line was ended on purpose, not by wrapping.
_WRAP_WIDTH = 50
# A longer heading is a paragraph that happens to stand above a `---`.
_HEADING_CHARACTERS = 200

BlockType = Literal["heading", "paragraph", "code", "table", "list", "item", "comment"]


@dataclass(frozen=True)
class Block:
    type: BlockType
    text: str
    line: int
    end: int = 0  # its last line
    level: int = 0  # of a heading
    depth: int = 0  # how many list items it stands in
    marker: str = ""  # an item's bullet or number
    items: tuple["Block", ...] = ()  # a list's items, a table's rows, or the blocks inside an item
    made_of: tuple["Block", ...] = ()  # the file's own blocks, if this one was put together or cut from them

    @property
    def numbered(self) -> bool:
        return self.marker[:1].isdigit()


def parse(markdown: str) -> list[Block]:
    """Return the top-level blocks in order. Line numbers start at 1."""
    # Text pasted from a web page or typed on a Mac has no-break spaces after its bullets and hashes.
    lines = markdown.replace("\xa0", " ").split("\n")
    comments = list(_lift_html(lines))
    tree = SyntaxTreeNode(_PARSER.parse("\n".join(lines)))
    return sorted([*_children(tree, lines), *comments], key=lambda block: block.line)


def fenced_lines(markdown: str) -> set[int]:
    """The lines of fenced code, counted from 0."""
    fences = (token.map for token in _PARSER.parse(markdown) if token.type == "fence" and token.map)
    return {number for start, end in fences for number in range(start, end)}


def is_tag_line(line: str) -> bool:
    return bool(_TAG_LINE.fullmatch(line))


def as_list(items: tuple[Block, ...]) -> Block:
    rendered = (
        f"{item.marker} " + textwrap.indent(item.text, " " * (len(item.marker) + 1)).lstrip()
        for item in items
    )
    return Block(
        "list",
        "\n".join(rendered),
        items[0].line,
        marker=items[0].marker,
        items=items,
        made_of=originals(items),
    )


def join(blocks: Iterable[Block]) -> str:
    return "\n".join(block.text for block in blocks)


def section(blocks: list[Block], start: int) -> list[Block]:
    """A heading with all that stands under it."""
    ends = (at for at in range(start + 1, len(blocks)) if 0 < blocks[at].level <= blocks[start].level)
    return blocks[start : next(ends, None)]


def originals(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """The blocks as they stand in the file."""
    return tuple(original for block in blocks for original in block.made_of or [block])


def _lift_html(lines: list[str]) -> Iterator[Block]:
    """Blank out, in place, comments and lines that hold one tag alone. Yield the comments."""
    code = fenced_lines("\n".join(lines))
    last_close = max((n for n, line in enumerate(lines) if "-->" in line), default=-1)
    for number, line in enumerate(lines):
        if number in code:
            continue
        if is_tag_line(line):
            lines[number] = ""
        elif line.lstrip().startswith("<!--") and number <= last_close:
            end = next(n for n in range(number, len(lines)) if "-->" in lines[n])
            comment, close, rest = "\n".join(lines[number : end + 1]).partition("-->")
            lines[number : end + 1] = [""] * (end - number) + [rest.strip()]
            yield Block("comment", comment.strip() + close, number + 1, end + 1)


def _children(node: SyntaxTreeNode, lines: list[str]) -> tuple[Block, ...]:
    blocks = []
    for child in node.children:
        start, end = child.map or (0, 0)
        # A list and its items reach over the empty lines after them.
        while end > start + 1 and not lines[end - 1].strip():
            end -= 1
        block = _block(child, lines)
        if block:
            # A list and an item each add a level.
            blocks.append(replace(block, end=end, depth=child.level // 2, made_of=()))
    return tuple(blocks)


def _block(node: SyntaxTreeNode, lines: list[str]) -> Block | None:
    start, end = node.map or (0, 0)
    match node.type:
        case "hr":
            return None
        case "heading" if len(node.children[0].content) <= _HEADING_CHARACTERS:
            return Block(
                "heading", " ".join(node.children[0].content.split()), start + 1, level=int(node.tag[1])
            )
        case "paragraph" | "heading":
            return _paragraph(node.children[0].content, start + 1)
        case "fence" | "code_block":
            fence = node.markup or "```"
            return Block("code", f"{fence}{node.info.strip()}\n{node.content.rstrip()}\n{fence}", start + 1)
        case "table":
            return _table(lines[start:end], start + 1)
    return _container(node, lines)


def _table(lines: list[str], line: int) -> Block:
    """Its first item is the header, with the rule under it."""
    header, rule, *rows = (re.sub(r"-{4,}", "---", " ".join(row.lstrip(" >").split())) for row in lines)
    items = [Block("table", f"{header}\n{rule}", line, line + 1)]
    items += [Block("table", row, number, number) for number, row in enumerate(rows, line + 2)]
    return Block("table", join(items), line, items=tuple(items))


def _container(node: SyntaxTreeNode, lines: list[str]) -> Block | None:
    """A list, a list item or a quotation."""
    start, end = node.map or (0, 0)
    inside = _children(node, lines)
    if node.type in ("bullet_list", "ordered_list"):
        return as_list(inside) if inside else None
    # Past the parser's nesting limit a container has no children, but its text still counts.
    text = join(inside) or _BULLET.sub("", textwrap.dedent("\n".join(lines[start:end])), count=1).strip(
        " >\n"
    )
    if not text:
        return None
    if node.type == "blockquote":
        return Block("paragraph", text, start + 1)
    return Block("item", text, start + 1, marker=f"{node.info}." if node.info else "-", items=inside)


def _paragraph(content: str, line: int) -> Block:
    """Undo hard wrapping. Plain rule files put one rule on each line, which makes a list."""
    rows = content.split("\n")
    if len(rows) > 2 and all(row.strip()[:1].isupper() and len(row.split()) > 2 for row in rows):
        rules = (Block("item", row.strip(), n, n, marker="-") for n, row in enumerate(rows, line))
        return replace(as_list(tuple(rules)), text="\n".join(row.strip() for row in rows))
    parts = [rows[0].rstrip()]
    for previous, row in pairwise(rows):
        wrapped = len(previous.strip()) >= _WRAP_WIDTH and not previous.endswith(("  ", "\\", '",'))
        parts.append(f" {row.strip()}" if wrapped else f"\n{row.rstrip()}")
    return Block("paragraph", "".join(parts), line)
