"""What a change adds and removes, read from git's patches."""

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitmem.git.repository import Repository
from gitmem.util import limits

# The user's settings would change each of these.
_PLAIN_PATCH = (
    *("--patch", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-prefix", "--no-relative"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_NEXT_COMMIT = b"\0\n"


class Hunk(NamedTuple):
    path: str
    line: int  # of the first added line
    added: list[str]
    removed: list[str]


def between(repo: Repository, *revisions: str) -> list[Hunk]:
    """`revisions` are as `git diff` takes them."""
    return _hunks(repo.git.run("diff", *_PLAIN_PATCH, *revisions, "--").split(b"\n"))


def uncommitted(repo: Repository, paths: Sequence[str]) -> list[Hunk]:
    """How these files differ from the last commit. One that git does not track yet is all new."""
    new = ["--others"] if repo.head().commit else ["--others", "--cached"]
    hunks = []
    for path in repo.git.fields("ls-files", *new, "--exclude-standard", "-z", "--", *paths):
        with suppress(OSError), open(repo.git.directory / path, "rb") as file:
            content = file.read(limits.LINKED_FILE_BYTES)
            if b"\0" not in content:
                hunks.append(Hunk(path, 1, content.decode(errors="replace").split("\n"), []))
    patch = repo.git.call("diff", *_PLAIN_PATCH, "HEAD", "--", *paths).stdout
    return hunks + _hunks(patch.split(b"\n"))


def of_last_commits(repo: Repository, most: int, seconds: float) -> Iterator[list[Hunk]]:
    """As many as time allows, without merges and without the first commit, which adds everything."""
    log = ("log", *_PLAIN_PATCH, "--format=%x00", f"-{most}", "--min-parents=1", "--no-merges", "HEAD", "--")
    rows: list[bytes] = []
    with suppress(TimeoutError):
        for row in repo.git.lines(*log, seconds=seconds):
            if row == _NEXT_COMMIT and rows:
                yield _hunks(rows)
                rows = []
            rows.append(row.removesuffix(b"\n"))
        if rows:
            yield _hunks(rows)


def _hunks(rows: Iterable[bytes]) -> list[Hunk]:
    hunks: list[Hunk] = []
    path, in_header = "", True
    for row in rows:
        if row.startswith(b"diff "):
            in_header = True
        elif row.startswith(b"@@ "):
            in_header = False
            hunks.append(Hunk(path, int(re.split(rb"[+, ]+", row.partition(b" +")[2])[0]), [], []))
        elif in_header:
            if row.startswith((b"--- ", b"+++ ")) and row[4:] != b"/dev/null":
                path = _path(row[4:])
        elif row.startswith(b"+"):
            hunks[-1].added.append(row[1:].decode(errors="replace"))
        elif row.startswith(b"-"):
            hunks[-1].removed.append(row[1:].decode(errors="replace"))
    return hunks


def _path(name: bytes) -> str:
    """Git puts a tab after a name that has spaces, and quotes unusual ones as C does."""
    name = name.removesuffix(b"\t")
    return os.fsdecode(codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name)
