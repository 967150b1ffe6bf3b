"""Puts records to the judge, to learn which of their texts stands in a checkout."""

from collections.abc import Sequence

from gitmem.cache.queries import Entry
from gitmem.core.current_text import CurrentText, current_text
from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.freshness.verdicts import Verdict
from gitmem.store.fold import Record, Revision


def current_texts(ws: Workspace, entries: Sequence[Entry], judge: Judge | None) -> list[CurrentText]:
    verdicts = _verdicts(ws, entries, judge)
    return [current_text(entry.record, verdicts[entry.number]) for entry in entries]


def text_of_the_past(record: Record) -> CurrentText:
    """For a record folded up to some date. The code of that day is unknown, so every change applies."""
    text = current_text(record, {revision.id: Verdict("stale") for revision in record.live})
    if not text.revision.versions:
        return text._replace(verdict=Verdict("unlinked"))
    links = text.revision.versions[-1].links
    return text._replace(verdict=Verdict("unchecked", "held then; not checked against the code", links))


def _verdicts(ws: Workspace, entries: Sequence[Entry], judge: Judge | None) -> dict[int, dict[str, Verdict]]:
    """For each record's number, the verdict on each live revision."""
    by_judge: dict[str | None, list[tuple[Entry, Revision]]] = {}
    for entry in entries:
        guest = entry.scope if entry.scope.startswith(GUEST) else None
        by_judge.setdefault(guest, []).extend((entry, revision) for revision in entry.record.live)
    verdicts: dict[int, dict[str, Verdict]] = {}
    for guest, live in by_judge.items():
        for (entry, revision), verdict in zip(live, _judge(ws, live, guest, judge), strict=True):
            if revision.versions and verdict.freshness == "unlinked":
                links = revision.versions[-1].links
                verdict = Verdict("unchecked", "its links belong to another repository", links)
            verdicts.setdefault(entry.number, {})[revision.id] = verdict
    return verdicts


def _judge(
    ws: Workspace, live: list[tuple[Entry, Revision]], guest: str | None, judge: Judge | None
) -> list[Verdict]:
    theirs = ws.guest_judge(guest) if guest else None
    if theirs:
        return theirs.verdicts([revision for _, revision in live])
    return (judge or ws.judge).verdicts([_own_versions(ws, entry, revision) for entry, revision in live])


def _own_versions(ws: Workspace, entry: Entry, revision: Revision) -> Revision:
    """Without the versions whose links point into some other repository."""
    if entry.scope in ("team", "private") or not revision.versions:
        return revision
    project = ws.local.project()
    ours = [v for v in revision.versions if entry.scope == "user" and v.event.origin.project == project]
    return revision._replace(versions=ours)
