"""The branch that is checked out, which of this clone's work belongs to it, and the unmerged ones."""

from datetime import datetime
from functools import cache, cached_property

from gitmem.core.approval import default_branch
from gitmem.core.workspace import Workspace
from gitmem.core.writing import worktree_of
from gitmem.git.repository import Repository, file_stamp
from gitmem.store.events import Event


class Branch:
    def __init__(self, ws: Workspace) -> None:
        self._repo = ws.repo
        self.name, self.head = ws.repo.head()
        self.default = default_branch(ws)
        self.is_default = self.default.branch in (None, self.name)
        self._contains = cache(self._ask_git)

    @cached_property
    def base(self) -> str | None:
        """Where it left the default branch."""
        tip = self.default.commit
        return tip and self.head and self._repo.git.maybe("merge-base", self.head, tip)

    def owns(self, event: Event) -> bool:
        """For an event that this clone wrote. Work is often begun on the default branch, or detached."""
        branch, head = event.origin.branch, event.origin.head
        if branch is not None and branch == self.name:
            return True
        if event.origin.worktree != worktree_of(self._repo):
            return False
        if branch is not None and branch == self.default.branch:
            if not self._was_started_after(event):
                return False
        elif branch is not None and self._repo.resolve(f"refs/heads/{branch}"):
            return False
        return head is None or self._contains(head)

    def made(self, run: Event) -> bool:
        """Whether this run of `sync` was on this very branch, and not on an older one of its name."""
        branch = run.origin.branch
        if branch is None:
            return self.owns(run)
        if branch == self.name:
            return self.is_default or not self._was_started_after(run, if_unknown=False)
        return f"renamed refs/heads/{branch} to".encode() in self._reflog or self._took_along(run)

    def _took_along(self, run: Event) -> bool:
        """What `sync` wrote on the default branch goes with a branch that starts before the next commit."""
        return run.origin.branch == self.default.branch and run.origin.head == self.base and self.owns(run)

    def _was_started_after(self, event: Event, *, if_unknown: bool = True) -> bool:
        """By the reflog, which only this machine's clock wrote."""
        words = self._reflog.partition(b"\n")[0].partition(b"\t")[0].split()
        if not words or words[0].strip(b"0"):
            return if_unknown and not self._reflog
        started, written = int(words[-2]), datetime.fromisoformat(event.recorded).timestamp()
        if started != int(written):
            return started > written
        # Within one second, the file's own time tells, unless a commit has changed it since.
        stamp = file_stamp(self._reflog_path)
        return stamp[2] / 1e9 > written if stamp and self._reflog.count(b"\n") == 1 else if_unknown

    @property
    def _reflog_path(self) -> str:
        return f"{self._repo.common_dir}/logs/refs/heads/{self.name}"

    @cached_property
    def _reflog(self) -> bytes:
        try:
            with open(self._reflog_path, "rb") as file:
                return file.read() if self.name else b""
        except OSError:
            return b""

    def _ask_git(self, commit: str) -> bool:
        return commit == self.head or self._repo.git.maybe("merge-base", commit, "HEAD") == commit


def unmerged_tips(repo: Repository, default: str | None, *prefixes: str) -> dict[str, str]:
    """The tip of each ref under these prefixes that the commit `default` lacks, in the order of their names."""
    if default is None:
        return {}
    options = ("--format=%(refname) %(objectname)", f"--no-merged={default}")
    rows = repo.git.text("for-each-ref", *options, *prefixes)
    return dict(row.split(" ") for row in rows.split("\n") if row)
