"""One memory as one file: its text, and then trailers as in a commit message."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from gitmem.core.vocabulary import clean_labels
from gitmem.review.layout import FOLDER
from gitmem.store import labels
from gitmem.store.fold import Record, Revision
from gitmem.store.links import Link
from gitmem.util import limits
from gitmem.util.errors import InputError
from gitmem.util.text import printable, text_digest

# By label. Whatever changes what an agent is told, or when, has one.
TRAILERS = {name: label.trailer for name, label in labels.LABELS.items() if label.trailer}
CONFLICT = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: |\r?$)", re.MULTILINE)
_BLOB_DIGITS = 8
_NAME_CHARACTERS = 40
_NAMED = re.compile(r"([0-9a-f]{16})(?![0-9a-z])")
_NAMES = "|".join(name.replace("-", "[-_ ]") for name in ("Link", *TRAILERS.values()))
_TRAILER = re.compile(rf"\s*({_NAMES})s?\s*:\s*(.*)", re.IGNORECASE)
_LINK = re.compile(r"(.+?)(?: ([0-9a-fA-F]{7,64}))?")
_LINE_NUMBERS = re.compile(r":\d+(?:-\d+)?$")
_ESCAPE = re.compile(r"<U\+([0-9A-F]{4,6})>")
_YES_OR_NO = dict.fromkeys(("yes", "true", "on", "1"), True) | dict.fromkeys(
    ("no", "false", "off", "0"), False
)


class BadFileError(InputError):
    """A file of review cannot be used."""

    code = "bad-section"


class MemoryFile(NamedTuple):
    path: str
    text: str
    links: dict[str, str]  # each as it is written, with the start of its file's blob id, or ""
    labels: dict[str, Any]

    @property
    def targets(self) -> frozenset[str]:
        return frozenset(map(without_lines, self.links))

    def has_text(self, text: str) -> bool:
        """White space never counts as a change."""
        return self.text == text or plain(self.text) == plain(text)

    def has_links(self, links: Iterable[Link]) -> bool:
        return self.targets == frozenset(map(target, links))

    def says(self, revision: Revision) -> bool:
        if not self.has_text(revision.text):
            return False
        if not self.links:
            return not revision.event.data.get("links")
        return any(self.has_links(version.links) for version in revision.versions)

    def same_wording(self, other: "MemoryFile | None") -> bool:
        return other is not None and self.targets == other.targets and self.has_text(other.text)

    def linking(self, links: Iterable[Link]) -> "MemoryFile":
        """With its blob id beside them, a link's line numbers stay right."""
        blobs = {str(link._replace(now=())): link.blob[:_BLOB_DIGITS] for link in links}
        return self._replace(links={link: blob if blob.strip("0") else "" for link, blob in blobs.items()})


def is_same(one: MemoryFile | None, other: MemoryFile | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.same_wording(other) and not differing_labels(one.labels, other.labels)


def said_by(file: MemoryFile | None, record: Record | None) -> Revision | None:
    """The newest revision with this file's text and links."""
    found = filter(file.says, record.revisions.values()) if file and record else ()
    return max(found, key=lambda revision: (revision.event.clock, revision.id), default=None)


def differing_labels(these: Mapping[str, Any], those: Mapping[str, Any]) -> list[str]:
    """Of the labels that both have. The order within a list does not count."""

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


def id_of(path: str) -> str:
    """A name without an id gives one by its hash, so editing the file keeps the memory."""
    name = posixpath.basename(path).lower()
    named = _NAMED.match(name)
    return named[1] if named else text_digest(name.encode(errors="replace").decode())[:16]


def path_for(id: str, first_text: str) -> str:
    """Every clone picks the same name, so two branches that add one memory add one file."""
    letters = unicodedata.normalize("NFKD", first_text).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall(r"[a-z0-9]+", letters))
    if len(words) > _NAME_CHARACTERS:
        words = words[: _NAME_CHARACTERS + 1].rpartition("-")[0]
    return f"{FOLDER}/{id}-{words}.txt" if words else f"{FOLDER}/{id}.txt"


def file_for(record: Record, revision: Revision) -> MemoryFile:
    path = path_for(record.id, record.first.data["text"])
    file = MemoryFile(path, revision.text, {}, {name: record.labels[name] for name in TRAILERS})
    return file.linking(revision.versions[-1].links if revision.versions else ())


def render(file: MemoryFile) -> str:
    trailers = [(TRAILERS[name], value) for name in TRAILERS for value in _values(file.labels.get(name))]
    trailers += [("Link", f"{link} {blob}") for link, blob in file.links.items()]
    rows = [_as_text(row) for row in _escape(file.text).split("\n")]
    rows += ["", *(f"{name}: {_escape(plain(value))}" for name, value in trailers)]
    return "\n".join(rows) + "\n"


def parse(path: str, content: bytes) -> MemoryFile:
    """Read a file as we wrote it, or as a person left it. Raises BadFileError, which names the cause."""
    rows = _decode(path, content).strip().split("\n")
    text, trailers = _split(rows)
    if not text:
        raise refusal(path, "it is empty" if rows == [""] else "it has trailers, but no text above them")
    links = filter(None, map(_LINK.fullmatch, trailers.get("link", ())))
    written = {link[1].strip("`").removeprefix("./"): (link[2] or "").lower() for link in links}
    try:
        given = clean_labels({name: _label(name, trailers.get(TRAILERS[name].lower())) for name in TRAILERS})
    except InputError as error:
        raise refusal(path, cause_of(error)) from None
    return MemoryFile(path, text, written, with_unset_labels(given))


def with_unset_labels(given: Mapping[str, Any]) -> dict[str, Any]:
    """A file decides every label that has a trailer, also by leaving that out."""
    return labels.apply({name: labels.UNSET[name] for name in TRAILERS}, given)


def refusal(path: str, cause: str) -> BadFileError:
    return BadFileError(f"{printable(path)} was not taken in: {cause}.", hint="Correct or delete that file.")


def cause_of(error: InputError) -> str:
    return error.message[0].lower() + error.message[1:].removesuffix(".")


def _values(label: Any) -> list[str]:
    if isinstance(label, tuple | list):
        return list(label)
    return ["yes" if label is True else label] if label else []


def _label(name: str, values: list[str] | None) -> Any:
    shape = labels.LABELS[name].shape
    if not values or isinstance(shape, list):
        return values
    if shape is not bool:
        return " ".join(values) if name == "when" else values[-1]
    if values[-1].lower() not in _YES_OR_NO:
        raise InputError(f"Its `{TRAILERS[name]}` is neither yes nor no.", hint="")
    return _YES_OR_NO[values[-1].lower()]


def _decode(path: str, content: bytes) -> str:
    if not path.lower().endswith(".txt"):
        raise refusal(path, "its name does not end in .txt")
    if len(content) > limits.ENTRY_FILE_BYTES:
        raise refusal(path, f"it is larger than {limits.ENTRY_FILE_BYTES // 2**10} KiB")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeError:
        raise refusal(path, "it is not saved as UTF-8") from None
    if "\0" in text:
        raise refusal(path, "it is a binary file")
    text = re.sub(r"\r\n?", "\n", text)
    if any(map(CONFLICT.match, text.split("\n"))):
        raise refusal(path, "it holds conflict markers")
    return text


def _split(rows: list[str]) -> tuple[str, dict[str, list[str]]]:
    """The text, and each trailer's values. A sentence that a reviewer adds at the end is text."""
    start = _first_trailer(rows)
    text, found, is_open = rows[:start], list[list[str]](), False
    for row in rows[start:]:
        trailer = _TRAILER.match(row)
        if trailer:
            found.append([re.sub("[_ ]", "-", trailer[1].lower()), trailer[2]])
        elif is_open and _is_wrapped(row, found[-1][0]):
            found[-1][1] += f" {row}"
        else:
            text.append(row)
        is_open = bool(trailer) or (is_open and _is_wrapped(row, found[-1][0]))
    trailers: dict[str, list[str]] = {}
    for name, value in found:
        if value.strip():
            trailers.setdefault(name, []).append(_unescape(plain(value)))
    return _unescape("\n".join(text).strip()), trailers


def _first_trailer(rows: list[str]) -> int:
    """Prefer one that starts a paragraph: wrapping can bring "when:" to the start of a line of text."""
    found = [number for number, row in enumerate(rows) if _TRAILER.match(row)]
    start = next((n for n in found if n and not rows[n - 1].strip()), found[0] if found else len(rows))
    while start and (start - 1 in found or (start - 2 in found and not rows[start - 1].strip())):
        start -= 1
    return start


def _is_wrapped(row: str, trailer: str) -> bool:
    """Whether a row is the rest of the trailer above it."""
    words = row.split()
    return bool(words) and (trailer == "when" or row[0].isspace() or len(words) == 1)


def _as_text(row: str) -> str:
    """Keep a row of the text from reading as a trailer or a conflict marker."""
    if _TRAILER.match(row):
        return row.replace(":", "<U+003A>", 1)
    return f"<U+{ord(row[0]):04X}>{row[1:]}" if CONFLICT.match(row) else row


def _escape(text: str) -> str:
    return printable(text.replace("<U+", "<U+003C>U+"))


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        point = int(found[1], 16)
        return chr(point) if point <= 0x10FFFF and not 0xD800 <= point <= 0xDFFF else found[0]

    return _ESCAPE.sub(character, text)
