"""Outline a document: headings are its symbols and sentences its statements, however lines are wrapped."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from gitmem.evidence.outline import Outline, Statement, name_parts, split_words, word_set

_SENTENCE_END = re.compile(r"(?<=[.!?。])\s+(?=[^a-z\s])")
_MARKUP = frozenset("*_`|\\")
_UNDERSCORED = re.compile(r"(?<![\w`])_([^_`]+)_(?![\w`])")
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_LEAF_BLOCKS = word_set("heading_open paragraph_open tr_open fence code_block html_block")
_LONGEST_HEADING = 100  # characters


def outline_prose(source: str) -> Outline:
    document = _ProseReader(source.split("\n"))
    covered = 0
    for block, following in pairwise([*_PARSER.parse(source), Token("end", "", 0)]):
        if not block.map or block.type not in _LEAF_BLOCKS:
            continue
        start, end = block.map
        document.link_definitions(covered, start)
        covered = end
        if block.type == "heading_open":
            document.heading(following.content, start, block.tag)
        elif block.type == "paragraph_open":
            document.sentences(following.content, start)
        else:
            document.rows(block, start, end)
    document.link_definitions(covered, len(document.lines))
    return document.outline.finish()


class _ProseReader:
    """Rows count from 0, as markdown-it counts them."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.outline = Outline("prose")
        self.headings: list[tuple[str, Statement]] = []

    def add(self, text: str, row: int, *, markup: bool = True) -> Statement:
        parent = self.headings[-1][1] if self.headings else None
        statement = self.outline.add(parent, row + 1, row + 1 + text.count("\n"))
        words = split_words(_UNDERSCORED.sub(r"\1", text) if markup else text)
        statement.tokens = [word for word in words if not (markup and word in _MARKUP)]
        return statement

    def link_definitions(self, start: int, end: int) -> None:
        """They leave no block behind, so they are looked for between the blocks."""
        for row in range(start, end):
            if "]:" in self.lines[row]:
                self.add(self.lines[row], row)

    def heading(self, text: str, row: int, level: str) -> None:
        while self.headings and self.headings[-1][0] >= level:
            self.headings.pop()
        heading = self.add(text, row)
        heading.name = name_parts(" ".join(re.sub("[*`]", "", text).split())[:_LONGEST_HEADING])
        self.headings.append((level, heading))

    def sentences(self, paragraph: str, row: int) -> None:
        position = 0
        for sentence in _SENTENCE_END.split(paragraph):
            found = paragraph.index(sentence, position)
            row += paragraph.count("\n", position, found)
            position = found
            self.add(sentence, row)

    def rows(self, block: Token, start: int, end: int) -> None:
        """A table's row, or the lines of an example or of HTML."""
        comment = block.type == "html_block" and block.content.lstrip().startswith("<!--")
        for row, line in enumerate(self.lines[start:end], start):
            if re.search(r"\w", line):
                code = line.replace('"', "'").rstrip(";, ")  # Formatters restyle examples too.
                self.add(code, row, markup=block.type == "tr_open").comment = comment
