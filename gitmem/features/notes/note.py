"""Reads one Markdown note or rule file."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from gitmem.core.memory import KINDS
from gitmem.dates import parse_time
from gitmem.errors import InputError
from gitmem.features.notes import frontmatter, phrasing, plain, vault_note
from gitmem.features.notes.blocks import Block, as_list, join, parse
from gitmem.features.notes.facts import HUGE, Fact, split
from gitmem.features.notes.frontmatter import FrontMatter
from gitmem.features.notes.items import Item, Skipped
from gitmem.section import markers
from gitmem.text import one_line

_AUTO_MEMORY_KINDS = {"feedback": "workflow", "project": "note", "reference": "note", "user": "note"}
_TITLE_CHARACTERS = 120
_INCLUDE = re.compile(r"@((?=\S*?[./]\S)\S++)")
_CONTENTS_ENTRY = re.compile(r"([-\s\d.]*+\[[^\]\n]++\]\(#[^)\n]*+\))++")
_INDEX_ENTRY = re.compile(r"\[[^\]]*\]\(([^)/]+\.md)\)")
_BOILERPLATE = re.compile(
    r"This file provides guidance to [^\n]{1,60} when working with code in this repo\w*\."
)


@dataclass
class Note:
    items: list[Item] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)  # paths from its `@path` lines


@dataclass
class NoteReader:
    source: str
    title: str  # context for a note without a title of its own
    secret_in: Callable[[str], str | None]
    indexed: frozenset[str] = frozenset()  # for an index: the notes beside it, which are read too

    def read(self, text: str) -> Note:
        front, body = frontmatter.separate(text)
        note = Note()
        if front.text("generator") != vault_note.GENERATOR:
            blocks = list(self._wanted(parse(plain.as_markdown(self._without_section(body, note))), note))
            items = [Item(f.text, f.line, phrasing.kind_of(f.headings)) for f in self._facts(front, blocks)]
            self._report_unused(front, blocks, items, note)
        elif exported := vault_note.read(front, body):
            items = [exported]
        else:
            return note
        kinds = (_AUTO_MEMORY_KINDS.get(kind := front.text(key).lower(), kind) for key in ("kind", "type"))
        stated = next((kind for kind in kinds if kind in KINDS), None)
        tags, time = tuple(front.words("tags")), None
        with suppress(InputError):  # An unclear date is not worth losing the note for.
            time = parse_time(written) if (written := front.text("modified", "date", "created")) else None
        note.items = [
            replace(i, kind=stated or i.kind, tags=tags, globs=front.globs, time=time) for i in items
        ]
        return note

    def _facts(self, front: FrontMatter, blocks: list[Block]) -> list[Fact]:
        description = " ".join(front.text("description").split())
        title = one_line(front.text("title", "name") or self.title, _TITLE_CHARACTERS)
        if not blocks:
            return [Fact((), description, 1)] if description else []
        # Claude Code keeps one fact in each file, followed by why and how to apply it.
        one_fact = blocks[0].type == "paragraph" and all(block.type != "heading" for block in blocks)
        if (
            one_fact
            and front.text("type").lower() in _AUTO_MEMORY_KINDS
            and len(body := join(blocks)) <= HUGE
        ):
            heading = (description or title).rstrip(".")
            return [Fact(() if heading.lower() in body.lower() else (heading,), body, blocks[0].line)]
        if not front.text("title") and 0 < len(description) <= _TITLE_CHARACTERS:
            title = description.rstrip(".")
        return list(split(blocks, "" if self.secret_in(title) else title))

    def _report_unused(self, front: FrontMatter, blocks: list[Block], items: list[Item], note: Note) -> None:
        about = [(1, "description", " ".join(front.text("description").split()))]
        about += [(b.line, "title", b.text) for b in blocks[:1] if b.type == "heading"]
        for line, what, text in about:
            words = text.strip("*:. ").lower()
            if words and not phrasing.is_file_title(text) and all(words not in i.text.lower() for i in items):
                self._skip(note, line, f"the {what} of the file as a whole", text)

    def _without_section(self, body: str, note: Note) -> str:
        """Blank out what `sync` wrote: those lines are memories already."""
        for number in markers.find_markers(body.split("\n"))[0]:
            self._skip(note, number + 1, "gitmem's own section")
        return markers.without_section(body)

    def _wanted(self, blocks: list[Block], note: Note) -> Iterator[Block]:
        """Drop what is no fact, and secrets where that spares their neighbours."""
        for block in blocks:
            if block.type == "list":
                if items := tuple(item for item in block.items if self._keeps(item, note)):
                    yield block if items == block.items else as_list(items)
            elif self._keeps(block, note):
                yield block
            elif block.type == "heading":
                yield Block("heading", "", block.line, block.level)

    def _keeps(self, block: Block, note: Note) -> bool:
        text = block.text
        includes = [_INCLUDE.fullmatch(word) for word in text.split()]
        if block.type in ("item", "heading", "comment") and (secret := self.secret_in(text)):
            reason = secret
        elif block.type == "comment":
            reason = "an HTML comment, which clients do not show to an agent"
        elif includes and all(includes):
            note.includes += [include[1] for include in includes if include]
            reason = "only includes another file"
        elif _CONTENTS_ENTRY.fullmatch(text):
            reason = "a table of contents"
        elif (entry := _INDEX_ENTRY.match(text)) and entry[1] in self.indexed:
            reason = f"an index entry for {entry[1]}"
        elif _BOILERPLATE.fullmatch(text):
            reason = "only says what the file is for"
        else:
            return True
        self._skip(note, block.line, reason, text)
        return False

    def _skip(self, note: Note, line: int, reason: str, text: str = "") -> None:
        note.skipped.append(Skipped(self.source, line, reason, "" if self.secret_in(text) else text))


def title_of(path: PurePath) -> str:
    """A note's name as words: `release-steps.md` is about "release steps"."""
    return re.sub(r"[-_\s]+", " ", path.stem.removesuffix(".instructions")).strip()
