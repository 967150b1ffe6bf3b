"""Feeds the search index from the cache."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from typing import TypeVar

from gitmem.core.vocabulary import QUIET_KINDS
from gitmem.core.workspace import Workspace
from gitmem.review.standing import reviewed
from gitmem.search.index import IndexLostError, Searchable, SearchIndex
from gitmem.store.cache import queries
from gitmem.store.fold import Record

T = TypeVar("T")
_LOADED_AT_ONCE = 2000


def current_index(ws: Workspace) -> SearchIndex:
    return with_index(ws, lambda index: index)


def with_index(ws: Workspace, work: Callable[[SearchIndex], T]) -> T:
    """Run `work` on the index, level with the cache; and once more, should the index prove damaged."""

    def attempt() -> T:
        index = ws.index
        position = index.position
        if position < ws.cache.change:
            index.update(_documents(ws, position), ws.cache.change)
        return work(index)

    try:
        return attempt()
    except IndexLostError:
        return attempt()


def fill_in_background(ws: Workspace) -> None:
    """For a process that stays: embed a large backlog while searches go on."""
    name = f"filling {ws.index.directory}"
    if not ws.index.backlog or any(thread.name == name for thread in threading.enumerate()):
        return

    def stop_with_the_process(what: str, done: int, total: int) -> None:
        if not threading.main_thread().is_alive():
            raise SystemExit

    def fill(index: SearchIndex) -> None:
        # After a purge or a rebuild, the next search starts it again.
        with closing(index), suppress(IndexLostError, OSError, sqlite3.Error):
            index.fill()

    own = SearchIndex(ws.index.directory, ws.index.model, stop_with_the_process)
    threading.Thread(target=fill, args=[own], name=name).start()


def _documents(ws: Workspace, after: int) -> Iterator[Searchable]:
    flags = {number: (retired, landed) for number, retired, landed in queries.to_index(ws.cache, after)}
    numbers = list(flags)
    for start in range(0, len(numbers), _LOADED_AT_ONCE):
        loaded = queries.load(ws.cache, numbers[start : start + _LOADED_AT_ONCE])
        # Labels steer a search, so those that are only proposed stay out.
        changed = [stored for stored in loaded if len(stored.record.events) > 1]
        for stored, review in zip(changed, reviewed(ws, changed), strict=True):
            stored.record.labels = review.entry.record.labels
        for number, _, record in loaded:
            yield from _documents_of(number, record, *flags[number])


def _documents_of(number: int, record: Record, retired: bool, landed: bool) -> Iterator[Searchable]:
    """Its group is such as `memories`, `memories:history` or `archive:retired`."""
    is_quiet = record.kind in QUIET_KINDS and not record.when  # Hooks search only the plain group.
    part = ":retired" if retired else f":{record.kind}" if is_quiet else ""
    every = dict.fromkeys(revision.text for revision in record.revisions.values())
    # The index serves every checkout, so it holds each text that one of them may show. While a line stands
    # on the default branch, that may be any: a later edit can be a mere proposal.
    shown = every if landed else dict.fromkeys(revision.text for revision in record.live[::-1])
    keywords, session = _keywords(record), record.first.origin.session
    yield Searchable(number, "\n".join(shown), keywords, record.collection + part, session, record.when or "")
    # Texts that were edited away stand under the negative number, for a search as of some date.
    earlier = [text for text in every if text not in shown]
    if earlier:
        yield Searchable(-number, "\n".join(earlier), keywords, f"{record.collection}:earlier", None)


def _keywords(record: Record) -> str:
    links = [link for revision in record.live for version in revision.versions[-1:] for link in version.links]
    names = (name for link in links for name in (link.path, link.symbol) if name)
    return " ".join(dict.fromkeys([*record.tags, *names]))
