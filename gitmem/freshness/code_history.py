"""Asks a checkout's history whether evidence was ever there, and which commit took it away."""

import re
from bisect import bisect_left
from datetime import datetime
from functools import cache
from typing import NamedTuple

from gitmem.freshness.findings import Place, examine, holds
from gitmem.freshness.snapshots import Snapshots
from gitmem.freshness.verdict_cache import Memo
from gitmem.git.repository import OBJECT_ID, Repository
from gitmem.store.events import Event
from gitmem.store.links import Link

TRUNKS = ("main", "master", "trunk", "develop")
_MOST_EXAMINED = 40


class Step(NamedTuple):
    """A file as one commit left it."""

    commit: str
    time: int
    blob: str | None
    before: str | None = None  # The blob that it replaced; None for a merge.


class Past(NamedTuple):
    reached: bool  # The evidence was in this history, or else in this clone's own work on this branch.
    uncommitted: bool = False  # It was an edit on top of the commits that took the evidence away.
    culprit: str | None = None


class History:
    """The commits up to `tip`. It keeps what git said, which cannot change."""

    def __init__(self, repo: Repository, memo: Memo, tip: str | None) -> None:
        self._repo, self._memo, self.tip = repo, memo, tip
        self.fork = cache(self._fork)
        self._steps = cache(self._read_steps)
        self._blob_at = cache(self._read_blob_id)
        self._edge = cache(self._read_edge)

    def _fork(self, commit: str | None) -> str | None:
        """The last commit that this history shares with another; None if this clone cannot tell."""
        if not (commit and self.tip and OBJECT_ID.fullmatch(commit)):
            return None
        return commit if commit == self.tip else self._repo.git.maybe("merge-base", commit, self.tip)

    def trace(self, link: Link, event: Event, now: Place) -> Past:
        """The past of a link whose evidence does not hold in the checkout."""
        steps = self._since(link.path, event)
        start = next((at for at, step in enumerate(steps) if step.blob == link.blob), None)
        if start is None:
            start = next(
                (at for at, step in enumerate(steps[:_MOST_EXAMINED]) if self._holds(link, step)), None
            )
        if start is None and not (self._is_own_work(link, event) or self._is_cut_off(link, event, now)):
            return Past(reached=False)
        # A file that moved has the rest of its history under its new name.
        moved = self._since(now.path, event) if now.path != link.path else []
        last = (moved or steps)[-1:]
        if start is None:
            return Past(reached=True, uncommitted=(last[0].blob if last else None) != now.blob)
        if self._holds(link, last[0], now.path if moved else link.path):
            return Past(reached=True, uncommitted=self._blob_at(self.tip, now.path) != now.blob)
        later, path = steps[start + 1 :], link.path
        if moved and self._holds(link, moved[0], now.path):
            later, path = moved, now.path
        return Past(reached=True, culprit=self._culprit(link, later, path))

    def _culprit(self, link: Link, steps: list[Step], path: str) -> str | None:
        def broke_it(step: Step) -> bool:
            return not self._holds(link, step, path) and self._holds(
                link, step._replace(blob=step.before), path
            )

        turn = bisect_left(steps, True, key=lambda step: not self._holds(link, step, path))
        if turn == len(steps):
            return None
        # Side branches interleave, so halving can land on a merge or on a bystander.
        suspects = (step for step in [steps[turn], *steps[:turn][::-1][:_MOST_EXAMINED]] if step.before)
        return next(filter(broke_it, suspects), steps[turn]).commit

    def _since(self, path: str, event: Event) -> list[Step]:
        """Oldest first: the file as it was when the link's history parted from this one, and each change."""
        if fork := self.fork(event.origin.head):
            start = self._blob_at(fork, path)
            return [*([Step(fork, 0, start)] if start else []), *self._steps(path, f"{fork}..{self.tip}")]
        steps = self._steps(path, self.tip) if self.tip else []
        earlier = sum(step.time < _seconds(event) for step in steps)
        return steps[max(0, earlier - 1) :]

    def _read_blob_id(self, commit: str | None, path: str) -> str | None:
        return commit and self._repo.git.maybe("rev-parse", "--quiet", "--verify", f"{commit}:{path}")

    def _read_steps(self, path: str, revisions: str) -> list[Step]:
        if revisions == f"{self.tip}..{self.tip}":
            return []
        raw = (
            "--raw",
            "--root",
            "--no-abbrev",
            "--no-renames",
            "--diff-merges=first-parent",
            "--format=%H %ct %P",
        )
        plain = ("--topo-order", "--max-count=2000")
        steps, commit = [], ["", "0"]
        for row in self._repo.git.text("log", *raw, *plain, revisions, "--", path).splitlines():
            if row.startswith(":"):
                before, blob = (id if id.strip("0") else None for id in row.split()[2:4])
                steps.append(Step(commit[0], int(commit[1]), blob, before if len(commit) < 4 else None))
            elif row:
                commit = row.split()
        return steps[::-1]

    def _holds(self, link: Link, step: Step, path: str | None = None) -> bool:
        return holds(
            examine(
                self._memo,
                link,
                path or link.path,
                step.blob,
                lambda: self._repo.read_object(step.blob or ""),
            )
        )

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
