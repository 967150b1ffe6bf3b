"""What a store last took in. A small file, since hooks read it without loading the library."""

import json
from pathlib import Path
from typing import NamedTuple

from gitmem.files import replace_file
from gitmem.git.remotes import REF, Remote, chosen
from gitmem.git.repository import Repository


class State(NamedTuple):
    merged: str | None  # the tracking ref's tip at the last merge
    purged: dict[str, float]  # when each of other people's purges arrived, by memory
    held: list[str]
    odd: list[str]
    failure: str | None  # why `merged` could not be taken in


def load(repo: Repository) -> State:
    try:
        return State(**json.loads(_file(repo).read_bytes()))
    except (OSError, ValueError, TypeError):
        return State(None, {}, [], [], None)


def save(repo: Repository, state: State) -> None:
    replace_file(_file(repo), json.dumps(state._asdict()).encode())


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


def _file(repo: Repository) -> Path:
    return repo.common_dir / "gitmem" / "sharing.json"
