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
from gitmem.features.notes.plan import Item, Skipped
from gitmem.section import markers
from gitmem.text import one_line

_AUTO_MEMORY_KINDS = {"feedback": "workflow", "project": "note", "reference": "note", "user": "note"}
_TITLE_CHARACTERS = 120
_INDEX_ENTRY = re.compile(r"\[[^\]]*\]\(([^)/]+\.md)\)")
_ONLY_INCLUDES = "only includes another file"
_NO_FACTS = {
    _ONLY_INCLUDES: re.compile(r"(\s*+@(?=\S*?[./]\S)\S++)++\s*"),
    "a table of contents": re.compile(r"([-\s\d.]*+\[[^\]\n]++\]\(#[^)\n]*+\))++"),
    "only says what the file is for": re.compile(
        r"This file provides guidance to [^\n]{1,60} when working with code in this repo\w*\."
    ),
}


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
        if front.text("generator") == vault_note.GENERATOR:
            items = vault_note.read(front, body)
        else:
            blocks = list(self._wanted(parse(plain.as_markdown(self._without_section(body, note))), note))
            items = [Item(f.text, f.line, phrasing.kind_of(f.headings)) for f in self._facts(front, blocks)]
            self._report_unused(front, blocks, items, note)
        kind, tags, time = _stated_kind(front), tuple(front.words("tags")), _stated_time(front)
        note.items = [replace(i, kind=kind or i.kind, tags=tags, globs=front.globs, time=time) for i in items]
        return note

    def _facts(self, front: FrontMatter, blocks: list[Block]) -> list[Fact]:
        description = " ".join(front.text("description").split())
        title = one_line(front.text("title", "name") or self.title, _TITLE_CHARACTERS)
        if not blocks:
            return [Fact((), description, 1)] if description else []
        if _is_auto_memory(front, blocks):
            heading, body = (description or title).rstrip("."), join(blocks)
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
                items = tuple(item for item in block.items if self._keeps(item, note))
                if items:
                    yield block if items == block.items else as_list(items)
            elif self._keeps(block, note):
                yield block
            elif block.type == "heading":
                yield Block("heading", "", block.line, block.level)

    def _keeps(self, block: Block, note: Note) -> bool:
        reason = self._reason_to_skip(block)
        if reason == _ONLY_INCLUDES:
            note.includes += [word.removeprefix("@") for word in block.text.split()]
        if reason:
            self._skip(note, block.line, reason, block.text)
        return not reason

    def _reason_to_skip(self, block: Block) -> str | None:
        secret = block.type in ("item", "heading", "comment") and self.secret_in(block.text)
        if secret:
            return secret
        if block.type == "comment":
            return "an HTML comment, which clients do not show to an agent"
        entry = _INDEX_ENTRY.match(block.text)
        if entry and entry[1] in self.indexed:
            return f"an index entry for {entry[1]}"
        return next((reason for reason, form in _NO_FACTS.items() if form.fullmatch(block.text)), None)

    def _skip(self, note: Note, line: int, reason: str, text: str = "") -> None:
        note.skipped.append(Skipped(self.source, line, reason, "" if self.secret_in(text) else text))


def _is_auto_memory(front: FrontMatter, blocks: list[Block]) -> bool:
    """Claude Code keeps one fact in each file, followed by why and how to apply it."""
    one_fact = blocks[0].type == "paragraph" and all(block.type != "heading" for block in blocks)
    return one_fact and front.text("type").lower() in _AUTO_MEMORY_KINDS and len(join(blocks)) <= HUGE


def _stated_kind(front: FrontMatter) -> str | None:
    words = (front.text(key).lower() for key in ("kind", "type"))
    return next((_AUTO_MEMORY_KINDS.get(w, w) for w in words if w in (*KINDS, *_AUTO_MEMORY_KINDS)), None)


def _stated_time(front: FrontMatter) -> str | None:
    with suppress(InputError):  # An unclear date is not worth losing the note for.
        return parse_time(front.text("modified", "date", "created"))
    return None


def title_of(path: PurePath) -> str:
    """A note's name as words: `release-steps.md` is about "release steps"."""
    return re.sub(r"[-_\s]+", " ", path.stem.removesuffix(".instructions")).strip()
