"""Finds the entries that disagree with the store, asks history about those alone, and stores what follows."""

import json
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from gitmem.core.approval import Default, default_entries, records_of
from gitmem.core.workspace import Workspace
from gitmem.core.writing import writing
from gitmem.review.entry_history import Change, Logged, changes_of, commit_time
from gitmem.review.knowledge import Knowledge, point_of
from gitmem.review.syncs import steps_of
from gitmem.review.taking_in import Position
from gitmem.section.entry import Entry, differing_labels, said_by
from gitmem.store.cache import queries, review_tables
from gitmem.store.events import Event
from gitmem.store.fold import Record, fold
from gitmem.util.errors import GitmemError
from gitmem.util.progress import track

_NOTE = "review findings"


class Findings(NamedTuple):
    """By memory id. Every other memory agrees with the default branch, or was never listed."""

    differing: dict[str, str | None]  # from its entry; with the cause, if the entry was refused
    absent: dict[str, str | None]  # listed once, and active; with the commit, if it ever had its entry
    mishaps: dict[str, str]  # the commit that removed, emptied or mangled the layout that had its entry


def findings(ws: Workspace) -> Findings:
    return Findings(*json.loads(ws.cache.note(_NOTE) or "[{}, {}, {}]"))


def compare(ws: Workspace, default: Default, known: Position, now: Position) -> Position:
    """Returns the position to keep."""
    afresh = known.commit is None or (known.shallow, known.has_ref) != (now.shallow, now.has_ref)
    found, tip = findings(ws), now.commit or ""
    ids = review_tables.changed_ids(ws.cache, -1 if afresh else known.change)
    if afresh or known.commit != tip:
        ids |= review_tables.unknown_ids(ws.cache) | _passed_through(ws, found, known.commit, tip)
        ids |= {id for id, cause in found.differing.items() if cause}
    ids -= queries.purged_ids(ws.cache)
    before = json.dumps(found)
    comparison = _Comparison(ws, default, found, has_ref=now.has_ref, afresh=afresh)
    comparison.run(ids)
    ws.cache.set_note(_NOTE, json.dumps(found))
    has_news = ids.intersection([*found.absent, *found.differing]) or json.dumps(found) != before
    if has_news or (now.commit, now.branches) != (known.commit, known.branches):
        from gitmem.review.unlanded import judge_unlanded

        outcomes, branches = judge_unlanded(ws, default, found)
        ids |= outcomes.keys() | review_tables.outcomes(ws.cache).keys()
        review_tables.set_outcomes(ws.cache, outcomes)
        now = now._replace(branches=branches)
    # Our own writes need no second look, but another process may have written meanwhile.
    change = ws.cache.change
    return now._replace(change=change) if review_tables.changed_ids(ws.cache, now.change) <= ids else now


def agrees(entry: Entry, record: Record) -> bool:
    """Rule 1."""
    said = entry.revisions_in(record)
    if record.retirements or any(head not in said for head in record.heads):
        return False
    versions = record.heads[-1].versions
    is_relinked = bool(versions) and not entry.has_links(versions[-1].links)
    return not is_relinked and not differing_labels(entry.labels, record.labels)


def _passed_through(ws: Workspace, found: Findings, known: str | None, tip: str) -> set[str]:
    """The absent entries that came and went again since the last look."""
    if not found.absent or known is None or not ws.repo.has_object(known):
        return set(found.absent)
    return set(changes_of(ws.repo, found.absent, tip, known, ws.progress))


class _Comparison:
    def __init__(
        self, ws: Workspace, default: Default, found: Findings, *, has_ref: bool, afresh: bool
    ) -> None:
        self._ws, self._default, self._found = ws, default, found
        self._tip, self._has_ref, self._afresh = default.commit or "", has_ref, afresh
        self._provisional: dict[str, list[Event]] = {}

    def run(self, ids: set[str]) -> None:
        ws = self._ws
        entries = default_entries(ws, ids)
        self._steps = steps_of(ws, ids - entries.keys())
        records, outdated = self._records(ids)
        for id in ids:
            for noted in self._found:
                noted.pop(id, None)
        disagreeing = {id for id in ids if self._disagrees(id, entries.get(id), records.get(id))}
        lasting = self._derive(disagreeing, entries, records) if disagreeing else []
        self._store(lasting, outdated)

    def _records(self, ids: set[str]) -> tuple[dict[str, Record], set[str]]:
        """Each record without the provisional events that are to be worked out again, and whose those are."""
        records, outdated = records_of(self._ws, ids), set[str]()
        self._is_provisional: set[str] = set()
        events: dict[str, set[str]] = {}
        for event in review_tables.provisional_events(self._ws.cache, ids):
            events.setdefault(event.memory, set()).add(event.id)
        for id, provisional in events.items():
            stored = fold(event for event in records[id].events if event.id not in provisional)
            if stored:
                records[id] = stored
                outdated.add(id)
            elif self._afresh and default_entries(self._ws, [id]).get(id):
                del records[id]
                outdated.add(id)
            else:
                self._is_provisional.add(id)
        return records, outdated

    def _disagrees(self, id: str, entries: list[Entry] | None, record: Record | None) -> bool:
        if entries is None:
            was_listed = record is not None and (id in self._steps or any(e.derived for e in record.events))
            return was_listed and _is_active(record)
        if len(entries) != 1:  # It cannot be read, or its id is repeated.
            return bool(entries) and record is None
        return record is None or not agrees(entries[0], record)

    def _derive(
        self, ids: set[str], entries: dict[str, list[Entry]], records: dict[str, Record]
    ) -> list[Event]:
        """Returns the events that are for the ref."""
        from gitmem.freshness.checkouts import Commit
        from gitmem.review.deriving import Replay, Setting

        ws, lasting = self._ws, list[Event]()
        steps = steps_of(ws, ids)
        standing = {id: next(iter(entries.get(id, ())), None) for id in ids}
        points = {point for id in ids for point in _points(standing[id], records.get(id))}
        knowledge = Knowledge(ws.repo, self._tip, points)
        is_current = knowledge.start == self._tip
        history = {} if is_current else changes_of(ws.repo, ids, self._tip, knowledge.start, ws.progress)
        judge_at = cache(lambda commit: ws.judge.against(Commit(ws.repo, commit)))
        setting, tip = Setting(ws, self._default.branch, knowledge, judge_at), self._logged_tip()
        for id in track(sorted(ids), "Taking in reviewed memories", len(ids), ws.progress):
            record, entry = records.get(id), standing[id]
            events = record.events if record else []
            replay = Replay(setting, id, events, steps.get(id, ()))
            replay.run(history.get(id, ()), entry, tip)
            if replay.is_guess or self._stays_in_cache(id, record):
                self._provisional[id] = replay.derived
            else:
                lasting += replay.derived
            self._note(entry, fold([*events, *replay.derived]), history.get(id, ()))
        return lasting

    def _stays_in_cache(self, id: str, record: Record | None) -> bool:
        """Without the ref, an adoption would add a version to an original that is yet to come."""
        return id in self._is_provisional or (record is None and not self._has_ref)

    def _note(self, entry: Entry | None, record: Record | None, changes: Sequence[Change]) -> None:
        if entry:
            self._note_present(entry, record)
        elif record and _is_active(record):
            self._note_absent(record, changes)

    def _note_present(self, entry: Entry, record: Record | None) -> None:
        from gitmem.review.adopting import objection

        if not (record and agrees(entry, record)):
            self._found.differing[entry.id] = None if said_by(entry, record) else objection(entry)

    def _note_absent(self, record: Record, changes: Sequence[Change]) -> None:
        commits = [point_of(event) for event in record.events if event.derived]
        commits += [change.commit.id for change in changes]
        self._found.absent[record.id] = commits[-1] if commits else None
        if changes and changes[-1].is_mishap:
            self._found.mishaps[record.id] = changes[-1].commit.id

    def _logged_tip(self) -> Logged:
        seconds, _, author = self._ws.repo.git.text(
            "log", "-1", "--format=%ct %an <%ae>", self._tip
        ).partition(" ")
        return Logged(self._tip, None, commit_time(seconds), author.encode(errors="replace").decode(), [])

    def _store(self, lasting: list[Event], outdated: Collection[str]) -> None:
        """If the ref cannot be written, as in a sandbox, the events still serve this clone."""
        ws = self._ws
        provisional = [event for events in self._provisional.values() for event in events]
        if outdated or provisional:
            review_tables.set_provisional(ws.cache, outdated, provisional)
        if not lasting:
            return
        try:
            identity = ws.repo.identity()
        except GitmemError:
            identity = "gitmem <gitmem@invalid>"  # A build machine has none.
        try:
            with writing(ws, "team", identity=identity) as writer:
                writer.foreign += lasting
                writer.subject = f"Take in the review up to {self._tip[:10]}"
        except (GitmemError, OSError):
            review_tables.set_provisional(ws.cache, (), lasting)
            raise


def _is_active(record: Record | None) -> bool:
    return record is not None and not all(map(record.retired_by, record.heads))


def _points(entry: Entry | None, record: Record | None) -> list[str | None]:
    """How far back history matters: to the events that disagree, whose writers had taken in all before."""
    if record is None:
        return [None]
    birth = None if record.first.derived else point_of(record.first)
    said = entry.revisions_in(record) if entry else []
    if not (entry and said):
        return [birth]
    events = [*(head.event for head in record.heads if head not in said), *record.retirements]
    if differing_labels(entry.labels, record.labels):
        events.append([event for event in record.events if event.type in ("remember", "label")][-1])
    return list(map(point_of, events))
