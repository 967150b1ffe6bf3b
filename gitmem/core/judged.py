"""Puts records to the judge, to learn which of their texts stands in a checkout."""

from collections.abc import Sequence

from gitmem.core.current_text import CurrentText, current_text
from gitmem.core.memory import RULE
from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.freshness.judge import Judge
from gitmem.freshness.verdicts import ANOTHER_REPOSITORY, Verdict
from gitmem.store.cache import queries
from gitmem.store.cache.queries import StoredRecord
from gitmem.store.fold import Record, Revision
from gitmem.store.links import NO_EVIDENCE
from gitmem.util.dates import has_passed
from gitmem.util.text import one_line

_UNKNOWN_CODE = "this clone lacks the code that it was saved on"


def current_texts(ws: Workspace, records: Sequence[StoredRecord], judge: Judge | None) -> list[CurrentText]:
    verdicts = _verdicts(ws, records, judge)
    awaited = _awaited(ws, records, verdicts, judge)
    return [dated(e.record, current_text(e.record, verdicts[e.number], awaited)) for e in records]


def verdict_of_code(ws: Workspace, record: Record, revision: Revision, judge: Judge | None = None) -> Verdict:
    """What the linked code alone says. A memory's own verdict also goes by its date and its sources."""
    return _for_kind(record, (judge or ws.judge).verdicts([revision])[0])


def _for_kind(record: Record, verdict: Verdict) -> Verdict:
    return verdict.for_rule() if record.kind == RULE else verdict


def dated(record: Record, text: CurrentText) -> CurrentText:
    """The date comes after the choice of a text, since it is the same for every wording and branch."""
    until = record.labels["until"]
    if not has_passed(until) or text.verdict.freshness == "elsewhere":
        return text
    return text._replace(verdict=Verdict("stale", f"it held until {one_line(until, 20)}", text.verdict.links))


def text_of_the_past(record: Record) -> CurrentText:
    """For a record folded up to some date. The code of that day is unknown, so every change applies."""
    text = current_text(record, {revision.id: Verdict("stale") for revision in record.live})
    if not text.revision.versions:
        return text._replace(verdict=Verdict("unlinked"))
    links = text.revision.versions[-1].links
    return text._replace(verdict=Verdict("unchecked", "held then; not checked against the code", links))


def _awaited(
    ws: Workspace,
    records: Sequence[StoredRecord],
    verdicts: dict[int, dict[str, Verdict]],
    judge: Judge | None,
) -> set[str]:
    """The successors that these records wait for, and that are `elsewhere`, as are their own successors."""
    chains = {
        id: _chain(ws, stored.scope, id)
        for stored in records
        for id in _waited_for(stored, verdicts[stored.number])
    }
    judged = _verdicts(ws, [stored for chain in chains.values() for stored in chain], judge)
    return {id for id, chain in chains.items() if _all_elsewhere([judged[stored.number] for stored in chain])}


def _waited_for(stored: StoredRecord, verdicts: dict[str, Verdict]) -> list[str]:
    if not any(verdict.holds for verdict in verdicts.values()):
        return []
    waiting = (event.data for event in stored.record.retirements if event.data.get("waits"))
    return [data["successor"] for data in waiting if "successor" in data]


def _all_elsewhere(chain: list[dict[str, Verdict]]) -> bool:
    return {verdict.freshness for verdicts in chain for verdict in verdicts.values()} == {"elsewhere"}


def _chain(ws: Workspace, scope: str, first: str) -> list[StoredRecord]:
    """A memory, its successors, and theirs."""
    ids, chain = [first], []
    for id in ids:
        numbers = [number for number, store, _, _ in queries.starting_with(ws.cache, id) if store == scope]
        for stored in queries.load(ws.cache, numbers):
            chain.append(stored)
            ids += {event.data.get("successor", id) for event in stored.record.retirements}.difference(ids)
    return chain


def _verdicts(
    ws: Workspace, records: Sequence[StoredRecord], judge: Judge | None
) -> dict[int, dict[str, Verdict]]:
    """For each record's number, the verdict on each live revision."""
    by_judge: dict[str | None, list[tuple[StoredRecord, Revision]]] = {}
    for stored in records:
        guest = stored.scope if stored.scope.startswith(GUEST) else None
        by_judge.setdefault(guest, []).extend((stored, revision) for revision in stored.record.live)
    verdicts: dict[int, dict[str, Verdict]] = {}
    for guest, live in by_judge.items():
        for (stored, revision), verdict in zip(live, _judge(ws, live, guest, judge), strict=True):
            if revision.versions and verdict.freshness == "unlinked":
                links = revision.versions[-1].links
                is_unknown = any(link.anchor == NO_EVIDENCE for link in links)
                verdict = Verdict("unchecked", _UNKNOWN_CODE if is_unknown else ANOTHER_REPOSITORY, links)
            verdicts.setdefault(stored.number, {})[revision.id] = _for_kind(stored.record, verdict)
    return verdicts


def _judge(
    ws: Workspace, live: list[tuple[StoredRecord, Revision]], guest: str | None, judge: Judge | None
) -> list[Verdict]:
    superseded = {
        revision.id for stored, revision in live if not any(revision is head for head in stored.record.heads)
    }
    judge, theirs = judge or ws.judge, ws.guest_judge(guest) if guest else None
    if theirs:
        theirs = theirs.naming_commits() if judge.names_commits else theirs
        return theirs.verdicts([revision for _, revision in live], superseded)
    return judge.verdicts([_own_versions(ws, stored, revision) for stored, revision in live], superseded)


def _own_versions(ws: Workspace, stored: StoredRecord, revision: Revision) -> Revision:
    """Without the versions whose links point into some other repository, or at code that was never seen."""
    if stored.scope == "team" and revision.event.derived:
        seen = [v for v in revision.versions if all(link.anchor != NO_EVIDENCE for link in v.links)]
        return revision._replace(versions=seen)
    if stored.scope in ("team", "private") or not revision.versions:
        return revision
    project = ws.local.project()
    ours = [v for v in revision.versions if stored.scope == "user" and v.event.origin.project == project]
    return revision._replace(versions=ours)
