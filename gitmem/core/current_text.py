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


class Standing(NamedTuple):
    revision: Revision
    verdict: Verdict
    retirement: Event | None
    conflicts: tuple[Conflict, ...]


def stand(record: Record, verdicts: Mapping[str, Verdict]) -> Standing:
    """`verdicts` has one for each live revision, by its id."""
    if len(record.revisions) == 1 and not record.retirements:
        return Standing(record.heads[0], verdicts[record.heads[0].id], None, ())

    def retirements(revision: Revision) -> list[Event]:
        verified = verdicts[revision.id].verified
        return [e for e in record.retired_by(revision) if not (verified and e.data.get("conditional"))]

    for revision in record.fallbacks:
        if verdicts[revision.id].verified and not retirements(revision):
            return Standing(revision, verdicts[revision.id], None, ())

    heads = record.heads[::-1]
    if surviving := [revision for revision in heads if not retirements(revision)]:
        shown = min(surviving, key=lambda revision: verdicts[revision.id].rank)
        verdict = verdicts[shown.id]
        # Two wordings that each hold on their own branch are no disagreement.
        rivals = [
            r.event for r in surviving if r is not shown and (verdicts[r.id].holds or not verdict.holds)
        ]
        missed = [e for e in record.retirements if e not in record.retired_by(shown)]
        rivals += [e for e in missed if not (verdict.verified and e.data.get("conditional"))]
        return Standing(shown, verdict, None, tuple(map(as_conflict, rivals)))

    applying = retirements(heads[0])
    last = max(reversed(applying), key=lambda event: "successor" in event.data)
    rivals = [e for e in applying if e.data.get("successor") not in (None, last.data.get("successor"))]
    return Standing(heads[0], verdicts[heads[0].id], last, tuple(map(as_conflict, rivals)))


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
