"""How far a clone is in step with its remote, as `status` tells it."""

from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git import remotes
from gitmem.sharing import outgoing, state
from gitmem.util.text import counted, one_line

NEEDS_INIT = "Memories are not shared from this clone yet. `git mem init` gets the team's, and shares yours."
_MOST_NAMED = 5


class Summary(NamedTuple):
    remote: str | None  # chosen at init
    needs_init: bool  # there is a remote, and none is chosen
    unpushed: int  # what `git mem push` would send from this branch
    purged: list[str]  # by other people, in the last week
    held: list[str]  # their purges that await consent
    ignored: list[str]  # paths on the remote's ref that cannot be events
    failure: str | None  # why fetched memories could not be taken in
    waiting: dict[str, int]  # how many memories stay here, by what they wait for
    withdrawn: int  # before they were sent, so that they never are


def needs_init(ws: Workspace) -> bool:
    return not remotes.chosen(ws.repo) and bool(remotes.urls(ws.repo))


def summarize(ws: Workspace) -> Summary:
    remote, known = remotes.chosen(ws.repo), state.load(ws.repo)
    going = outgoing.next_push(ws, remote) if remote and not known.failure else outgoing.Outgoing()
    return Summary(
        remote.name if remote else None,
        needs_init(ws),
        len(set(going.memories) - set(known.held)),
        sorted(state.recent_purges(known)),
        known.held,
        known.odd,
        known.failure,
        dict(going.waiting),
        going.withdrawn,
    )


def describe(summary: Summary) -> list[str]:
    """The rows for `status`."""
    rows = [NEEDS_INIT] if summary.needs_init else []
    if summary.unpushed:
        rows.append(f"{counted(summary.unpushed)} not pushed to {summary.remote} yet (git mem push)")
    elif summary.remote and not (summary.failure or summary.held):
        rows.append(f"Shared through {summary.remote}; nothing to push")
    rows += waiting_news(summary.waiting)
    if summary.withdrawn:
        rows.append(f"{counted(summary.withdrawn)} withdrawn before any push, and kept in this clone")
    if summary.failure:
        rows.append(f"Fetched memories could not be taken in (git mem pull): {summary.failure}")
    if summary.ignored:
        names = one_line(", ".join(summary.ignored), 100)
        rows.append(f"Skipped {counted(len(summary.ignored), 'file')} on {summary.remote}'s ref: {names}")
    return rows + purge_news(summary.purged, summary.held)


def waiting_news(waiting: dict[str, int]) -> list[str]:
    rows = []
    for awaited, count in sorted(waiting.items()):
        if awaited == outgoing.WITHDRAWN:
            rows.append(f"{counted(count)} waiting, with a change that names {awaited} (git mem restore ID)")
        elif awaited == outgoing.A_COMMIT:
            rows.append(f"{counted(count)} waiting for a pushed commit with the file for review")
        else:
            rows.append(f"{counted(count)} waiting for the branch {one_line(awaited)} (git mem push --all)")
    if len(rows) > _MOST_NAMED + 1:
        rows[_MOST_NAMED:] = [f"… and {len(rows) - _MOST_NAMED} more branches"]
    return rows


def purge_news(purged: list[str], held: list[str]) -> list[str]:
    rows = []
    if purged:
        ids = ", ".join(id[:8] for id in purged[:_MOST_NAMED])
        more = ", …" if len(purged) > _MOST_NAMED else ""
        rows.append(f"{counted(len(purged))} purged from another clone, and now from this one ({ids}{more})")
    if held:
        rows.append(
            f"The purge of {counted(len(held))} at once awaits your consent (git mem purge --incoming)"
        )
    return rows
