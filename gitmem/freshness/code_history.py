"""Asks a checkout's history whether evidence was ever there, and which commit took it away."""

import functools
import re
from bisect import bisect_left
from datetime import datetime
from typing import NamedTuple

from gitmem.freshness.regions import Place, holds, judge_regions
from gitmem.freshness.snapshots import Snapshots
from gitmem.freshness.verdict_cache import VerdictCache
from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.store.events import Event
from gitmem.store.links import Link

TRUNKS = ("main", "master", "trunk", "develop")
_MOST_EXAMINED = 40


class FileVersion(NamedTuple):
    """A file as one commit left it."""

    commit: str
    time: int
    path: str
    blob: str | None
    before: str | None = None  # The blob that it replaced; None for a merge.


class Past(NamedTuple):
    reached: bool  # The evidence was in this history, or else in this clone's own work on this branch.
    uncommitted: bool = False  # An edit on top of the commits took it away.
    changed_in: str | None = None  # The commit that took it away.


class History:
    """The commits up to `tip`. It keeps what git said, which cannot change."""

    def __init__(self, repo: Repository, cache: VerdictCache, tip: str | None) -> None:
        self._repo, self._cache, self.tip = repo, cache, tip
        self.fork = functools.cache(self._fork)
        self._versions = functools.cache(self._read_versions)
        self._blob_at = functools.cache(self._read_blob_id)
        self._edge = functools.cache(self._read_edge)

    def _fork(self, commit: str | None) -> str | None:
        """The last commit that this history shares with another; None if this clone cannot tell."""
        if not (commit and self.tip and OBJECT_ID.fullmatch(commit)):
            return None
        return commit if commit == self.tip else self._repo.git.maybe("merge-base", commit, self.tip)

    def trace(self, link: Link, event: Event, now: Place) -> Past:
        """The past of a link whose evidence does not hold in the checkout."""
        versions = self._since(link.path, event)
        start = self._first_holding(link, versions)
        # A file that moved has the rest of its history under its new name.
        moved = self._since(now.path, event) if now.path != link.path else []
        latest = moved or versions
        if start is None:
            reached = self._is_own_work(link, event) or self._is_cut_off(link, event, now)
            return Past(reached, uncommitted=(latest[-1].blob if latest else None) != now.blob)
        if self._holds(link, latest[-1].path, latest[-1].blob):
            return Past(reached=True, uncommitted=self._blob_at(self.tip, now.path) != now.blob)
        arrived_whole = moved and self._holds(link, now.path, moved[0].blob)
        return Past(
            True, changed_in=self._changed_in(link, moved if arrived_whole else versions[start + 1 :])
        )

    def _first_holding(self, link: Link, versions: list[FileVersion]) -> int | None:
        blobs = [version.blob for version in versions]
        if link.blob in blobs:
            return blobs.index(link.blob)
        return next(
            (at for at, b in enumerate(blobs[:_MOST_EXAMINED]) if self._holds(link, link.path, b)), None
        )

    def _changed_in(self, link: Link, versions: list[FileVersion]) -> str | None:
        turn = bisect_left(
            versions, True, key=lambda version: not self._holds(link, version.path, version.blob)
        )
        if turn == len(versions):
            return None
        # Side branches interleave, so halving can land on a merge or on a commit that changed something else.
        for commit, _, path, blob, before in versions[turn::-1][: _MOST_EXAMINED + 1]:
            if before and not self._holds(link, path, blob) and self._holds(link, path, before):
                return commit
        return versions[turn].commit

    def _since(self, path: str, event: Event) -> list[FileVersion]:
        """Oldest first: the file as it was when the link's history parted from this one, and each change."""
        fork = self.fork(event.origin.head)
        if fork:
            blob = self._blob_at(fork, path)
            later = self._versions(path, f"{fork}..{self.tip}") if fork != self.tip else []
            return [FileVersion(fork, 0, path, blob), *later] if blob else later
        versions = self._versions(path, self.tip) if self.tip else []
        earlier = sum(version.time < _seconds(event) for version in versions)
        return versions[max(0, earlier - 1) :]

    def _read_blob_id(self, commit: str | None, path: str) -> str | None:
        return commit and self._repo.git.maybe("rev-parse", "--quiet", "--verify", f"{commit}:{path}")

    def _read_versions(self, path: str, revisions: str) -> list[FileVersion]:
        raw = ("--raw", "--root", "--no-abbrev", "--no-renames", "--diff-merges=first-parent")
        order = ("--topo-order", "--max-count=2000", "--format=%H %ct %P")
        versions = []
        for row in self._repo.git.text("log", *raw, *order, revisions, "--", path).splitlines():
            if row and not row.startswith(":"):
                commit, time, *parents = row.split()
            elif row:
                before, blob = (id if id.strip("0") else None for id in row.split()[2:4])
                versions.append(FileVersion(commit, int(time), path, blob, None if parents[1:] else before))
        return versions[::-1]

    def _holds(self, link: Link, path: str, blob: str | None) -> bool:
        return holds(judge_regions(self._cache, link, path, blob, lambda: self._repo.read_object(blob or "")))

    def _is_own_work(self, link: Link, event: Event) -> bool:
        """Whether this clone linked an edit on this branch, which was then changed, amended or dropped."""
        if link.blob not in Snapshots(self._repo):
            return False
        elsewhere = ("log", "-1", "--format=%H", "--branches", f"--find-object={link.blob}", "--", link.path)
        if self._repo.git.maybe(*elsewhere):
            return False
        # A branch started from the edit took it along, unless that branch is the trunk.
        branch = self._repo.head().branch
        carried = branch not in TRUNKS and self.fork(event.origin.head) == event.origin.head
        return event.origin.branch == branch or (carried and event.origin.branch in TRUNKS)

    def _is_cut_off(self, link: Link, event: Event, now: Place) -> bool:
        """Whether the evidence was most likely in commits that this clone does not have."""
        if self.fork(event.origin.head) or not (self.tip and (self._repo.common_dir / "shallow").exists()):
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


def _seconds(event: Event) -> int:
    return int(datetime.fromisoformat(event.recorded).timestamp())
