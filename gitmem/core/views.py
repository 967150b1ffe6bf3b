"""Turns cached records into memories, as one checkout sees them."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.core.current_text import CurrentText
from gitmem.core.dependence import flag_derived, hold_back_successors
from gitmem.core.judged import current_texts, dated, text_of_the_past
from gitmem.core.memory import RULE, Memory
from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.freshness.verdicts import Verdict
from gitmem.review.standing import NOT_MERGED, Reviewed, reviewed, trust
from gitmem.store.cache import queries
from gitmem.store.cache.queries import StoredRecord
from gitmem.store.fold import Record, Revision, fold


class View(NamedTuple):
    """A memory with what a feature needs to change it."""

    memory: Memory
    number: int
    scope: str  # the store's; a guest's is `guest:NAME`
    record: Record
    revision: Revision


def views(
    ws: Workspace, numbers: Sequence[int], *, judge: Judge | None = None, as_of: str | None = None
) -> list[View]:
    """In the order of `numbers`. With `as_of`, only what was held by then counts, whatever the code says now."""
    records = queries.load(ws.cache, numbers)
    reviews = reviewed(ws, records)
    if as_of:
        reviews = _reviews_until(ws, reviews, as_of)
        texts = [_if_it_stands(review, text_of_the_past(review.entry.record)) for review in reviews]
    else:
        texts = _texts_here(ws, reviews, judge)
    short_ids = queries.short_ids(ws.cache, [stored.record.id for stored in records])
    ours = ws.local.written_here([text.revision.id for text in texts])
    trusting = trust(ws)
    return [
        _view(review, text, short_ids[review.entry.record.id], text.revision.id in ours, trusting)
        for review, text in zip(reviews, texts, strict=True)
    ]


def in_full(ws: Workspace, number: int) -> View:
    """One memory that someone asks about. Its reason names the commit that changed its code."""
    return views(ws, [number], judge=ws.judge.naming_commits())[0]


def active(ws: Workspace, numbers: Sequence[int], *, judge: Judge | None = None) -> list[View]:
    return [view for view in views(ws, numbers, judge=judge) if view.memory.state == "active"]


def qualifier(scope: str, collection: str) -> str:
    """What stands before an id: `NAME#` for a guest's, `archive#` for the archive's."""
    if scope.startswith(GUEST):
        return scope.removeprefix(GUEST) + "#"
    return "" if collection == "memories" else collection + "#"


def _reviews_until(ws: Workspace, reviews: list[Reviewed], time: str) -> list[Reviewed]:
    """A memory that has lost its file since then stood then. One that still waits for a file did not."""
    past, unmerged = [], set()
    for stored, _, _, stands, _ in reviews:
        record = fold(event for event in stored.record.events if event.since <= time)
        if record:
            past.append(stored._replace(record=record))
        if stands is False and not stored.record.retirements:
            unmerged.add(stored.number)
    return [
        each._replace(stands=False if each.entry.number in unmerged else None) for each in reviewed(ws, past)
    ]


def _texts_here(ws: Workspace, reviews: list[Reviewed], judge: Judge | None) -> list[CurrentText]:
    def judged(some: list[Reviewed]) -> list[CurrentText]:
        texts = current_texts(ws, [each.entry for each in some], judge)
        return list(map(_if_it_stands, some, map(_if_merged_rule, some, texts)))

    def texts_of(others: Sequence[StoredRecord]) -> list[CurrentText]:
        return judged(reviewed(ws, others))

    records, texts = [review.entry for review in reviews], judged(reviews)
    approved = set()
    if trust(ws) != "all":
        approved = {place for place, text in enumerate(texts) if text.revision.id in reviews[place].approved}
    hold_back_successors(ws, records, texts, approved, texts_of)
    flag_derived(ws, records, texts, texts_of)
    return texts


def _if_merged_rule(review: Reviewed, text: CurrentText) -> CurrentText:
    """After a squash, no commit may hold the code that a rule was saved on. Its file proves that it arrived."""
    record = review.entry.record
    is_merged = review.in_history and text.revision.id in review.approved
    if not (is_merged and record.kind == RULE and text.verdict.freshness == "elsewhere"):
        return text
    changed = text.verdict._replace(freshness="stale", reason="its code changed before it was merged")
    return dated(record, text._replace(verdict=changed.for_rule()))


def _if_it_stands(review: Reviewed, text: CurrentText) -> CurrentText:
    if review.stands is not False or text.retirement:
        return text
    return text._replace(verdict=Verdict("elsewhere", NOT_MERGED, text.verdict.links), conflicts=())


def _view(review: Reviewed, text: CurrentText, short_id: str, written_here: bool, trusting: str) -> View:
    stored = review.entry
    record, revision, verdict = stored.record, text.revision, text.verdict
    before = qualifier(stored.scope, record.collection)
    shown = f"{len(record.events)} {record.events[-1].id} {revision.id} {verdict.freshness} {review.stands}"
    approved = revision.id in review.approved and text.retirement is None
    written_here = written_here or stored.scope in ("private", "user")
    pending = bool(review.stands) and not approved and text.retirement is None
    memory = Memory(
        id=before + record.id,
        short_id=before + short_id,
        text=revision.text,
        scope=stored.scope.partition(":")[0],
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
        trusted=approved or pending or written_here or trusting == "all",
        conflicts=text.conflicts,
        proposed=review.proposed,
        pending=pending,
        details=revision.details,
        etag=hashlib.sha256(shown.encode()).hexdigest()[:16],
        **record.labels,
    )
    return View(memory, stored.number, stored.scope, record, revision)
