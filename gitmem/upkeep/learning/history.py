"""Makes cases of the reverts and fixes whose code still stands and that no test guards, best first."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from typing import NamedTuple

from gitmem.core.workspace import Workspace
from gitmem.git.repository import Repository
from gitmem.upkeep.learning.cases import LessonCase, Piece, excerpt, packed, quoted
from gitmem.util import limits
from gitmem.util.progress import track

_REVERT = r"(?i)(?:revert|roll(?:ed)? ?back|back(?:ed)? out|undo)"
_FIX = r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|regression|work ?around|avoid|prevent|do not|don't|no longer)\b"
_TEACHES_NOTHING = (
    r"(?i)\b(?:typos?|spelling|grammar|lint\w*|formatting|whitespace|docs?|docstrings?|comments?|warnings?)\b"
    r"|\b(?:typing|mypy|ruff)\b|revert.*revert"
)
_GIVES_A_REASON = (
    r"(?i)\b(?:because|since|otherwise|caus\w+|br[eo]a?k\w*|regress\w+|race|leak\w*|must|never)\b"
)
_TRAILER = r"(?m)^[\w-]+: .*|^This reverts .*|https?://\S+"
_TEST = r"(?i:(?:\b|_)(?:tests?|specs?|testdata|e2e)(?:\b|_))|[a-z]Tests?\."
_INLINE_TEST = r"(?m)^\+\s*#\[(?:\w+::)?test\b"
_NOT_CODE = r"(?i)\.(?:md|rst|txt|adoc|lock|sum|svg|png|po)$|-lock\.|^(?:\.gitmem|docs?)/|^change\w*$"
_MOST_FILES = 5
_MOST_LINES = 150
_STANDS = 0.5  # of a commit's lines
_PATCHES_AT_ONCE = 200
_MESSAGE_CHARACTERS = 1200
_PATCH_CHARACTERS = 2000
_LINES_AROUND = 4
_DIFF = (
    *("-c", "core.bigFileThreshold=1m", "-c", "core.quotePath=false", "diff-tree", "--stdin"),
    *("--patch", "--no-renames", "--no-ext-diff", "--no-textconv"),
)


class PastCommit(NamedTuple):
    id: str
    author: str
    message: str
    paths: Sequence[str]

    @property
    def is_revert(self) -> bool:
        return bool(re.match(_REVERT, self.message))

    @property
    def is_mending(self) -> bool:
        subject = self.message.partition("\n")[0]
        return bool(self.is_revert or re.search(_FIX, subject)) and not re.search(_TEACHES_NOTHING, subject)

    @property
    def code(self) -> list[str]:
        return [path for path in self.paths if not re.search(_NOT_CODE, path)]

    @property
    def tests(self) -> list[str]:
        return [path for path in self.paths if re.search(_TEST, path)]


class Standing(NamedTuple):
    commit: PastCommit
    patch: str
    share: float
    today: tuple[str, str] | None  # a path, and its lines around the first that the commit added

    @property
    def promise(self) -> float:
        """A revert, or a message that explains, means that someone was surprised."""
        body = re.sub(_TRAILER, "", self.commit.message.partition("\n")[2]).strip()
        has_reason = bool(re.search(_GIVES_A_REASON, self.commit.message))
        return self.commit.is_revert / 2 + has_reason + min(len(body) / 300, 1) + self.share


def count(repo: Repository) -> int:
    """The reverts and fixes, by their message alone, which is quick."""
    return sum(commit.is_mending for commit in _log(repo))


def cases(ws: Workspace, learned: Set[str]) -> Iterator[LessonCase]:
    commits = _log(ws.repo, "--name-only", "--no-renames", "--no-relative")
    chosen = [
        commit
        for place, commit in enumerate(commits)
        if commit.is_mending and commit.id not in learned and 0 < len(commit.code) <= _MOST_FILES
        if commit.is_revert or not _has_test(commit, commits[max(place - 1, 0) : place + 2])
    ]
    if not chosen:
        return
    code = _CodeToday(ws.repo)
    patches = track(_patches(ws.repo, chosen), "Reading commits", len(chosen), ws.progress, step=100)
    standing = filter(None, (code.standing(commit, patch) for commit, patch in patches))
    messages = {commit.id: commit.message for commit in commits}
    for found in sorted(standing, key=lambda each: -each.promise):
        yield from packed(f"commit {found.commit.id[:12]}", [Piece(found.commit.id, _told(found, messages))])


def _log(repo: Repository, *options: str) -> list[PastCommit]:
    if not repo.head().commit:
        return []
    # A message cannot hold a NUL, and no path is empty or absolute, so "\0/" starts a commit.
    log = ("log", "-z", "--no-merges", f"-{limits.LEARNED_COMMITS}", "--format=%x00/%H%n%ae%n%B")
    output = repo.git.run(*log, *options, "HEAD", "--").decode(errors="replace")
    commits = []
    for entry in output.split("\0/")[1:]:
        head, *paths = entry.split("\0")
        id, author, message = head.split("\n", 2)
        commits.append(
            PastCommit(id, author, message.strip(), [path.lstrip("\n") for path in paths if path.strip()])
        )
    return commits


def _has_test(commit: PastCommit, neighbours: Sequence[PastCommit]) -> bool:
    """A test may also come in a commit of its own, just before or after the fix."""
    only_tests = (other for other in neighbours if other.tests and other.tests == other.code)
    return bool(commit.tests) or any(other.author == commit.author for other in only_tests)


def _patches(repo: Repository, commits: Sequence[PastCommit]) -> Iterator[tuple[PastCommit, str]]:
    for start in range(0, len(commits), _PATCHES_AT_ONCE):
        some = {commit.id: commit for commit in commits[start : start + _PATCHES_AT_ONCE]}
        output = repo.git.run(*_DIFF, input="".join(f"{id}\n" for id in some).encode()).decode(
            errors="replace"
        )
        parts = re.split(r"(?m)^([0-9a-f]{40,64})\n", output)
        yield from ((some[id], patch) for id, patch in zip(parts[1::2], parts[2::2], strict=True))


class _CodeToday:
    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._by_name: dict[str, dict[str, str]] = defaultdict(dict)  # path and blob
        for row in repo.git.fields("ls-tree", "-r", "-z", "--full-tree", "HEAD"):
            about, _, path = row.partition("\t")
            self._by_name[posixpath.basename(path)][path] = about.split()[2]
        self._file = lru_cache(1000)(self._read)

    def standing(self, commit: PastCommit, patch: str) -> Standing | None:
        """None unless what it added is still there, and what it removed has not come back."""
        added, removed, kept, today = dict[str, bool](), dict[str, bool](), [], None
        for part in re.split(r"(?m)^diff --git .*\n", patch):
            named = re.search(r"(?m)^(?:--- a|\+\+\+ b)/(.*?)\t?$", part)
            if not named or re.search(_NOT_CODE, named[1]) or "\n@@" not in part:
                continue
            hunks = part[part.index("\n@@") :]
            path, lines, present = self._file(named[1])
            new, old = _changed(hunks, "+"), _changed(hunks, "-")
            added |= {line: line in present for line in new - old}
            removed |= {line: line not in present for line in old - new if path or commit.is_revert}
            today = today or _around(path, lines, (new - old) & present)
            kept.append(named[1] + hunks)
        if not 0 < len(added) + len(removed) <= _MOST_LINES or re.search(_INLINE_TEST, patch):
            return None
        share = min(_share(each) for each in (added, removed) if each)
        return (
            Standing(commit, "".join(kept)[: 10 * _PATCH_CHARACTERS], share, today)
            if share >= _STANDS
            else None
        )

    def _read(self, path: str) -> tuple[str, list[str], set[str]]:
        """A file that has moved is followed if no other has its name."""
        namesakes = self._by_name[posixpath.basename(path)]
        if path not in namesakes and len(namesakes) != 1:
            return "", [], set()
        path = path if path in namesakes else next(iter(namesakes))
        lines = (self._repo.read_object(namesakes[path]) or b"").decode(errors="replace").split("\n")
        return path, lines, {line.strip() for line in lines}


def _share(stands: dict[str, bool]) -> float:
    """By length: that the file still has some `else:` says little."""
    return sum(len(line) for line in stands if stands[line]) / sum(map(len, stands))


def _changed(hunks: str, sign: str) -> set[str]:
    """Without comments, and lines such as `}`, which any file has."""
    lines = (line[1:].strip() for line in hunks.split("\n") if line.startswith(sign))
    return {
        line for line in lines if re.search(r"\w", line) and not line.startswith(("# ", "//", "/*", "* "))
    }


def _around(path: str, lines: Sequence[str], wanted: Set[str]) -> tuple[str, str] | None:
    longest = max(sorted(wanted), key=len, default=None)
    place = (
        next((place for place, line in enumerate(lines) if line.strip() == longest), None) if wanted else None
    )
    if place is None:
        return None
    return path, "\n".join(lines[max(place - _LINES_AROUND, 0) : place + _LINES_AROUND + 1])


def _told(found: Standing, messages: dict[str, str]) -> str:
    reverted = re.search(r"reverts commit ([0-9a-f]{40,64})", found.commit.message)
    parts = (
        (
            "Message",
            re.sub(r"reverts commit \w+", "reverts a commit", found.commit.message),
            _MESSAGE_CHARACTERS,
        ),
        (
            "The commit that it reverts",
            messages.get(reverted[1], "") if reverted else "",
            _MESSAGE_CHARACTERS // 2,
        ),
        ("Change", found.patch, _PATCH_CHARACTERS),
        ("That code today", "\n".join(found.today or ()), _PATCH_CHARACTERS // 2),
    )
    return "".join(quoted(heading, excerpt(text, most)) for heading, text, most in parts)
