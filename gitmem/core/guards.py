"""Guards: the commands and the code at which a memory matters. A guard is plain text, and is never run."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.git import patches
from gitmem.git.patches import Hunk
from gitmem.git.repository import Repository
from gitmem.util import limits, shell_lines
from gitmem.util.errors import InputError
from gitmem.util.globs import matches
from gitmem.util.text import counted, one_line

if TYPE_CHECKING:
    from gitmem.core.memory import Memory

# Rules are written there, and quote what they warn of.
_NOT_CODE = (".gitmem/", "AGENTS.md", "CLAUDE.md")
_COMMITS_TRIED = 300
_TRIAL_SECONDS = 5
# A guard is refused if it would have rung on this many commits, and on this share of them.
_MANY_COMMITS, _MANY_SHARE = 5, 0.1
_FEWEST_CHARACTERS = 3
# Agents run these in any task, for any purpose.
_EVERYDAY_COMMANDS = (
    *("git", "git status", "git diff", "git log", "git show", "git mem", "cd", "ls", "pwd", "echo", "cat"),
    *("head", "tail", "grep", "rg", "find", "sed", "env", *shell_lines.SHELLS),
)


class Addition(NamedTuple):
    """A change adds a guard's text."""

    path: str
    line: int
    guard: str


class Trial(NamedTuple):
    """How a code guard fares on the last commits."""

    guard: str
    rang: int
    commits: int

    def __str__(self) -> str:
        guard = f"The guard `{one_line(self.guard)}`"
        if not self.commits:
            return f"{guard} was not tried, since this clone has no history to try it on."
        return f"{guard} would have rung on {self.rang} of the last {counted(self.commits, 'commit')}."


class Diff:
    """A change, ready to be searched for many guards."""

    def __init__(self, hunks: Iterable[Hunk]) -> None:
        self._hunks = [(hunk, _squeezed(*hunk.added), _squeezed(*hunk.removed)) for hunk in hunks]

    def additions(self, guard: str, globs: Sequence[str]) -> list[Addition]:
        """One for each file that holds the text more often than before, at the first line that adds it."""
        text = _squeezed(guard)
        gains: dict[str, int] = {}
        lines: dict[str, int] = {}
        for hunk, added, removed in self._hunks:
            gain = added.count(text) - removed.count(text)
            if gain and _covers(globs, hunk.path):
                gains[hunk.path] = gains.get(hunk.path, 0) + gain
                if gain > 0:
                    lines.setdefault(hunk.path, _line_at(added.index(text), hunk))
        return [Addition(path, line, guard) for path, line in lines.items() if gains[path] > 0]


def rings_in_diff(
    repo: Repository, memories: Iterable["Memory"], *revisions: str
) -> list[tuple["Memory", str, int, str]]:
    """Each memory whose code guard `git diff REVISIONS` rings, with the fields of that `Addition`."""
    guarded = [memory for memory in memories if memory.on_code]
    diff = Diff(patches.between(repo, *revisions) if guarded else [])
    return [
        (memory, *added)
        for memory in guarded
        for guard in memory.on_code
        for added in diff.additions(guard, memory.globs)
    ]


def held_in(repo: Repository, path: str, guards: Iterable[str]) -> bool:
    """Whether the file in the working tree has the text of any of these."""
    try:
        with open(repo.git.directory / path, encoding="utf-8", errors="replace") as file:
            content = _squeezed(file.read(limits.LINKED_FILE_BYTES))
    except OSError:
        return False
    return any(_squeezed(guard) in content for guard in guards)


def _covers(globs: Sequence[str], path: str) -> bool:
    return not path.startswith(_NOT_CODE) and (not globs or any(matches(glob, path) for glob in globs))


def trials(repo: Repository, guards: Sequence[str], globs: Sequence[str]) -> list[Trial]:
    commits = _last_commits(repo, repo.head().commit) if guards else []
    return [
        Trial(guard, sum(bool(diff.additions(guard, globs)) for diff in commits), len(commits))
        for guard in guards
    ]


def require_narrow(repo: Repository, given: Mapping[str, Any], globs: Sequence[str]) -> None:
    """Refuse the guards among these labels that would ring in everyday work, or never."""
    for guard in given.get("on_command", ()):
        _require_one_command(guard)
    hint = "Give more of the text, or a glob for where the rule applies."
    for trial in trials(repo, given.get("on_code", ()), globs):
        if trial.rang >= max(_MANY_COMMITS, _MANY_SHARE * trial.commits):
            raise InputError(f"{trial} That is too often to be heeded.", hint=hint)
        if len(_squeezed(trial.guard)) < _FEWEST_CHARACTERS:
            raise InputError(f"The guard `{trial.guard}` is too short to mark a mistake.", hint=hint)


def _require_one_command(guard: str) -> None:
    variables, start, rest = shell_lines.parts(guard)
    if len(shell_lines.simple_commands(guard)) != 1 or not shell_lines.runs(guard, guard):
        raise InputError(
            f"The guard `{guard}` is not one simple command, so it would never ring.",
            hint="Give a program with its words and options, such as `git push --force`, and no `|`, `&&` or `>`.",
        )
    if " ".join(start) in _EVERYDAY_COMMANDS and not variables and not rest:
        raise InputError(
            f"The guard `{guard}` is too broad: agents run that in almost every task.",
            hint="Add the words or options that make it a mistake, as in `git push --force`.",
        )


@lru_cache(maxsize=1)
def _last_commits(repo: Repository, head: str | None) -> list[Diff]:
    """Kept for the next guard of a batch, and for the reply."""
    from gitmem.git.partial import promisor

    if head is None or promisor(repo):  # A partial clone would download every version of every file.
        return []
    return [Diff(hunks) for hunks in patches.of_last_commits(repo, _COMMITS_TRIED, _TRIAL_SECONDS)]


def _line_at(offset: int, hunk: Hunk) -> int:
    """The offset counts the added characters that are no white space."""
    ends = accumulate(len(_squeezed(row)) for row in hunk.added)
    return next(number for number, end in enumerate(ends, hunk.line) if end > offset)


def _squeezed(*rows: str) -> str:
    return "".join("".join(rows).split())
