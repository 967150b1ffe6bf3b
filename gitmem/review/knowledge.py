"""Tells whether an event was written before or after a commit on the default branch, without trusting clocks."""

from collections.abc import Collection
from datetime import datetime, timedelta
from functools import cache

from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.review.entry_history import Logged
from gitmem.store.events import Event

_CLOCKS_MAY_DIFFER = timedelta(days=2)
_PATIENCE_SECONDS = 600


def point_of(event: Event) -> str | None:
    """The commit that it derives from, or else the last one that its writer had taken in."""
    commit = event.derived.partition(" ")[0] if event.derived else event.origin.seen
    return commit if commit and OBJECT_ID.fullmatch(commit) else None


class Knowledge:
    def __init__(self, repo: Repository, tip: str, points: Collection[str | None]) -> None:
        """Walks back from `tip` to the oldest of these points."""
        self._repo = repo
        self._ages: dict[str, int] = {}
        self._is_here = cache(repo.has_object)
        self._contains = cache(self._ask_git)
        self.start: str | None = None  # Nothing up to this commit needs reading.
        missing = set(points)
        for age, row in enumerate(
            repo.git.lines("rev-list", "--first-parent", tip, seconds=_PATIENCE_SECONDS)
        ):
            commit = row.decode().strip()
            self._ages[commit] = age
            missing.discard(commit)
            if not missing:
                self.start = commit
                break

    def is_after(self, event: Event, commit: Logged) -> bool:
        """Whether the event takes the commit into account. One derived from the commit itself does not."""
        point = point_of(event)
        if point is None:  # An earlier release wrote it.
            return event.recorded[:19] > commit.time[:19]
        if point == commit.id:
            return not event.derived
        if point in self._ages and commit.id in self._ages:
            return self._ages[point] < self._ages[commit.id]
        if self._is_here(point):
            return self._contains(point, commit.id)
        # Most likely this clone is behind. If history was rewritten instead, only the time can tell.
        age = datetime.fromisoformat(commit.time) - datetime.fromisoformat(event.recorded)
        return age < _CLOCKS_MAY_DIFFER

    def _ask_git(self, point: str, commit: str) -> bool:
        return self._repo.git.maybe("merge-base", "--is-ancestor", commit, point) is not None
