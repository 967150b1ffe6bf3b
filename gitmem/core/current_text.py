"""Which of a record's texts stands in a checkout, and whether it is retired there. Pure.

A change to a stale memory is `conditional`: it applies unless this checkout's code bears out the old text.
So main keeps "we use Postgres" until the MySQL branch merges, and a reader who cannot check the code, such
as another repository, gets the newest text.

A change to a memory that still held `waits`, if it was made on changed code. It applies unless the new
text is `elsewhere`, since the checkout would be left with neither. A forget applies unless the text is `fresh`.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from gitmem.core.memory import Conflict
from gitmem.freshness.verdicts import Verdict
from gitmem.store.events import Event
from gitmem.store.fold import Record, Revision


class CurrentText(NamedTuple):
    revision: Revision
    verdict: Verdict
    retirement: Event | None = None
    conflicts: tuple[Conflict, ...] = ()

    @property
    def successor(self) -> str | None:
        return self.retirement.data.get("successor") if self.retirement else None

    @property
    def state(self) -> str:
        if self.retirement is None:
            return "active"
        return "replaced" if self.successor else "forgotten"

    @property
    def reason(self) -> str | None:
        """Why it is retired, or else why it is not fresh."""
        given = self.retirement.data.get("reason") if self.retirement else None
        return given or self.verdict.reason


def current_text(
    record: Record, verdicts: Mapping[str, Verdict], awaited: Collection[str] = ()
) -> CurrentText:
    """`verdicts` has one for each live revision, by its id. `awaited` are the successors that are `elsewhere`."""
    if len(record.revisions) == 1 and not record.retirements:
        return CurrentText(record.heads[0], verdicts[record.heads[0].id])

    def retirements(revision: Revision) -> list[Event]:
        return [e for e in record.retired_by(revision) if _applies(e, verdicts[revision.id], awaited)]

    for revision in record.fallbacks:
        if _outlives_its_edits(record, revision, verdicts) and not retirements(revision):
            return CurrentText(revision, verdicts[revision.id])
    surviving = [revision for revision in reversed(record.heads) if not retirements(revision)]
    if surviving:
        return _best_survivor(record, surviving, verdicts, awaited)
    newest = record.heads[-1]
    return _retired(newest, verdicts[newest.id], retirements(newest))


def _applies(retirement: Event, verdict: Verdict, awaited: Collection[str]) -> bool:
    if retirement.data.get("conditional"):
        return not verdict.verified
    if not retirement.data.get("waits"):
        return True
    if "successor" in retirement.data:
        return not (verdict.holds and retirement.data["successor"] in awaited)
    return verdict.freshness != "fresh"


def _outlives_its_edits(record: Record, old: Revision, verdicts: Mapping[str, Verdict]) -> bool:
    if not verdicts[old.id].holds:
        return False
    edits = [r.event for r in record.revisions.values() if old.id in record.superseded_by(r)]
    if all(edit.data.get("conditional") for edit in edits):
        return verdicts[old.id].verified
    later = record.live[record.live.index(old) + 1 :]
    return all(verdicts[new.id].freshness == "elsewhere" for new in later)


def _best_survivor(
    record: Record, surviving: list[Revision], verdicts: Mapping[str, Verdict], awaited: Collection[str]
) -> CurrentText:
    shown = min(surviving, key=lambda revision: verdicts[revision.id].rank)
    verdict = verdicts[shown.id]
    # Two wordings that each hold on their own branch are no disagreement.
    rivals = [r.event for r in surviving if r is not shown and (verdicts[r.id].holds or not verdict.holds)]
    missed = [event for event in record.retirements if event not in record.retired_by(shown)]
    rivals += [event for event in missed if _applies(event, verdict, awaited)]
    return CurrentText(shown, verdict, None, tuple(map(as_conflict, rivals)))


def _retired(revision: Revision, verdict: Verdict, retirements: list[Event]) -> CurrentText:
    """The last replacement wins, or else the last forget. Other successors are its rivals."""
    last = max(reversed(retirements), key=lambda event: "successor" in event.data)
    rivals = [e for e in retirements if e.data.get("successor") not in (None, last.data.get("successor"))]
    return CurrentText(revision, verdict, last, tuple(map(as_conflict, rivals)))


def action_of(event: Event) -> str:
    """What happened, in the word of the command that does it."""
    if event.type == "retire":
        return "replace" if "successor" in event.data else "forget"
    return event.type


def as_conflict(event: Event) -> Conflict:
    action = "edit" if "text" in event.data else action_of(event)
    data = event.data
    return Conflict(
        event.id, action, event.origin.author, event.recorded, data.get("text"), data.get("successor")
    )
