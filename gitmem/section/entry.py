"""An entry is one memory as review sees it: a file in the folder, or a line in the list."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from gitmem.store.fold import Record, Revision
from gitmem.store.links import Link
from gitmem.util.errors import InputError

_LINE_NUMBERS = re.compile(r":\d+(?:-\d+)?$")
# A Markdown formatter changes nothing but these.
_NOT_WORDS = re.compile(r"[\W_]+")
_REVERSED_LINK = re.compile(r"\(([^()]*)\)\[([^][]*)\]")


class SectionError(InputError):
    """A file of review cannot be used."""

    code = "bad-section"


class Entry(NamedTuple):
    id: str
    text: str
    kind: str | None = None  # A line may leave it out.
    links: tuple[str, ...] = ()
    source: str = ""  # a line as it stands in the list, without its last line end
    # A line has none of the rest.
    path: str = ""
    blobs: tuple[str, ...] = ()  # for each link, the start of its file's blob id, or ""
    when: str | None = None
    globs: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    pinned: bool = False

    @classmethod
    def from_json(cls, id: str, fields: dict[str, Any]) -> "Entry":
        lists: dict[str, Any] = {
            name: tuple(value) for name, value in fields.items() if isinstance(value, list)
        }
        return cls(id, "")._replace(**(fields | lists))

    @property
    def labels(self) -> dict[str, Any]:
        """The labels that it decides."""
        if not self.path:
            return {"kind": self.kind} if self.kind else {}
        return {name: getattr(self, name) for name in ("kind", "when", "globs", "tags", "pinned")}

    @property
    def noun(self) -> str:
        return "file" if self.path else "line"

    @property
    def targets(self) -> frozenset[str]:
        return frozenset(map(without_lines, self.links))

    def has_text(self, text: str) -> bool:
        """White space never counts as a change."""
        return self.text == text or plain(self.text) == plain(text)

    def has_links(self, links: Iterable[Link]) -> bool:
        return self.targets == frozenset(map(target, links))

    def revisions_in(self, record: Record) -> list[Revision]:
        """The revisions with its text and links, oldest first. None, if a person has changed those."""
        linked = [r for id, r in record.revisions.items() if id == r.id and self._links_as(r)]
        found = [revision for revision in linked if self.has_text(revision.text)]
        if not found and not self.path:
            found = [revision for revision in linked if reads_alike(self.text, revision.text)]
        return sorted(found, key=lambda revision: (revision.event.clock, revision.id))

    def same_wording(self, other: "Entry | None") -> bool:
        if other is None or self.targets != other.targets:
            return False
        return self.has_text(other.text) or (not self.path and reads_alike(self.text, other.text))

    def same_as(self, other: "Entry | None") -> bool:
        if other is None or not self.same_wording(other):
            return False
        return not differing_labels(self.labels, other.labels)

    def worded_as(self, other: "Entry | None") -> "Entry":
        """A file whose labels change keeps the rest as it stands."""
        if other is None or not other.path:
            return self
        return self._replace(text=other.text, links=other.links, blobs=other.blobs)

    def _links_as(self, revision: Revision) -> bool:
        if not self.links:
            return not revision.event.data.get("links")
        return any(self.has_links(version.links) for version in revision.versions)


def said_by(entry: Entry | None, record: Record | None) -> Revision | None:
    """The newest revision with this entry's text and links."""
    found = entry.revisions_in(record) if entry and record else []
    return found[-1] if found else None


def differing_labels(these: dict[str, Any], those: dict[str, Any]) -> list[str]:
    """Of the labels that both have. The order of tags and globs does not count."""

    def unordered(value: object) -> object:
        return frozenset(value) if isinstance(value, tuple | list) else value

    return [name for name in these if name in those and unordered(these[name]) != unordered(those[name])]


def target(link: Link) -> str:
    """A link without line numbers, which the next edit of the file would make wrong."""
    return f"{link.path}::{link.symbol}" if link.symbol else link.path


def without_lines(link: str) -> str:
    return link if "::" in link else _LINE_NUMBERS.sub("", link)


def plain(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def reads_alike(one: str, other: str) -> bool:
    """Whether they are the same Markdown: a formatter turns `__init__` into `**init**`, and `*` into `\\*`."""
    if _NOT_WORDS.sub("", one) != _NOT_WORDS.sub("", other):
        return False
    return as_markdown(one) == as_markdown(other)


@lru_cache(maxsize=2**12)
def as_markdown(text: str) -> str:
    """The parsed text in one spelling. Linters also move white space out of emphasis, and turn links round."""
    marks = {"em": "*", "strong": "**"}
    (line,) = _parser().parseInline(_REVERSED_LINK.sub(r"[\1](\2)", plain(text)))
    parts = []
    for token in line.children or ():
        if token.type == "code_inline":
            parts.append(f"`{token.content.strip()}`")
        else:
            parts.append(marks.get(token.tag, token.content))
    return re.sub(r" ?([*_]) ?", "*", "".join(parts))


@lru_cache(maxsize=1)
def _parser() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).disable(["link", "image"])
