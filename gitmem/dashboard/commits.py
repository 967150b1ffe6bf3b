"""The commits that a page names as the cause of a change."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from gitmem.core.workspace import Workspace

BLAME = re.compile(r' in ([0-9a-f]{8}) ".*')  # how a verdict's reason ends, if a commit caused it


class Commit(NamedTuple):
    id: str
    author: str
    time: str
    subject: str


def named(ws: Workspace, ids: Iterable[str]) -> list[Commit]:
    listed = "\n".join(ids)
    return _log(ws, "--no-walk", "--ignore-missing", "--stdin", input=listed.encode()) if listed else []


def last_to_change(ws: Workspace, path: str, lines: tuple[int, int]) -> Commit | None:
    return next(iter(_log(ws, "-1", f"-L{lines[0]},{lines[1]}:{path}")), None)


def _log(ws: Workspace, *args: str, input: bytes = b"") -> list[Commit]:
    done = ws.repo.git.call("log", "--no-patch", "--format=%H%x00%an%x00%ct%x00%s", *args, input=input)
    commits = []
    for row in done.stdout.decode(errors="replace").split("\n"):
        with suppress(ValueError, OverflowError):
            id, author, seconds, subject = row.split("\0")
            commits.append(Commit(id, author, datetime.fromtimestamp(int(seconds), UTC).isoformat(), subject))
    return commits
