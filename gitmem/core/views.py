"""Turns cached records into memories, as one checkout sees them."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.approval import Reviewed, reviewed, trust
from gitmem.core.current_text import CurrentText
from gitmem.core.derivation import flag_derived
from gitmem.core.judged import current_texts, text_of_the_past
from gitmem.core.memory import Memory
from gitmem.core.scopes import GUEST
from gitmem.core.successors import hold_back_successors
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.store.cache import queries
from gitmem.store.cache.queries import Entry
from gitmem.store.fold import Record, Revision, fold


class View(NamedTuple):
    """A memory with what a feature needs to change it."""

    memory: Memory
    number: int
    scope: str  # the store's; a guest's is `guest:NAME`
    record: Record
    revision: Revision


def views(
    ws: Workspace,
    numbers: Sequence[int],
    *,
    judge: Judge | None = None,
    as_of: str | None = None,
    as_proposed: bool = False,
) -> list[View]:
    """In the order of `numbers`. With `as_of`, only what was held by then counts, whatever the code says now.

    With `as_proposed`, the changes that await review apply.
    """
    entries = queries.load(ws.cache, numbers)
    reviews = reviewed(ws, _folded_until(entries, as_of) if as_of else entries, as_proposed=as_proposed)
    if as_of:
        texts = [text_of_the_past(review.entry.record) for review in reviews]
    else:
        texts = _texts_here(ws, reviews, judge, as_proposed)
    short_ids = queries.short_ids(ws.cache, [entry.record.id for entry in entries])
    ours = ws.local.written_here([text.revision.id for text in texts])
    trust_all = trust(ws) == "all"
    return [
        _view(review, text, short_ids[review.entry.record.id], text.revision.id in ours, trust_all)
        for review, text in zip(reviews, texts, strict=True)
    ]


def active(ws: Workspace, numbers: Sequence[int], *, judge: Judge | None = None) -> list[View]:
    return [view for view in views(ws, numbers, judge=judge) if view.memory.state == "active"]


def qualifier(scope: str, collection: str) -> str:
    """What stands before an id: `NAME#` for a guest's, `archive#` for the archive's."""
    if scope.startswith(GUEST):
        return scope.removeprefix(GUEST) + "#"
    return "" if collection == "memories" else collection + "#"


def _folded_until(entries: list[Entry], time: str) -> list[Entry]:
    records = [fold(event for event in entry.record.events if event.since <= time) for entry in entries]
    return [entry._replace(record=record) for entry, record in zip(entries, records, strict=True) if record]


def _texts_here(
    ws: Workspace, reviews: list[Reviewed], judge: Judge | None, as_proposed: bool
) -> list[CurrentText]:
    def texts_of(others: Sequence[Entry], as_proposed: bool = False) -> list[CurrentText]:
        shown = [review.entry for review in reviewed(ws, others, as_proposed=as_proposed)]
        return current_texts(ws, shown, judge)

    entries = [review.entry for review in reviews]
    texts = current_texts(ws, entries, judge)
    approved = set()
    if not as_proposed and trust(ws) != "all":
        approved = {place for place, text in enumerate(texts) if text.revision.id in reviews[place].approved}
    hold_back_successors(ws, entries, texts, approved, lambda older: texts_of(older, as_proposed))
    flag_derived(ws, entries, texts, texts_of)
    return texts


def _view(review: Reviewed, text: CurrentText, short_id: str, written_here: bool, trust_all: bool) -> View:
    entry = review.entry
    record, revision, verdict = entry.record, text.revision, text.verdict
    before = qualifier(entry.scope, record.collection)
    shown = f"{len(record.events)} {record.events[-1].id} {revision.id} {verdict.freshness}"
    approved = revision.id in review.approved and text.retirement is None
    written_here = written_here or entry.scope in ("private", "user")
    memory = Memory(
        id=before + record.id,
        short_id=before + short_id,
        text=revision.text,
        scope=entry.scope.partition(":")[0],
        links=verdict.links,
        state=text.state,
        freshness=verdict.freshness,
        reason=text.reason,
        successor=text.successor and before + text.successor,
        created=record.first.since,
        updated=max(event.since for event in record.events),
        author=revision.event.origin.author,
        tool=revision.event.origin.tool,
        session=record.first.origin.session,
        approved=approved,
        written_here=written_here,
        trusted=approved or written_here or trust_all,
        conflicts=text.conflicts,
        proposed=review.proposed,
        abandoned=review.abandoned,
        details=revision.details,
        etag=hashlib.sha256(shown.encode()).hexdigest()[:16],
        **record.labels,
    )
    return View(memory, entry.number, entry.scope, record, revision)
