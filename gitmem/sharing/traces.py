"""Finds where else a memory's text stands, since a purge cannot reach the project's own history."""

import os
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from gitmem.core.secrets import secret_values
from gitmem.git.remotes import BRANCH
from gitmem.git.repository import Repository
from gitmem.store.fold import Record
from gitmem.util.errors import GitError

_SEARCH_SECONDS = 30
_SHORTEST_LINE = 8


class Traces(NamedTuple):
    files: list[str]  # tracked, in the working tree, the index or HEAD
    commits: list[str]  # that add the text or quote it in their message, newest first
    complete: bool  # False if the history was too long to search to its start


def needles(records: Iterable[Record]) -> set[str]:
    """Each secret, each wording's longest line, and the id, which finds a line of AGENTS.md despite its escapes."""
    found = set[str]()
    for record in records:
        found.add(record.id)
        found.update(secret_values([event.data for event in record.events]))
        found.update(
            max(revision.text.splitlines(), key=len).rstrip(".") for revision in record.revisions.values()
        )
    return {
        line.strip() for text in found for line in text.splitlines() if len(line.strip()) >= _SHORTEST_LINE
    }


def find(repo: Repository, wanted: Collection[str]) -> Traces:
    encoded = [needle.encode() for needle in wanted]
    files = sorted(_files_holding(repo, encoded)) if repo.root else []
    commits: dict[str, None] = {}
    try:
        for commit, line in _added_lines(repo):
            if any(needle in line for needle in encoded):
                commits[commit] = None
    except (TimeoutError, GitError):
        return Traces(files, list(commits), complete=False)
    return Traces(files, list(commits), complete=True)


def _files_holding(repo: Repository, needles: list[bytes]) -> set[str]:
    files = set[str]()
    for place in ([], ["--cached"], ["HEAD"]):
        # On stdin, so that no other user of the machine sees the secret among our arguments.
        grep = repo.git.call("grep", "-l", "-z", "-F", "-f", "-", *place, "--", input=b"\n".join(needles))
        files.update(name.removeprefix("HEAD:") for name in os.fsdecode(grep.stdout).split("\0")[:-1])
    return files


def _added_lines(repo: Repository) -> Iterator[tuple[str, bytes]]:
    """Each line that a commit of the project adds or has in its message, with that commit."""
    branch = BRANCH.removeprefix("refs/heads/")
    refs = ("--exclude=refs/gitmem*", f"--exclude=refs/*/{branch}", "--all")
    patches = ("-p", "-U0", "--no-ext-diff", "--no-textconv")
    commit, in_patch = "", False
    for line in repo.git.lines("log", *refs, *patches, "--format=%x00%H%n%B", seconds=_SEARCH_SECONDS):
        if line.startswith(b"\0"):
            commit, in_patch = line[1:].decode().strip(), False
        elif line.startswith(b"diff --git "):
            in_patch = True
        elif line.startswith(b"+") or not in_patch:
            yield commit, line
