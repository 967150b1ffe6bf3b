"""What a reader finds in a source, before anything is saved."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Retirement:
    reason: str = ""
    time: str | None = None
    successor: str | None = None  # the `key` of another item from the same source


@dataclass(frozen=True)
class Item:
    """One memory to be."""

    text: str
    line: int | None = None
    kind: str = "note"
    tags: tuple[str, ...] = ()
    globs: tuple[str, ...] = ()
    time: str | None = None
    # The rest is only known to tools that keep memories.
    id: str | None = None  # what it was called in the gitmem that exported it
    key: str | None = None
    scope: str | None = None
    project: str | None = None
    session: str | None = None
    blobs: dict[str, str] = field(default_factory=dict)  # by path: the versions that it was true of
    retirement: Retirement | None = None


class Skipped(NamedTuple):
    """Something that is left out. It never quotes a secret."""

    source: str
    line: int | None
    reason: str
    text: str = ""
    hint: str | None = None  # only when the whole source could not be read

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source
