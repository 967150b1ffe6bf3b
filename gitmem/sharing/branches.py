"""Whether a push holds the branch that an event was written on.

An event only names its branch. Git's reflogs tell what became of that branch: whether it was renamed, whether
it has commits of its own, and where it stood when it was deleted. What they do not tell counts as not pushed.
"""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from gitmem.freshness.checkouts import Commit
from gitmem.git import remotes
from gitmem.git.repository import Repository
from gitmem.sharing.union import is_ancestor
from gitmem.store.events import Event

HEADS = "refs/heads/"
_NEWEST_MOVES = 5000
_RANGES_AT_ONCE = 200  # Windows limits the length of a command line.
_MADE_A_COMMIT = re.compile(r"(commit|cherry-pick|revert|am)\b")
_SWITCHED = re.compile(r"(?:checkout: moving from \S+ to |[^:]*: returning to refs/heads/)(\S+)")


class Push(NamedTuple):
    """The code that goes to the remote."""

    branches: Mapping[str, str] = {}  # the commit of each, by its local name
    commits: frozenset[str] = frozenset()  # also those that go as a tag or by their id
    everything: bool = False  # `git mem push --all`
    marked: bool = False  # `git mem push` also sends what is marked here and not yet committed

    @classmethod
    def of_head(cls, repo: Repository) -> "Push":
        branch, commit = repo.head()
        return cls({branch: commit or ""} if branch else {}, frozenset([commit] if commit else []))

    @classmethod
    def of_hook(cls, repo: Repository, stdin: str, named: Sequence[str]) -> "Push":
        """From pre-push's input. That leaves out a branch that the user `named` and the remote has already."""
        listed = [line.rsplit(" ", 3)[:2] for line in stdin.splitlines() if line.count(" ") >= 3]
        sent = {ref: id for ref, id in listed if id.strip("0") and not ref.startswith("refs/gitmem")}
        branches = {_branch(repo, ref): id for ref, id in sent.items() if ref.startswith((HEADS, "HEAD"))}
        for name in (_branch(repo, source) for source in named):
            tip = repo.resolve(HEADS + name)
            if tip and any(repo.resolve(f"refs/remotes/{r}/{name}") == tip for r in remotes.urls(repo)):
                branches[name] = tip
        return cls(branches, frozenset([*sent.values(), *branches.values()]))


def _branch(repo: Repository, source: str) -> str:
    return (repo.head().branch or source) if source in ("HEAD", "@") else source.removeprefix(HEADS)


class _ReflogLine(NamedTuple):
    commit: str
    time: int
    why: str


class Branches:
    def __init__(self, repo: Repository, push: Push, default: str | None) -> None:
        self._repo, self._push, self._default = repo, push, default
        self._contained: dict[str, bool] = {}
        self._answers: dict[tuple[str, str | None, int], str | None] = {}

    def awaited(self, events: Sequence[Event]) -> dict[str, str | None]:
        """The branch that each event waits for, by its id; None if it goes with this push."""
        names = {event.origin.branch for event in events} - {None, self._default, *self._push.branches}
        reflogs = filter(None, (self._reflogs.get(f"{HEADS}{name}") for name in names))
        self._look_at({moves[-1].commit for moves in reflogs})
        return {event.id: self._awaited_by(event) for event in events}

    def _awaited_by(self, event: Event) -> str | None:
        name = event.origin.branch
        if name is None or name == self._default:
            return None
        question = (name, event.origin.head, int(datetime.fromisoformat(event.recorded).timestamp()))
        if question not in self._answers:
            self._answers[question] = self._awaited(*question)
        return self._answers[question]

    def _awaited(self, name: str, head: str | None, time: int) -> str | None:
        now = self._name_today(name, head, time)
        if now is None:
            return None if self._was_merged(name, head, time) else f"{name} (deleted)"
        if now == self._default or now in self._push.branches:
            return None
        return None if self._holds_work(self._reflogs.get(HEADS + now, [])) else now

    def _name_today(self, name: str, head: str | None, time: int) -> str | None:
        """None if the branch is gone. A branch that took its name later is another one."""
        if name in self._push.branches or self._repo.resolve(HEADS + name):
            moves = self._reflogs.get(HEADS + name, [])
            named = [m for m in moves if m.why.startswith("branch: Created") or _is_renaming(m, to=name)]
            if not named or _began_before(moves, named[-1].time, head, time):
                return name
        for ref, moves in self._reflogs.items():
            if ref.startswith(HEADS) and any(m.time >= time and _is_renaming(m, of=name) for m in moves):
                return ref.removeprefix(HEADS)
        return None

    def _was_merged(self, name: str, head: str | None, time: int) -> bool:
        """A deleted branch leaves its moves in HEAD's reflog. If its worktree went too, only a merge names it."""
        for moves in reversed([*self._checkouts_of(name)]):
            if _began_before(moves, moves[0].time, head, time):
                return self._holds_work(moves)
        return any(
            self._holds(move.commit) and is_ancestor(self._repo, head or move.commit, move.commit)
            for moves in self._reflogs.values()
            for move in moves
            if move.time >= time and move.why.startswith(f"merge {name}: ")
        )

    def _checkouts_of(self, name: str) -> Iterator[list[_ReflogLine]]:
        """What HEAD did on each branch of this name. One that is not where HEAD left it is a new one."""
        moves: list[_ReflogLine] = []
        is_on_it = False
        for move in self._reflogs.get("HEAD", []):
            switched = _SWITCHED.match(move.why)
            if switched or "(start): " in move.why:
                is_on_it = switched is not None and switched[1] == name
            if is_on_it and moves and move.why.startswith("checkout") and move.commit != moves[-1].commit:
                yield moves
                moves = []
            if is_on_it:
                moves.append(move)
        if moves:
            yield moves

    def _holds_work(self, moves: list[_ReflogLine]) -> bool:
        """Every push of its base contains a branch that has no commits of its own, and says nothing about it."""
        has_commits = False
        for before, move in pairwise(moves):
            if _MADE_A_COMMIT.match(move.why):
                has_commits = True
            elif move.why.startswith(("reset", "branch: Reset")) and move.commit != before.commit:
                has_commits = False
        return has_commits and self._holds(moves[-1].commit)

    def _holds(self, tip: str) -> bool:
        self._look_at([tip])
        return self._contained[tip]

    def _look_at(self, tips: Collection[str]) -> None:
        """Many branches cost no more processes than one."""
        tips = [tip for tip in tips if tip not in self._contained]
        held = {tip for pushed in self._push.commits for tip in _contained_in(self._repo, pushed, tips)}
        self._contained |= {tip: tip in held for tip in tips}

    @cached_property
    def _reflogs(self) -> dict[str, list[_ReflogLine]]:
        """Oldest first, by ref."""
        options = (f"--max-count={_NEWEST_MOVES}", "--date=unix", "--format=%gD %H %gs")
        listed = self._repo.git.maybe("log", "--walk-reflogs", *options, "--exclude=refs/remotes/*", "--all")
        reflogs: dict[str, list[_ReflogLine]] = {}
        for ref, time, commit, why in reversed(re.findall(r"(?m)^(\S+)@\{(\d+)\} (\w+) (.*)", listed or "")):
            reflogs.setdefault(ref, []).append(_ReflogLine(commit, int(time), why))
        return reflogs


def _contained_in(repo: Repository, pushed: str, tips: Sequence[str]) -> Iterator[str]:
    """The tips of which it has either the commits or, as after a squash merge, each file that they change."""
    bases = _merge_bases(repo, pushed, tips)
    yield from (tip for tip, base in bases.items() if base == tip)
    pairs = "".join(f"{tip} {base}\n" for tip, base in bases.items() if base != tip)
    options = ("--stdin", "-r", "-z", "--no-renames", "--ignore-submodules=none")
    done = repo.git.call("diff-tree", *options, input=pairs.encode()) if pairs else None
    fields = iter(os.fsdecode(done.stdout).split("\0")[:-1] if done and not done.returncode else ())
    files, tip, is_same = Commit(repo, pushed), "", dict[str, bool]()
    for field in fields:
        if field.startswith(":"):
            _, mode, _, blob, status = field.split()
            is_same[tip] &= files.entry(next(fields)) == (None if status == "D" else (mode, blob))
        else:
            tip, is_same[field] = field, True
    yield from filter(is_same.get, is_same)


def _merge_bases(repo: Repository, pushed: str, tips: Sequence[str]) -> dict[str, str]:
    """For `A...B`, `rev-parse` prints B, A, and each merge base after a caret."""
    bases: dict[str, str] = {}
    for start in range(0, len(tips), _RANGES_AT_ONCE):
        ranges = (f"{pushed}...{tip}" for tip in tips[start : start + _RANGES_AT_ONCE])
        bases.update(re.findall(r"(?m)^(\w+)\n\w+\n\^(\w+)", repo.git.maybe("rev-parse", *ranges) or ""))
    return bases


def _is_renaming(move: _ReflogLine, *, of: str | None = None, to: str | None = None) -> bool:
    names = re.fullmatch(rf"Branch: renamed {HEADS}(\S+) to {HEADS}(\S+)", move.why)
    return names is not None and (names[1] == of or names[2] == to)


def _began_before(moves: list[_ReflogLine], began: int, head: str | None, time: int) -> bool:
    """A reflog counts in seconds, so within one the commit decides."""
    return began < time or (began == time and any(move.commit == head for move in moves))
