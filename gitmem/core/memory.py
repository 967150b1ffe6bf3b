"""A memory as callers see it."""

from typing import Any, NamedTuple

from gitmem.freshness.verdicts import ANOTHER_REPOSITORY, WITHHELD
from gitmem.store.links import Link
from gitmem.util.dates import has_passed
from gitmem.util.text import title

RULE = "rule"  # says what to do, so that code can break it but cannot make it false
KINDS = (RULE, "interface", "pitfall", "decision", "measurement", "workflow", "history", "note")


class Conflict(NamedTuple):
    """A change made at the same time as the one shown, by someone who had not seen it."""

    id: str  # of the event
    action: str  # edit, forget or replace
    author: str
    time: str
    text: str | None = None
    successor: str | None = None


class Memory(NamedTuple):
    """One memory, as this checkout sees it. Read it by attribute: later releases add fields."""

    id: str
    short_id: str
    text: str
    kind: str
    tags: tuple[str, ...]
    scope: str
    links: tuple[Link, ...]
    state: str  # active, replaced or forgotten
    freshness: str
    reason: str | None  # why it is retired, or else why it is not fresh
    successor: str | None
    created: str
    updated: str
    author: str
    tool: str
    session: str | None
    approved: bool
    written_here: bool
    trusted: bool  # it may reach an agent unasked: see docs/review.md
    pinned: bool
    globs: tuple[str, ...]
    key: str | None
    conflicts: tuple[Conflict, ...]
    proposed: tuple[Conflict, ...]  # changes to it that have no file here
    details: dict[str, Any]  # what its collection adds, such as an archive entry's source
    etag: str  # changes with every event, and with what this checkout shows
    when: str | None = None  # the tasks or symptoms that should bring it up
    pending: bool = False  # it stands on this branch, and is not approved yet
    on_command: tuple[str, ...] = ()  # guards: the commands that it speaks before
    on_code: tuple[str, ...] = ()  # guards: the texts that it speaks at when a change adds one
    until: str | None = None  # the last day on which it holds

    @property
    def title(self) -> str:
        return title(self.text)

    @property
    def withheld(self) -> bool:
        return self.freshness in WITHHELD

    @property
    def expired(self) -> bool:
        return has_passed(self.until)

    @property
    def is_foreign(self) -> bool:
        """Whether its links point into another repository, and so mean nothing here."""
        return self.reason == ANOTHER_REPOSITORY

    @property
    def paths_now(self) -> list[str]:
        """The files that its code is in, which after a move are not those that were linked."""
        return list(dict.fromkeys(now.path for link in self.links for now in link.now or [link]))
