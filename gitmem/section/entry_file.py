"""One memory as one file: its text, and then trailers as in a commit message."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from gitmem.section.entry import Entry, SectionError, plain
from gitmem.section.markers import CONFLICT, FOLDER
from gitmem.store.links import Link
from gitmem.util import limits
from gitmem.util.text import printable, text_digest

_BLOB_DIGITS = 8
_NAME_CHARACTERS = 40
_NAMED = re.compile(r"([0-9a-f]{16})(?![0-9a-z])")
_TRAILER = re.compile(r"\s*(kind|when|link|glob|tag|pinned)s?\s*:\s*(.*)", re.IGNORECASE)
_LINK = re.compile(r"(.+?)(?: ([0-9a-fA-F]{7,64}))?")
_ESCAPE = re.compile(r"<U\+([0-9A-F]{4,6})>")
_PINNED = dict.fromkeys(("yes", "true", "on", "1"), True) | dict.fromkeys(("no", "false", "off", "0"), False)
_HINT = "Correct or delete that file."


def id_of(path: str) -> str:
    """A name without an id gives one by its hash, so editing the file keeps the memory."""
    name = posixpath.basename(path).lower()
    named = _NAMED.match(name)
    return named[1] if named else text_digest(name.encode(errors="replace").decode())[:16]


def path_for(id: str, first_text: str) -> str:
    """Every clone picks the same name, so two branches that list one memory add one file."""
    letters = unicodedata.normalize("NFKD", first_text).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall(r"[a-z0-9]+", letters))
    if len(words) > _NAME_CHARACTERS:
        words = words[: _NAME_CHARACTERS + 1].rpartition("-")[0]
    return f"{FOLDER}/{id}-{words}.txt" if words else f"{FOLDER}/{id}.txt"


def make_file(path: str, text: str, links: Iterable[Link], labels: Mapping[str, Any]) -> Entry:
    written = {_written(link): link.blob[:_BLOB_DIGITS] if link.blob.strip("0") else "" for link in links}
    stated = {name: labels[name] for name in ("when", "globs", "tags", "pinned")}
    blobs = tuple(written.values())
    return Entry(id_of(path), text, labels["kind"], tuple(written), path=path, blobs=blobs, **stated)


def render_file(entry: Entry) -> str:
    trailers = [("Kind", entry.kind), ("When", entry.when)]
    trailers += [("Link", f"{link} {blob}") for link, blob in zip(entry.links, entry.blobs, strict=True)]
    trailers += [("Glob", glob) for glob in entry.globs]
    trailers += [("Tag", tag) for tag in entry.tags]
    trailers += [("Pinned", "yes" if entry.pinned else None)]
    rows = [_as_text(row) for row in _escape(entry.text).split("\n")]
    rows += ["", *(f"{name}: {_escape(plain(value))}" for name, value in trailers if value)]
    return "\n".join(rows) + "\n"


def parse_file(path: str, content: bytes) -> Entry:
    """Read a file as we wrote it, or as a person left it. Raises SectionError, which names the cause."""
    rows = _decode(path, content).strip().split("\n")
    text, trailers = _split(rows)
    if not text:
        raise refusal(path, "it is empty" if rows == [""] else "it has trailers, but no text above them")
    links = [_LINK.fullmatch(link) for link in trailers.get("link", ())]
    pinned = trailers.get("pinned", ["no"])[-1].lower()
    if pinned not in _PINNED:
        raise refusal(path, "its `Pinned` is neither yes nor no")
    return Entry(
        id_of(path),
        text,
        trailers.get("kind", ["note"])[-1].lower(),
        tuple(link[1].strip("`").removeprefix("./") for link in links if link),
        path=path,
        blobs=tuple((link[2] or "").lower() for link in links if link),
        when=" ".join(trailers.get("when", ())) or None,
        globs=tuple(dict.fromkeys(trailers.get("glob", ()))),
        tags=tuple(dict.fromkeys(tag.removeprefix("#").lower() for tag in trailers.get("tag", ()))),
        pinned=_PINNED[pinned],
    )


def refusal(path: str, cause: str) -> SectionError:
    return SectionError(f"{printable(path)} was not taken in: {cause}.", hint=_HINT)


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
            found.append([trailer[1].lower(), trailer[2]])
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


def _written(link: Link) -> str:
    """With its blob id beside them, line numbers stay right."""
    if link.symbol:
        return f"{link.path}::{link.symbol}"
    return f"{link.path}:{link.lines[0]}-{link.lines[1]}" if link.lines else link.path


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
