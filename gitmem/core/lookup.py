"""Finds memories by id or by filter."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitmem.core.moved_code import resting_in
from gitmem.core.scopes import ANY_SCOPE, GUEST, SCOPES, clean_scope
from gitmem.core.views import View, active, in_full, qualifier, views
from gitmem.core.vocabulary import as_list, clean_kind, clean_tags
from gitmem.core.workspace import Workspace
from gitmem.freshness.citations import git_spelling, repository_path
from gitmem.store.cache import queries
from gitmem.util.errors import AmbiguousIdError, InputError, UnknownMemoryError

_LIST_HINT = "`git mem list --all` shows the ids; run `git mem pull` if a teammate wrote it."


class Filter(NamedTuple):
    kind: str | None = None
    tags: Sequence[str] = ()  # all of them
    files: Sequence[str] = ()  # any of them; a folder stands for the files in it
    scope: str | None = None
    author: str | None = None  # a part of the name or address
    tool: str | None = None  # a part of the agent's name
    collection: str = "memories"


def find(ws: Workspace, written: str) -> View:
    """The memory with this id or unique prefix, as in `3f2a`, `[3f2a91c0]` or `archive#3f2a`."""
    name, mark, prefix = written.strip().strip("[]").lower().rpartition("#")
    if not re.fullmatch(r"[0-9a-f]{1,16}", prefix):
        raise UnknownMemoryError(f"{written[:60]!r} is not a memory id.", hint=_LIST_HINT)
    numbers = _numbers_by_id(ws, prefix)
    matches = sorted(
        id for id in numbers if id.startswith(name + mark + prefix) and ("#" in id) == bool(mark)
    )
    if len(matches) > 1:
        listed = ", ".join(matches[:5]) + (", …" if len(matches) > 5 else "")
        raise AmbiguousIdError(f"{written} could be any of {listed}", hint="Give more of the id.")
    if not matches:
        raise _unknown(ws, written, name + mark + prefix, min(numbers, default=None))
    return in_full(ws, numbers[matches[0]])


def select(ws: Workspace, filter: Filter, *, retired: bool = False, guests: bool = False) -> list[int]:
    """The numbers of the records that may pass, newest first. Only a view says which are active."""
    terms = [("tag", [tag]) for tag in clean_tags(filter.tags)]
    for field, part in (("author", filter.author), ("tool", filter.tool)):
        if part:
            terms.append((field, _values_containing(ws, field, part)))
    files = as_list(filter.files)
    return queries.select(
        ws.cache,
        collection=filter.collection,
        scopes=_stores(ws, filter.scope, guests),
        kinds=[clean_kind(filter.kind, filter.collection)] if filter.kind else None,
        retired=retired,
        terms=terms,
        among=_resting_in(ws, files) if files else None,
    )


def listed(ws: Workspace, filter: Filter, *, retired: bool = False, limit: int | None = None) -> list[View]:
    """Newest first; with `retired`, replaced and forgotten ones too."""
    if limit is not None and limit < 0:
        raise InputError(f"The limit {limit} is negative.", hint="Give the number of memories that you want.")
    numbers = select(ws, filter, retired=retired)
    look = views if retired else active
    if limit is None:
        return look(ws, numbers)
    found: list[View] = []
    while numbers and len(found) < limit:
        found += look(ws, numbers[:limit])
        del numbers[:limit]
    return found[:limit]


def _resting_in(ws: Workspace, files: Sequence[str]) -> Collection[int]:
    places = [repository_path(file.partition("::")[0], ws.cwd, ws.repo.root) for file in files]
    if "" in places:
        return queries.having(ws.cache, "path")
    return resting_in(ws, [git_spelling(ws.repo, place) for place in places])


def _numbers_by_id(ws: Workspace, prefix: str) -> dict[str, int]:
    """By the id as it is shown. Where several of the user's stores have one id, the team's wins."""
    rows = sorted(queries.starting_with(ws.cache, prefix), key=lambda row: row[1] != "team")
    return {qualifier(scope, collection) + id: number for number, scope, id, collection in reversed(rows)}


def _unknown(ws: Workspace, written: str, start: str, similar: str | None) -> UnknownMemoryError:
    if any(id.startswith(start) for id in queries.purged_ids(ws.cache)):
        return UnknownMemoryError(f"The memory {written} was purged.", hint="A purge cannot be undone.")
    hint = f"Did you mean {similar}?" if similar else _LIST_HINT
    return UnknownMemoryError(f"No memory id starts with {written}", hint=hint)


def _values_containing(ws: Workspace, field: str, part: str) -> list[str]:
    return [value for value in queries.term_values(ws.cache, field) if part.lower() in value.lower()]


def _stores(ws: Workspace, written: str | None, with_guests: bool) -> list[str]:
    scope = clean_scope(written, ANY_SCOPE)
    if scope in SCOPES:
        return [scope]
    guests = [name for name in ws.scopes.existing() if name.startswith(GUEST)]
    if scope == "guest":
        return guests
    return [*SCOPES, *guests] if with_guests else list(SCOPES)
