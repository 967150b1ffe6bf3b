"""Reads one Markdown note or rule file."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from gitmem.markdown import frontmatter, phrasing
from gitmem.markdown.blocks import Block, as_list, fenced_lines, join, originals, parse, section
from gitmem.markdown.facts import HUGE, Fact, split
from gitmem.markdown.instruction_files import governed, is_instruction_file
from gitmem.util.text import one_line

_AUTO_MEMORY_KINDS = {"feedback": "rule", "project": "note", "reference": "note", "user": "note"}
# Cline rewrites these two after each task: they tell of the work, not of the project.
_PROGRESS_NOTES = ("memory-bank/activecontext.md", "memory-bank/progress.md")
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
_ASSIGNMENT = re.compile(r'^(\w+) *= *("""|\[) *$', re.MULTILINE)
_DECISION = re.compile(r"(?<![a-z])(adrs?|decisions?)(?![a-z])", re.IGNORECASE)
_STATUS_HEADING = re.compile(r"[\W\d]*status\W*(:.*)?", re.IGNORECASE)
# "Status: ...", also in bold, in a list, in a table, or after the date on the same line.
_STATUS_LINE = re.compile(r"(?:^|[|·])[^\w\n]*status[*_ ]*[:|](.*)", re.IGNORECASE | re.MULTILINE)
# "Superseded by 12", also after a date or what it was before. "Supersedes" and "partly superseded" still stand.
_WITHDRAWN = re.compile(
    r"(?:[\W\d_]|accepted|proposed)*+(super[sc]eded|rejected|deprecated|obsolete|withdrawn)(?![a-z])(?! in part)",
    re.IGNORECASE,
)


class LeftOut(NamedTuple):
    """Something that an import skips. It never quotes a secret."""

    source: str
    line: int | None
    reason: str
    text: str = ""
    hint: str | None = None  # only when the whole source could not be read

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


class Note:
    def __init__(
        self,
        path: str,
        text: str,
        secret_in: Callable[[str], str | None] = lambda text: None,
        indexed: Collection[str] = (),
    ) -> None:
        """If the note is an index, `indexed` are the notes beside it, which are read too."""
        self.path = path
        self._secret_in, self._indexed = secret_in, indexed
        self.left_out: list[LeftOut] = []
        self.includes: list[str] = []  # paths from its `@path` lines
        self.front, self.body = frontmatter.separate(text)
        self.is_markdown = _as_markdown(self.body) == self.body
        self.all_blocks = parse(_as_markdown(self._without_activity_log(self.body)))
        self.withdrawn = list(_withdrawn(path, self.front.text("status"), self.all_blocks))
        self.standing = self._standing(self.all_blocks)
        self.blocks = list(self._wanted(self.standing))
        self.globs = governed(path, self.front.globs)
        self.tags = tuple(self.front.words("tags"))
        self.facts = self._facts()
        self._report_unused()

    def kind_of(self, fact: Fact, kinds: Collection[str]) -> str:
        for key in ("kind", "type"):
            word = self.front.text(key).lower()
            if word in kinds or word in _AUTO_MEMORY_KINDS:
                return _AUTO_MEMORY_KINDS.get(word, word)
        kind = phrasing.kind_of(fact.headings)
        is_progress = self.path.lower().endswith(_PROGRESS_NOTES) and kind not in ("decision", "pitfall")
        if is_progress or kind == "history":
            return "history"
        return "rule" if phrasing.instructs(fact.body) else kind

    @property
    def _description(self) -> str:
        return " ".join(self.front.text("description").split())

    def _facts(self) -> list[Fact]:
        blocks, description = self.blocks, self._description
        title = one_line(self.front.text("title", "name") or _title_of(self.path), _TITLE_CHARACTERS)
        if not blocks:
            return [Fact((), description, 1)] if description and not self.withdrawn else []
        if self._is_auto_memory():
            heading, body = (description or title).rstrip("."), join(blocks)
            headings = () if heading.lower() in body.lower() else (heading,)
            return [Fact(headings, body, blocks[0].line, originals(blocks))]
        if not self.front.text("title") and 0 < len(description) <= _TITLE_CHARACTERS:
            title = description.rstrip(".")
        facts = split(blocks, "" if self._secret_in(title) else title)
        return [fact for fact in facts if fact.body.strip()]

    def _is_auto_memory(self) -> bool:
        """Claude Code keeps one fact in each file, followed by why and how to apply it."""
        one_fact = self.blocks[0].type == "paragraph" and all(
            block.type != "heading" for block in self.blocks
        )
        return (
            one_fact
            and self.front.text("type").lower() in _AUTO_MEMORY_KINDS
            and len(join(self.blocks)) <= HUGE
        )

    def _report_unused(self) -> None:
        about = [(1, "description", self._description)]
        about += [(block.line, "title", block.text) for block in self.blocks[:1] if block.type == "heading"]
        for line, what, text in about:
            words = text.strip("*:. ").lower()
            is_used = any(words in fact.text.lower() for fact in self.facts)
            if words and not is_used and not phrasing.is_file_title(text):
                self._leave_out(line, f"the {what} of the file as a whole", text)

    def _without_activity_log(self, body: str) -> str:
        """claude-mem writes a log of recent sessions between two tags."""
        if "<claude-mem-context>" not in body:
            return body
        lines, code, inside = body.split("\n"), fenced_lines(body), False
        for number, line in enumerate(lines):
            if not inside and number not in code and line.lstrip().startswith("<claude-mem-context>"):
                self._leave_out(number + 1, "claude-mem's log of activity")
                inside = True
            if inside:
                lines[number], inside = "", "</claude-mem-context>" not in line
        return "\n".join(lines)

    def _standing(self, blocks: list[Block]) -> list[Block]:
        reasons = {record.blocks[0].line: record.status for record in self.withdrawn}
        for line, status in reasons.items():
            self._leave_out(line, f"its status is {status}")
        gone = {block.line for record in self.withdrawn for block in record.blocks}
        return [block for block in blocks if block.line not in gone]

    def _wanted(self, blocks: list[Block]) -> Iterator[Block]:
        """Drop what is no fact, and secrets where that spares their neighbours."""
        for block in blocks:
            if block.type == "list":
                items = tuple(filter(self._keeps, block.items))
                if items:
                    yield block if items == block.items else as_list(items)
            elif self._keeps(block):
                yield block
            elif block.type == "heading":
                yield replace(block, text="")

    def _keeps(self, block: Block) -> bool:
        reason = self._reason_to_leave_out(block)
        if reason == _ONLY_INCLUDES:
            self.includes += [word.removeprefix("@") for word in block.text.split()]
        if reason:
            self._leave_out(block.line, reason, block.text)
        return not reason

    def _reason_to_leave_out(self, block: Block) -> str | None:
        secret = block.type in ("item", "heading", "comment") and self._secret_in(block.text)
        if secret:
            return secret
        if block.type == "comment":
            return "an HTML comment, which clients do not show to an agent"
        entry = _INDEX_ENTRY.match(block.text)
        if entry and entry[1] in self._indexed:
            return f"an index entry for {entry[1]}"
        return next((reason for reason, form in _NO_FACTS.items() if form.fullmatch(block.text)), None)

    def _leave_out(self, line: int, reason: str, text: str = "") -> None:
        self.left_out.append(LeftOut(self.path, line, reason, "" if self._secret_in(text) else text))


def _title_of(path: str) -> str:
    """A note's name as words: `release-steps.md` is about "release steps"."""
    file = PurePosixPath(path)
    if is_instruction_file(file.name):
        return ""
    return re.sub(r"[-_\s]+", " ", file.stem.removesuffix(".instructions")).strip()


def _as_markdown(note: str) -> str:
    """`.cursorrules` is often JSON, or written like Python: its rules become list items. Markdown stays as it is."""
    if note.lstrip().startswith("{"):
        try:
            return "\n".join(_outline(json.loads(note), 2))
        except (ValueError, RecursionError):
            return note
    if not _ASSIGNMENT.search(note) or fenced_lines(note):
        return note
    note = _ASSIGNMENT.sub(r"\1:", note)
    note = re.sub(r'^[ \t]+"(.*)",? *$', r"- \1", note, flags=re.MULTILINE)
    return re.sub(r'^("""|\]) *$', "", note, flags=re.MULTILINE)


def _outline(value: Any, depth: int) -> Iterator[str]:
    if isinstance(value, dict):
        nested = {key: entry for key, entry in value.items() if isinstance(entry, dict | list)}
        yield from (f"- {_line({key: entry})}" for key, entry in value.items() if key not in nested)
        for key, entry in nested.items():
            yield f"{'#' * min(depth, 6)} {key}"
            yield from _outline(entry, depth + 1)
    else:
        yield from (f"- {_line(entry)}" for entry in value)


def _line(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_line(entry)}" for key, entry in value.items())
    if isinstance(value, list):
        return ", ".join(map(_line, value))
    return " ".join(str(value).split())


class Withdrawn(NamedTuple):
    status: str
    blocks: list[Block]


def _withdrawn(path: str, stated_status: str, blocks: list[Block]) -> Iterator[Withdrawn]:
    """The decision records (ADRs) that no longer stand.

    A status in the front matter is the whole file's. Any other belongs to the section that it stands in.
    """
    stated = _WITHDRAWN.match(stated_status)
    if stated and blocks:
        yield Withdrawn(stated[1].lower(), blocks)
        return
    above: list[int] = []  # the places of the headings
    for place, block in enumerate(blocks):
        if block.type == "heading":
            above = [*(at for at in above if blocks[at].level < block.level), place]
        owners = [at for at in above if not _STATUS_HEADING.fullmatch(blocks[at].text)]
        status = _withdrawn_status(block, is_under_status=owners != above)
        record = section(blocks, owners[-1]) if status and owners else blocks
        if status and _is_decision(path, record):
            yield Withdrawn(status, record)


def _withdrawn_status(block: Block, *, is_under_status: bool) -> str | None:
    if block.type in ("code", "comment"):
        return None
    values = _STATUS_LINE.findall(block.text) + (block.text.split("\n") if is_under_status else [])
    return next((found[1].lower() for found in map(_WITHDRAWN.match, values) if found), None)


def _is_decision(path: str, record: list[Block]) -> bool:
    """Elsewhere, "Status: deprecated" is a warning that is worth keeping."""
    return any(map(_DECISION.search, [path, *(block.text for block in record if block.type == "heading")]))
