"""A partial clone lacks old blobs, and git would fetch each one by itself."""

from collections.abc import Collection

from gitmem.git.repository import Repository

_FETCH = (
    *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head"),
    *("--recurse-submodules=no", "--no-auto-maintenance", "--filter=blob:none", "--stdin"),
)


def promisor(repo: Repository) -> str | None:
    """The remote that has what this clone lacks."""
    keys = (key for key in repo.config() if key.startswith("remote.") and key.endswith(".promisor"))
    return next((key.removeprefix("remote.").removesuffix(".promisor") for key in keys), None)


def missing(repo: Repository, ids: Collection[str]) -> set[str]:
    """Those of these objects that git would have to fetch."""
    if not ids or promisor(repo) is None:
        return set()
    walk = ("rev-list", "--objects", "--no-walk", "--missing=allow-any", "--ignore-missing", "--stdin")
    return set(ids) - set(repo.git.run(*walk, input=_lines(ids)).decode().split())


def prefetch(repo: Repository, ids: Collection[str]) -> None:
    """Fetch these blobs in one request. If that fails, reading them says so."""
    absent = missing(repo, ids)
    if absent:
        repo.git.call(*_FETCH, "--", promisor(repo) or "", input=_lines(absent))


def _lines(ids: Collection[str]) -> bytes:
    return "".join(f"{id}\n" for id in ids).encode()
