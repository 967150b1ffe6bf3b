"""What a store last took in and sent. Small files, since hooks read them without loading the library."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import NamedTuple

from gitmem.git.remotes import REF, Remote, chosen
from gitmem.git.repository import Repository
from gitmem.util import damaged_files
from gitmem.util.files import replace_file

_PURGES_REPORTED_SECONDS = 7 * 24 * 3600
# With nothing to send, this is how often `git push` checks that the remote still has the ref.
_CHECK_SECONDS = 24 * 3600


class State(NamedTuple):
    merged: str | None  # the tracking ref's tip at the last merge
    purged: dict[str, float]  # when each of other people's purges arrived, by memory
    held: list[str]
    odd: list[str]
    failure: str | None  # why `merged` could not be taken in


_TYPES: dict[str, type | UnionType] = {
    "merged": str | None,
    "purged": dict,
    "held": list,
    "odd": list,
    "failure": str | None,
}


def load(repo: Repository) -> State:
    empty = State(None, {}, [], [], None)
    try:
        found = damaged_files.read_json(_file(repo), _TYPES)
    except OSError:
        return empty
    return empty._replace(**{name: found[name] for name in _TYPES if name in found})


def save(repo: Repository, state: State) -> None:
    replace_file(_file(repo), json.dumps(state._asdict()).encode())


def recent_purges(known: State) -> dict[str, float]:
    return {id: when for id, when in known.purged.items() if time.time() - when < _PURGES_REPORTED_SECONDS}


def waiting(repo: Repository) -> Remote | None:
    """The remote, if git has fetched memories from it that are not merged yet."""
    remote = chosen(repo)
    fetched = remote and repo.resolve(remote.tracking)
    if not fetched:
        return None
    tip, state = repo.resolve(REF), load(repo)
    if fetched == state.merged and (tip or state.failure or state.odd):
        return None
    return remote if fetched != tip or state.held else None


def record_shared(repo: Repository, paths: Iterable[str]) -> None:
    """Record that a remote has had these files. The caller holds the store's lock."""
    with shared_file(repo).open("a", encoding="ascii") as file:
        file.writelines(f"\n{path}" for path in paths)


def shared_paths(repo: Repository) -> set[str]:
    try:
        return set(shared_file(repo).read_text(encoding="ascii", errors="replace").split())
    except OSError:
        return set()


def shared_file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "shared-events"


def erasure_due(repo: Repository) -> Path:
    """This file exists from just before a purge moves a ref until the old objects are gone."""
    return repo.common_dir / "gitmem" / "erasure-due"


def _file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "sharing.json"


def record_push(repo: Repository, refusal: str = "") -> None:
    """`init` or a push has just contacted the remote."""
    with suppress(OSError):
        _push_file(repo).write_text(refusal, encoding="utf-8")


def forget_push(repo: Repository) -> None:
    _push_file(repo).unlink(missing_ok=True)


def has_pushed(repo: Repository) -> bool:
    return _push_file(repo).exists()


def pushed_recently(repo: Repository) -> bool:
    try:
        return abs(time.time() - _push_file(repo).stat().st_mtime) < _CHECK_SECONDS
    except OSError:
        return False


def refusal(repo: Repository) -> tuple[str, str] | None:
    """The message and the hint."""
    with suppress(OSError):
        message, _, hint = _push_file(repo).read_text(encoding="utf-8", errors="replace").partition("\n")
        return (message, hint) if hint else None
    return None


def _push_file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "last-push"
