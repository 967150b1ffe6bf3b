"""Asks a checkout's history whether evidence was ever there, and which commit took it away."""

import functools
import re
from bisect import bisect_left
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from gitmem.freshness.blobs import Copies, read_blob
from gitmem.freshness.checkouts import Commit
from gitmem.freshness.moves import Moves
from gitmem.freshness.regions import Location, RegionJudge, holds, is_missing
from gitmem.git.repository import OBJECT_ID
from gitmem.store.events import Event
from gitmem.store.links import Link

TRUNKS = ("main", "master", "trunk", "develop")
_MOST_EXAMINED = 40
_MOST_MOVES = 10


class FileVersion(NamedTuple):
    """A file as one commit left it."""

    commit: str
    time: int
    path: str
    blob: str | None
    before: str | None = None  # The blob that it replaced; None for a merge.
    parent: str | None = None


class Past(NamedTuple):
    reached: bool  # The evidence was in this history, or else in this clone's own work on this branch.
    uncommitted: bool = False  # An edit on top of the commits took it away.
    committed: bool = False  # A commit took it away,
    changed_in: str | None = None  # and this one, if that was asked.


class History:
    """The commits up to `tip`. It keeps what git said, which cannot change."""

    def __init__(self, regions: RegionJudge, tip: str | None) -> None:
        self._regions, self._repo, self._cache, self.tip = regions, regions.repo, regions.cache, tip
        self.fork = functools.cache(self._fork)
        self.changed_between = functools.cache(self._changed_between)
        self._log = functools.cache(self._read_log)
        self._edge = functools.cache(self._read_edge)
        self._commit = functools.cache(lambda commit: Commit(regions.repo, commit))
        self._moves = functools.cache(lambda commit: Moves(regions, self._commit(commit)))

    @property
    def is_shallow(self) -> bool:
        return (self._repo.common_dir / "shallow").exists()

    def _fork(self, commit: str | None) -> str | None:
        """The last commit that this history shares with another; None if this clone cannot tell."""
        if not (commit and self.tip and OBJECT_ID.fullmatch(commit)):
            return None
        return commit if commit == self.tip else self._repo.git.maybe("merge-base", commit, self.tip)

    def _changed_between(self, commit: str) -> set[str]:
        """The paths that were changed on the way from another commit to this history's tip."""
        names = (
            "-z",
            "--format=",
            "--name-only",
            "--no-renames",
            "--no-relative",
            "--diff-merges=first-parent",
        )
        return set(self._repo.git.fields("log", *names, f"{commit}...{self.tip}", "--"))

    def last_home(self, link: Link, event: Event, index: int) -> str:
        """The last file that a region was committed in."""
        trail = self._trail(link, event, index)
        return trail[-1].path if trail else link.path

    def first_holding(
        self, link: Link, event: Event, index: int
    ) -> tuple[bytes | None, tuple[int, int] | None]:
        """The oldest committed file that has a region as it was linked, and the region's lines there."""
        for version in self._from_first_holding(link, self._since(link.path, event))[:1]:
            lines = self._judge(link, version)[index].finding.lines
            if version.blob and lines:
                return self._read(version.path, version.blob), lines
        return None, None

    def trace(self, link: Link, event: Event, index: int, now: Location, *, find_commit: bool) -> Past:
        """The past of a region that does not hold in the checkout. Finding the commit parses many versions."""
        is_in_place = now.path == link.path and not is_missing(now)
        if (
            is_in_place
            and not find_commit
            and self._blob_at(self.fork(event.origin.head), link.path) == link.blob
        ):
            trail = [FileVersion(self.tip or "", 0, link.path, self._blob_at(self.tip, link.path))]
        else:
            trail = self._trail(link, event, index)
        if not trail:
            latest = self._since(now.path, event) or self._since(link.path, event)
            reached = self._is_own_work(link, event) or self._is_cut_off(link, event, now)
            return Past(reached, uncommitted=(latest[-1].blob if latest else None) != now.blob)
        if trail[-1].path != now.path and is_missing(self._judge(link, trail[-1])[index]):
            trail += self._since(now.path, event)  # It was cut in one commit, and pasted in another.

        def is_so(version: FileVersion) -> bool:
            return _is_as_bad(self._judge(link, version)[index], now)

        if not is_so(trail[-1]):
            return Past(reached=True, uncommitted=self._blob_at(self.tip, now.path) != now.blob)
        gaps = self._cache.gaps
        commit = trail[_last_turn(trail, is_so)].commit if find_commit else None
        return Past(True, committed=True, changed_in=commit) if gaps == self._cache.gaps else Past(True)

    def _trail(self, link: Link, event: Event, index: int) -> list[FileVersion]:
        """The versions of the files that held a region, oldest first. Empty if this history never had it."""
        trail = self._from_first_holding(link, self._since(link.path, event))

        def lacks_it(version: FileVersion) -> bool:
            return is_missing(self._judge(link, version)[index])

        for _ in range(_MOST_MOVES):
            if len(trail) < 2 or not lacks_it(trail[-1]) or self._regions.is_late():
                break
            turn = _last_turn(trail, lacks_it)
            commit, time, path, _, _, parent = trail[turn]
            found = self._moves(commit).follow(link, path, parent)[index]
            if found.path == path:
                break
            arrival = FileVersion(commit, time, found.path, found.blob)
            trail = [*trail[:turn], arrival, *self._after(commit, found.path)]
        return trail

    def _from_first_holding(self, link: Link, versions: list[FileVersion]) -> list[FileVersion]:
        blobs = [version.blob for version in versions]
        if link.blob in blobs:
            return versions[blobs.index(link.blob) :]
        for at, version in enumerate(versions[:_MOST_EXAMINED]):
            if holds(self._judge(link, version)):
                return versions[at:]
        return []

    def _since(self, path: str, event: Event) -> list[FileVersion]:
        """Oldest first: the file as it was when the link's history parted from this one, and each change."""
        fork = self.fork(event.origin.head)
        if fork:
            blob, later = self._blob_at(fork, path), self._after(fork, path)
            return [FileVersion(fork, 0, path, blob), *later] if blob else later
        versions = self._versions(path, self.tip) if self.tip else []
        earlier = sum(version.time < _seconds(event) for version in versions)
        return versions[max(0, earlier - 1) :]

    def _after(self, commit: str, path: str) -> list[FileVersion]:
        return self._versions(path, f"{commit}..{self.tip}") if commit != self.tip else []

    def _blob_at(self, commit: str | None, path: str) -> str | None:
        return self._commit(commit).blobs([path])[path]

    def _versions(self, path: str, revisions: str) -> list[FileVersion]:
        versions = []
        for row in self._log(path, revisions):
            if row and not row.startswith(":"):
                commit, time, *parents = row.split()
            elif row:
                before, blob = (id if id.strip("0") else None for id in row.split()[2:4])
                replaced = before if len(parents) == 1 else None
                versions.append(FileVersion(commit, int(time), path, blob, replaced, *parents[:1]))
        return versions[::-1]

    def _read_log(self, path: str, revisions: str) -> list[str]:
        raw = ("--raw", "--root", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
        order = ("--topo-order", "--max-count=2000", "--format=%H %ct %P")
        return self._repo.git.text("log", *raw, *order, revisions, "--", path).splitlines()

    def _judge(self, link: Link, version: FileVersion) -> list[Location]:
        return self._regions.places(link, version.path, version.blob, self._read)

    def _read(self, path: str, blob: str) -> bytes | None:
        return None if self._regions.is_late() else read_blob(self._repo, path, blob)

    def _is_own_work(self, link: Link, event: Event) -> bool:
        """Whether this clone linked an edit on this branch, which was then changed, amended or dropped."""
        # A branch started from the edit took it along, unless that branch is the trunk.
        branch = self._repo.head().branch
        carried = branch not in TRUNKS and self.fork(event.origin.head) == event.origin.head
        is_ours = event.origin.branch == branch or (carried and event.origin.branch in TRUNKS)
        elsewhere = ("log", "-1", "--format=%H", "--branches", f"--find-object={link.blob}", "--", link.path)
        return is_ours and link.blob in Copies(self._repo) and not self._repo.git.maybe(*elsewhere)

    def _is_cut_off(self, link: Link, event: Event, now: Location) -> bool:
        """Whether the evidence was most likely in commits that this clone does not have."""
        if self.fork(event.origin.head) or not (self.tip and self.is_shallow):
            return False
        parents, cut = self._edge()
        if _seconds(event) > cut and event.origin.head not in parents:
            return False
        return (link.anchor or {}).get("trunk") != (now.blob or "")[:12]

    def _read_edge(self) -> tuple[list[str], int]:
        """Where a shallow history ends: the commits just beyond it, and the time."""
        options = ("--max-parents=0", "--format=%H %ct")
        ends = self._repo.git.text("log", *options, self.tip or "").split()
        headers = b"".join((self._repo.read_object(end) or b"").partition(b"\n\n")[0] for end in ends[::2])
        return re.findall(r"(?m)^parent (\w+)", headers.decode(errors="replace")), max(map(int, ends[1::2]))


def _is_as_bad(then: Location, now: Location) -> bool:
    """Whether an earlier version already had what the reason tells of: a missing file or symbol, or a change."""
    if now.blob is None:
        return then.blob is None
    return then.finding.change == "gone" if now.finding.change == "gone" else then.finding.state == "stale"


def _last_turn(versions: list[FileVersion], is_so: Callable[[FileVersion], bool]) -> int:
    """The index of the version that made it so, as it is in the last. Each look may parse a file."""
    # Growing strides from the end find the latest turn, also after a revert.
    high, stride = len(versions) - 1, 1
    while high - stride > 0 and is_so(versions[high - stride]):
        high, stride = high - stride, stride * 2
    turn = bisect_left(versions, True, max(0, high - stride), high, key=is_so)
    # Side branches interleave, so that can be a merge or a commit that changed something else.
    for at in range(turn, max(0, turn - _MOST_EXAMINED), -1):
        version = versions[at]
        if version.before and is_so(version) and not is_so(version._replace(blob=version.before)):
            return at
        if versions[at - 1].path != version.path:
            break
    return turn


def _seconds(event: Event) -> int:
    return int(datetime.fromisoformat(event.recorded).timestamp())
