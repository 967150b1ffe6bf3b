"""Finds the default branch. While no ref moves, this starts no process."""

from typing import NamedTuple

from gitmem.git import remotes
from gitmem.git.repository import Repository
from gitmem.git.settings import Settings

_USUAL_NAMES = ("main", "master", "trunk", "develop")
LOCAL = "refs/heads/"


class DefaultBranch(NamedTuple):
    name: str | None = None
    commit: str | None = None
    ref: str | None = None  # in full


def default_branch(repo: Repository) -> DefaultBranch:
    prefixes = [branch_prefix(repo)]
    if _is_bare(repo):
        prefixes.append(LOCAL)  # A bare clone keeps the remote's branches as its own.
    for prefix in prefixes:
        for ref in _candidates(repo, prefix):
            commit = repo.resolve(ref)
            if commit:
                return DefaultBranch(ref.removeprefix(prefix), commit, ref)
    return DefaultBranch()


def branch_prefix(repo: Repository) -> str:
    """Where the branches of the code's remote are. A repository with no remote has only its own."""
    chosen = remotes.chosen(repo)
    names = [*([chosen.name] if chosen else []), "origin", *remotes.urls(repo)]
    for name in names:
        refspecs = repo.config().get(f"remote.{name}.fetch", ())
        if any(f":refs/remotes/{name}/" in refspec for refspec in refspecs):
            return f"refs/remotes/{name}/"
    return LOCAL


def remote_head(repo: Repository, prefix: str) -> str | None:
    """The ref that the remote's HEAD pointed at, when git last asked."""
    head = repo.symbolic(f"{prefix}HEAD")
    return head if head and head.startswith(prefix) else None


def _candidates(repo: Repository, prefix: str) -> list[str]:
    chosen = Settings(repo).text("defaultBranch")
    if chosen:
        return [prefix + chosen]
    usual = [prefix + name for name in (*_USUAL_NAMES, *repo.config().get("init.defaultbranch", ()))]
    head = repo.symbolic("HEAD") if prefix == LOCAL and _is_bare(repo) else remote_head(repo, prefix)
    return [head, *usual] if head else usual


def _is_bare(repo: Repository) -> bool:
    return repo.config().get("core.bare", ["false"])[-1] == "true"
