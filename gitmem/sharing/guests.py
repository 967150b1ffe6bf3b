"""Guests: read-only copies of other repositories' memories.

Each is a bare repository inside our git directory, so no push of ours can pass it on.
"""

import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from gitmem.core.scopes import GUEST
from gitmem.core.workspace import Workspace
from gitmem.git.process import Git
from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem.sharing import transport
from gitmem.store.cache import queries
from gitmem.store.ref import REF
from gitmem.util import dates
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.text import counted, one_line

# What already stands before a `#` in an id, or names a scope.
_RESERVED = ("archive", "lab", "sessions", "summaries", "prompts", "proposals", "team", "private", "user")
_CODE = "refs/heads/default"


class Guest(NamedTuple):
    name: str
    url: str  # without credentials
    memories: int
    fetched: str
    commit: str | None  # of its default branch; None if its links are not checked
    error: str | None = None  # why this update failed


def add(ws: Workspace, name: str, url: str, *, code: bool = True) -> Guest:
    """With `code`, its default branch is fetched too, and its links are judged against that."""
    place = _place(ws, name)
    if place.exists():
        raise InputError(
            f"There is already a guest {place.stem}.", hint="Update it with `git mem guest update`."
        )
    if not url.strip() or url.startswith("-"):
        raise InputError(f"{url!r} is not a git URL.", hint="Give the address that you would clone.")
    local = ws.cwd / os.path.expanduser(url)
    url = str(local.resolve()) if os.path.exists(local) else url
    place.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
        repo = _create(ws, Path(scratch), url, code)
        _fetch(ws, repo, place.stem)
        repo.git_dir.rename(place)
    return _describe(ws, place.stem)


def update(ws: Workspace, name: str) -> Guest:
    """A guest that cannot be reached keeps its last copy."""
    place = _existing(ws, name)
    try:
        _fetch(ws, ws.scopes.existing()[GUEST + place.stem].repo, place.stem)
    except GitmemError as error:
        return _describe(ws, place.stem)._replace(error=error.message)
    return _describe(ws, place.stem)


def remove(ws: Workspace, name: str) -> Guest:
    place = _existing(ws, name)
    guest = _describe(ws, place.stem)
    ws.close()
    with tempfile.TemporaryDirectory(dir=place.parent) as scratch:
        shutil.move(place, scratch)
    return guest


def listed(ws: Workspace) -> list[Guest]:
    return [
        _describe(ws, scope.removeprefix(GUEST)) for scope in ws.scopes.existing() if scope.startswith(GUEST)
    ]


def _place(ws: Workspace, name: str) -> Path:
    name = name.lower()
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name) or name in _RESERVED:
        raise InputError(
            f"A guest cannot be called {name[:50]!r}.",
            hint=f"Use letters, digits and dashes, and none of {', '.join(_RESERVED)}.",
        )
    return ws.scopes.guests_dir / f"{name}.git"


def _existing(ws: Workspace, name: str) -> Path:
    place = _place(ws, name)
    if not place.exists():
        raise InputError(f"There is no guest {place.stem}.", hint="`git mem guest list` shows them.")
    return place


def _create(ws: Workspace, folder: Path, url: str, code: bool) -> Repository:
    # A copy must use the hash function of what it fetches.
    ref = _memory_ref(ws.repo, url)
    tip = ws.repo.git.text("ls-remote", "--", url, ref).split()[0]
    hash_name = "sha256" if len(tip) == 64 else "sha1"
    Git(folder).run(
        "init", "-q", "--bare", "--template=", f"--object-format={hash_name}", "-b", "default", "new"
    )
    repo = Repository(folder / "new")
    repo.git.run("config", "gitmem.guestUrl", url)
    repo.git.run("config", "gitmem.guestCode", str(code).lower())
    return repo


def _memory_ref(repo: Repository, url: str) -> str:
    ref = transport.find_ref(repo, url)
    if ref is None:
        raise InputError(
            f"{one_line(transport.without_credentials(url))} has no memories.",
            hint="Someone there must run `git mem push` first.",
        )
    return ref


def _fetch(ws: Workspace, repo: Repository, name: str) -> None:
    settings = Settings(repo)
    url, report = settings.text("guestUrl") or "", ws.progress or (lambda *_: None)
    report(f"Fetching {name}", 0, 2)
    transport.fetch(repo, url, _memory_ref(repo, url), REF)
    report(f"Fetching {name}", 1, 2)
    if settings.flag("guestCode", default=True):
        # Fingerprints need no history. A repository with no default branch stays unchecked.
        transport.fetch(repo, url, "HEAD", _CODE, "--depth=1")
    report(f"Fetching {name}", 2, 2)
    repo.git.run("config", "gitmem.guestFetched", dates.now())


def _describe(ws: Workspace, name: str) -> Guest:
    ws.cache.catch_up()
    repo = ws.scopes.existing()[GUEST + name].repo
    settings = Settings(repo)
    count = len(queries.select(ws.cache, collection="memories", scopes=[GUEST + name]))
    url = one_line(transport.without_credentials(settings.text("guestUrl") or ""))
    return Guest(name, url, count, settings.text("guestFetched") or "", repo.head().commit)


def line(guest: Guest) -> str:
    days = (datetime.now(UTC) - datetime.fromisoformat(guest.fetched)).days
    age = f"{counted(days, 'day')} ago" if days else "today"
    links = f"links checked at {guest.commit[:8]}" if guest.commit else "links not checked"
    row = f"{guest.name}: {counted(guest.memories)} from {guest.url} (fetched {age}; {links})"
    if guest.error:
        row += f"\n  Not updated, so that copy stays in use: {one_line(guest.error)}"
    return row
