"""The branch that is checked out, and which of this clone's work belongs to it."""

from functools import cached_property

from gitmem.core.approval import default_branch
from gitmem.core.workspace import Workspace
from gitmem.features.review.syncs import Step, steps_of
from gitmem.section.files import in_commit, readable_section
from gitmem.section.lines import Line
from gitmem.store.events import Event


class Branch:
    def __init__(self, ws: Workspace) -> None:
        self._ws = ws
        self.name, self.head = ws.repo.head()
        self._default = default_branch(ws)
        self.is_default = self._default.branch in (None, self.name)
        self._reached: dict[str, bool] = {}
        steps = steps_of(ws)
        ours = ws.local.written_here({step.event.id for step in steps})
        self.steps = [step for step in steps if step.event.id in ours]
        # What `sync` last did with each line in this clone: on any branch, and on this one.
        self.last: dict[str, Step] = {step.memory: step for step in self.steps}
        self.last_here = {step.memory: step for step in self.steps if step.event.origin.branch == self.name}

    @cached_property
    def base(self) -> str | None:
        """Where it left the default branch."""
        tip = self._default.commit
        return tip and self.head and self._ws.repo.git.maybe("merge-base", self.head, tip)

    @cached_property
    def base_lines(self) -> dict[str, Line]:
        section = readable_section(in_commit(self._ws.repo, self.base))
        return section.by_id() if section else {}

    def owns(self, event: Event) -> bool:
        """Work is often begun on the default branch, and a branch may be renamed."""
        branch, head = event.origin.branch, event.origin.head
        if branch == self.name and branch is not None:
            return True
        if branch is not None and branch == self._default.branch:
            return True
        if branch is not None and self._ws.repo.resolve(f"refs/heads/{branch}"):
            return False
        if head and head not in self._reached:
            self._reached[head] = self._ws.repo.git.maybe("merge-base", head, "HEAD") == head
        return head is None or self._reached[head]

    def is_recent(self, step: Step) -> bool:
        """Whether a step belongs to the work that has not landed, and not to an older branch of this name."""
        head = step.event.origin.head
        if head in (self.head, self.base) or not (head and self.base):
            return True
        return step.event.recorded[:19] >= self._base_time

    @cached_property
    def _base_time(self) -> str:
        from gitmem.features.review.merged_commits import commit_time

        seconds = self._ws.repo.git.text("log", "-1", "--format=%ct", self.base or "")
        return commit_time(seconds)[:19]
