"""Turns cached records into memories, as one checkout sees them."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.cache import queries
from gitmem.cache.queries import Entry
from gitmem.core.approval import Reviewed, reviewed, trust
from gitmem.core.current_text import Standing, stand
from gitmem.core.derivation import flag_derived
from gitmem.core.memory import Memory
from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.freshness.verdicts import Verdict
from gitmem.store.fold import Record, Revision, fold

_ANOTHER_REPOSITORY = "its links belong to another repository"
_DECIDING = ("remember", "edit", "confirm", "retire", "restore")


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
    if as_of:
        entries = [
            entry._replace(record=then)
            for entry in entries
            if (then := fold(event for event in entry.record.events if event.since <= as_of))
        ]
    reviews = reviewed(ws, entries, as_proposed=as_proposed)
    entries = [review.entry for review in reviews]
    if as_of:
        standings = [_stand_then(entry.record) for entry in entries]
    else:
        standings = _hold_back_successors(ws, reviews, _stand(ws, entries, judge), judge, as_proposed)
        standings = flag_derived(
            ws, entries, standings, lambda found: _stand(ws, [r.entry for r in reviewed(ws, found)], judge)
        )
    short_ids = queries.short_ids(ws.cache, [entry.record.id for entry in entries])
    ours = ws.local.written_here([standing.revision.id for standing in standings])
    trust_all = trust(ws) == "all"
    return [
        _view(review, standing, short_ids[review.entry.record.id], standing.revision.id in ours, trust_all)
        for review, standing in zip(reviews, standings, strict=True)
    ]


def active(ws: Workspace, numbers: Sequence[int], *, judge: Judge | None = None) -> list[View]:
    return [view for view in views(ws, numbers, judge=judge) if view.memory.state == "active"]


def qualifier(scope: str, collection: str) -> str:
    """What stands before an id: `NAME#` for a guest's, `archive#` for the archive's."""
    if scope.startswith(GUEST):
        return scope.removeprefix(GUEST) + "#"
    return "" if collection == "memories" else collection + "#"


def _stand(ws: Workspace, entries: Sequence[Entry], judge: Judge | None) -> list[Standing]:
    live = [(entry, revision) for entry in entries for revision in entry.record.live]
    judged = (judge or ws.judge).verdicts([_own_versions(ws, entry, revision) for entry, revision in live])
    for scope in {entry.scope for entry in entries if entry.scope.startswith(GUEST)}:
        if theirs := ws.guest_judge(scope):
            places = [at for at, (entry, _) in enumerate(live) if entry.scope == scope]
            for at, verdict in zip(places, theirs.verdicts([live[at][1] for at in places]), strict=True):
                judged[at] = verdict
    verdicts: dict[int, dict[str, Verdict]] = {}
    for (entry, revision), verdict in zip(live, judged, strict=True):
        if revision.versions and verdict.freshness == "unlinked":
            verdict = Verdict("unchecked", _ANOTHER_REPOSITORY, revision.versions[-1].links)
        verdicts.setdefault(entry.number, {})[revision.id] = verdict
    return [stand(entry.record, verdicts[entry.number]) for entry in entries]


def _stand_then(record: Record) -> Standing:
    """The code of that day is unknown, so every change made by then applies."""
    standing = stand(record, dict.fromkeys((r.id for r in record.live), Verdict("stale")))
    if not (versions := standing.revision.versions):
        return standing._replace(verdict=Verdict("unlinked"))
    return standing._replace(
        verdict=Verdict("unchecked", "held then; not checked against the code", versions[-1].links)
    )


def _own_versions(ws: Workspace, entry: Entry, revision: Revision) -> Revision:
    """Without the versions whose links point into some other repository."""
    if entry.scope in ("team", "private") or not revision.versions:
        return revision
    project = ws.local.project()
    ours = [v for v in revision.versions if entry.scope == "user" and v.event.origin.project == project]
    return revision._replace(versions=ours)


def _hold_back_successors(
    ws: Workspace,
    reviews: Sequence[Reviewed],
    standings: list[Standing],
    judge: Judge | None,
    as_proposed: bool,
) -> list[Standing]:
    """A successor is `elsewhere` for as long as a memory that it replaces still stands here.

    An approved one waits only on what this clone wrote, or anyone could withhold it without a review.
    """
    entries = [review.entry for review in reviews]
    guarded = {at for at, review in enumerate(reviews) if standings[at].revision.id in review.approved}
    if as_proposed or trust(ws) == "all":
        guarded = set()
    origins = {(entry.scope, entry.record.id): {position} for position, entry in enumerate(entries)}
    frontier = set(origins)
    while frontier:
        successors = [("successor", {id for _, id in frontier})]
        older = queries.load(ws.cache, queries.select(ws.cache, collection=None, terms=successors))
        reached = set()
        shown = [review.entry for review in reviewed(ws, older, as_proposed=as_proposed)]
        for entry, standing in zip(older, _stand(ws, shown, judge) if older else (), strict=True):
            key = (entry.scope, entry.record.id)
            waiting = {
                position
                for event in entry.record.retirements
                if event.data.get("conditional")
                for position in origins.get((entry.scope, event.data.get("successor", "")), ())
                if entries[position].number != entry.number
            }
            if waiting & guarded and not _shaped_only_here(ws, entry):
                waiting -= guarded
            if standing.retirement is None and standing.verdict.holds:
                reason = f"it replaces {entry.record.id[:8]}, which still holds in this checkout"
                for position in waiting:
                    verdict = Verdict("elsewhere", reason, standings[position].verdict.links)
                    standings[position] = standings[position]._replace(verdict=verdict)
            elif not waiting <= origins.setdefault(key, set()):
                origins[key] |= waiting
                reached.add(key)
        frontier = reached
    return standings


def _shaped_only_here(ws: Workspace, entry: Entry) -> bool:
    """Whether this clone wrote every event that decides where the memory stands."""
    deciding = [e.id for e in entry.record.events if e.type in _DECIDING]
    return len(ws.local.written_here(deciding)) == len(deciding)


def _view(review: Reviewed, standing: Standing, short_id: str, written_here: bool, trust_all: bool) -> View:
    entry = review.entry
    record, (revision, verdict, retirement, conflicts) = entry.record, standing
    before = qualifier(entry.scope, record.collection)
    successor = retirement.data.get("successor") if retirement else None
    shown = f"{len(record.events)} {record.events[-1].id} {revision.id} {verdict.freshness}"
    approved = revision.id in review.approved and retirement is None
    written_here = written_here or entry.scope in ("private", "user")
    memory = Memory(
        id=before + record.id,
        short_id=before + short_id,
        text=revision.text,
        scope=entry.scope.partition(":")[0],
        links=verdict.links,
        state="active" if retirement is None else "replaced" if successor else "forgotten",
        freshness=verdict.freshness,
        reason=(retirement and retirement.data.get("reason")) or verdict.reason,
        successor=successor and before + successor,
        created=record.first.since,
        updated=max(event.since for event in record.events),
        author=revision.event.origin.author,
        tool=revision.event.origin.tool,
        session=record.first.origin.session,
        approved=approved,
        written_here=written_here,
        trusted=approved or written_here or trust_all,
        conflicts=conflicts,
        proposed=review.proposed,
        details=revision.details,
        etag=hashlib.sha256(shown.encode()).hexdigest()[:16],
        **record.labels,
    )
    return View(memory, entry.number, entry.scope, record, revision)
