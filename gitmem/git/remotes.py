"""The remote that memories are shared through. It is the one with our fetch refspec, whatever its name is now."""

import os
import re
from typing import NamedTuple

from gitmem.git.repository import Repository

REF = "refs/gitmem/memory"
TRACKING = "refs/gitmem-remotes/"
BRANCH = "refs/heads/gitmem-memory"  # for hosts that refuse other refs
ELSEWHERE = "-elsewhere"
SIGNPOST = REF + ELSEWHERE  # says that the memories are kept in a private repository
MEMORIES_ONLY = "gitmemonly"


class Remote(NamedTuple):
    name: str
    ref: str  # on the remote
    tracking: str  # our copy of that ref

    @classmethod
    def at(cls, name: str, ref: str) -> "Remote":
        return cls(name, ref, f"{TRACKING}{name}/memory")

    @property
    def refspec(self) -> str:
        # A glob, because an exact refspec breaks `git pull` while the remote lacks the ref.
        return f"+{self.ref}*:{self.tracking}*"


def chosen(repo: Repository) -> Remote | None:
    for key, values in repo.config().items():
        if key.endswith(".fetch") and key.startswith("remote."):
            for value in values:
                ref, _, tracking = value.removeprefix("+").partition(":")
                if tracking.startswith(TRACKING):
                    name = key.removeprefix("remote.").removesuffix(".fetch")
                    return Remote(name, ref.removesuffix("*"), tracking.removesuffix("*"))
    return None


def is_memories_only(repo: Repository, name: str) -> bool:
    """Whether `init` found that remote to hold none of the code, so that the user never pushes to it."""
    return f"remote.{name}.{MEMORIES_ONLY}" in repo.config()


def is_private(repo: Repository) -> bool:
    """Whether the memories are kept apart from the code. Then no tracked file may hold one."""
    remote = chosen(repo)
    return is_memories_only(repo, remote.name) if remote else bool(repo.resolve(SIGNPOST))


def has_branches(repo: Repository, name: str) -> bool:
    """Whether this clone has fetched code from that remote, or pushed code to it."""
    return bool(repo.git.text("for-each-ref", "--count=1", f"refs/remotes/{name}/"))


def local_refs(repo: Repository, *patterns: str) -> dict[str, str]:
    """The tip of each matching ref of this clone."""
    rows = repo.git.text("for-each-ref", "--format=%(refname) %(objectname)", *patterns).splitlines()
    return dict(map(str.split, rows))


def urls(repo: Repository) -> dict[str, str]:
    """Each remote's URL as the configuration spells it, by name."""
    return {
        key.removeprefix("remote.").removesuffix(".url"): values[0]
        for key, values in repo.config().items()
        if key.startswith("remote.") and key.endswith(".url")
    }


def address(repo: Repository, url: str) -> str:
    """Host and path: the same for a repository's HTTPS and SSH URLs, and free of credentials."""
    from urllib.parse import unquote

    with_scheme = r"(?!file:)[\w+.-]+://(?:[^/]*@)?([^/]+?)(?::\d+)?/(.*)"
    like_scp = r"(?:[^/]*@)?([^/:\\]{2,}):(?!//)(.*)"
    found = re.fullmatch(with_scheme, url) or re.fullmatch(like_scp, url)
    if found:
        return f"{found[1]}/{found[2].strip('/').removesuffix('.git')}".lower()
    path = unquote(url.removeprefix("file://")) if url.startswith("file://") else os.path.expanduser(url)
    return os.path.realpath(repo.git.directory / path).removesuffix(f"{os.sep}.git")
