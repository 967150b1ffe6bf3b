"""A link ties a memory to one version of a piece of code."""

import re
from typing import Any, NamedTuple

from gitmem.git.repository import OBJECT_ID

# The anchor of a link that was adopted from a review file, where no version of its code could be found.
NO_EVIDENCE = {"unknown": True}


class Link(NamedTuple):
    path: str  # from the repository's root, with forward slashes
    blob: str
    symbol: str | None = None
    lines: tuple[int, int] | None = None
    anchor: dict[str, Any] | None = None  # fingerprints of the evidence; never file content
    # If its code has moved in this checkout, one link for each file that holds it. Never stored.
    now: tuple["Link", ...] = ()

    def __str__(self) -> str:
        """The link as one would write it now."""
        path, _, symbol, lines, *_ = self.present
        if symbol:
            return f"{path}::{symbol}"
        return f"{path}:{lines[0]}-{lines[1]}" if lines else path

    @property
    def present(self) -> "Link":
        """Where its code is in the checkout that it was judged in."""
        return self.now[0] if self.now else self

    @property
    def quote(self) -> Any:
        """For a link to the note that a memory was imported from: what it quotes there."""
        return self.anchor and self.anchor.get("quote")

    @property
    def is_note(self) -> bool:
        return isinstance(self.quote, dict)

    @property
    def is_encrypted(self) -> bool:
        """Then its anchor is never stored: it names the file's keys, and a short value can be guessed from it."""
        return bool(self.anchor and self.anchor.get("encrypted"))

    def as_encrypted(self) -> "Link":
        return self._replace(anchor={**(self.anchor or {}), "encrypted": True})

    def quoting(self, quote: dict[str, Any]) -> "Link":
        return self._replace(anchor={**(self.anchor or {}), "quote": quote})

    def as_json(self) -> dict[str, Any]:
        now = self.present
        place = {"path": now.path, "symbol": now.symbol, "lines": now.lines} if self.now else None
        return {
            "path": self.path,
            "blob": self.blob,
            "symbol": self.symbol,
            "lines": self.lines,
            "now": place,
        }

    def stored(self) -> dict[str, Any]:
        fields: dict[str, Any] = {**self._asdict(), "lines": self.lines and list(self.lines), "now": None}
        if self.is_encrypted:
            fields["anchor"] = {
                key: fields["anchor"][key] for key in ("encrypted", "trunk") if key in fields["anchor"]
            }
        return {name: value for name, value in fields.items() if value is not None}

    @classmethod
    def from_stored(cls, data: dict[str, Any]) -> "Link":
        lines = data.get("lines")
        return cls(data["path"], data["blob"], data.get("symbol"), lines and tuple(lines), data.get("anchor"))


def is_repository_path(path: object) -> bool:
    """Whether a path stays inside the working tree, on any system, and out of the git directory."""
    if not isinstance(path, str) or "\0" in path or len(path) > 4096 or re.match(r"[A-Za-z]:", path):
        return False
    return all(part.lower() not in ("", ".", "..", ".git") for part in re.split(r"[/\\]", path))


def _is_line_range(lines: object) -> bool:
    match lines:
        case [int(start), int(end)]:
            return 1 <= start <= end < 2**31
    return False


LINK_SHAPE = {
    "path": is_repository_path,
    "blob": OBJECT_ID,
    "symbol?": str,
    "lines?": _is_line_range,
    "anchor?": dict,
}
