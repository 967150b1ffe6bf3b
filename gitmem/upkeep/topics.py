"""Browsing by tag, and setting labels on many memories at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gitmem.core import changes
from gitmem.core.guards import trials
from gitmem.core.lookup import Filter, select
from gitmem.core.memory import Memory
from gitmem.core.render.memory import COMMANDS, TOOLS, Voice, line
from gitmem.core.views import View, active
from gitmem.core.vocabulary import clean_labels, clean_tags
from gitmem.core.workspace import Workspace
from gitmem.core.writing import Writer
from gitmem.git.repository import Repository
from gitmem.store.cache import queries
from gitmem.util.errors import InputError
from gitmem.util.text import one_line

_TOPICS_A_PAGE = 12
_NEWEST = 3
_NEXT_PAGE = {COMMANDS: "--page {}", TOOLS: "page={}"}


class Topic(NamedTuple):
    tag: str | None  # None holds the memories without a tag
    total: int
    newest: list[Memory]


class Topics(NamedTuple):
    topics: list[Topic]  # largest first
    page: int
    pages: int


def browse(ws: Workspace, filter: Filter, page: int = 1) -> Topics:
    members = _by_tag(ws, select(ws, filter))
    order = sorted(members, key=lambda tag: (tag is None, -len(members[tag]), tag))
    pages = max(1, -(-len(order) // _TOPICS_A_PAGE))
    if not 1 <= page <= pages:
        raise InputError(f"There is no page {page}.", hint=f"The pages run from 1 to {pages}.")
    shown = [
        Topic(tag, len(members[tag]), [view.memory for view in active(ws, members[tag][:_NEWEST])])
        for tag in order[(page - 1) * _TOPICS_A_PAGE : page * _TOPICS_A_PAGE]
    ]
    return Topics(shown, page, pages)


def _by_tag(ws: Workspace, numbers: list[int]) -> dict[str | None, list[int]]:
    # Only a forked memory can be retired in this checkout and not in all.
    forked = queries.having(ws.cache, "flag", ["forked"])
    retired_here = set(forked) - {view.number for view in active(ws, forked)}
    tags: dict[int, list[str | None]] = {}
    for number, name in queries.terms_of(ws.cache, "tag", numbers):
        tags.setdefault(number, []).append(name)
    members: dict[str | None, list[int]] = {}
    for number in numbers:
        if number not in retired_here:
            for tag in tags.get(number, [None]):
                members.setdefault(tag, []).append(number)
    return members


def label(ws: Workspace, ids: Sequence[str], **given: Any) -> list[Memory]:
    """Set the labels that are not None; an empty one is cleared. `tags` are added, and `untag` removed."""
    added, removed = (clean_tags(given.pop(name, None) or ()) for name in ("tags", "untag"))
    given["kind"] = given.get("kind") or None
    if not (added or removed) and all(value is None for value in given.values()):
        raise InputError("There is nothing to set.", hint="Give a label, such as a kind or a tag.")
    both = set(added) & set(removed)
    if both:
        raise InputError(f"The tag {min(both)} is both added and removed.", hint="Choose one.")

    def apply(writer: Writer, view: View) -> None:
        wanted = clean_labels(given, view.record.collection)
        changes.label(writer, view.record, wanted | {"tags": added, "untag": removed})

    return changes.change(ws, ids, apply)


def as_text(found: Topics, voice: Voice) -> str:
    rows = []
    for tag, total, newest in found.topics:
        rows.append(f"{'No tag' if tag is None else '#' + one_line(tag)} ({total:,})")
        rows += [f"  {line(memory)}" for memory in newest]
    if found.page < found.pages:
        rows.append(f"Page {found.page} of {found.pages}. Next: {_NEXT_PAGE[voice].format(found.page + 1)}")
    return "\n".join(rows) or "No memories here."


def labelled(repo: Repository, memories: Sequence[Memory]) -> str:
    rows = []
    for memory in memories:
        rows.append(line(memory) + "".join(f" #{one_line(tag)}" for tag in memory.tags))
        rows += map(str, trials(repo, memory.on_code, memory.globs))
    return "\n".join(rows)
