"""Which of a record's texts stands in a checkout, and whether it is retired there. Pure.

A change made because the code changed is conditional: it applies unless this checkout's code bears out
the old text. So main keeps "we use Postgres" until the MySQL branch merges, and a reader who cannot
check the code, such as another repository, gets the newest text.
"""

from collections.abc import Mapping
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


def current_text(record: Record, verdicts: Mapping[str, Verdict]) -> CurrentText:
    """`verdicts` has one for each live revision, by its id."""
    if len(record.revisions) == 1 and not record.retirements:
        return CurrentText(record.heads[0], verdicts[record.heads[0].id])

    def retirements(revision: Revision) -> list[Event]:
        return [event for event in record.retired_by(revision) if _applies(event, verdicts[revision.id])]

    for revision in record.fallbacks:
        if verdicts[revision.id].verified and not retirements(revision):
            return CurrentText(revision, verdicts[revision.id])
    surviving = [revision for revision in reversed(record.heads) if not retirements(revision)]
    if surviving:
        return _best_survivor(record, surviving, verdicts)
    newest = record.heads[-1]
    return _retired(newest, verdicts[newest.id], retirements(newest))


def _applies(retirement: Event, verdict: Verdict) -> bool:
    return not (retirement.data.get("conditional") and verdict.verified)


def _best_survivor(record: Record, surviving: list[Revision], verdicts: Mapping[str, Verdict]) -> CurrentText:
    shown = min(surviving, key=lambda revision: verdicts[revision.id].rank)
    verdict = verdicts[shown.id]
    # Two wordings that each hold on their own branch are no disagreement.
    rivals = [r.event for r in surviving if r is not shown and (verdicts[r.id].holds or not verdict.holds)]
    rivals += [e for e in record.retirements if e not in record.retired_by(shown) and _applies(e, verdict)]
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
