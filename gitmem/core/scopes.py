"""Where each scope's store lives."""

import os
from collections.abc import Sequence
from pathlib import Path

from gitmem.git.repository import Repository
from gitmem.git.settings import Settings
from gitmem.store.ref import Store
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.places import user_store

SCOPES = ("team", "private", "user")
ANY_SCOPE = (*SCOPES, "guest")  # what a filter may name
GUEST = "guest:"  # A guest's store has the scope `guest:NAME`.


def clean_scope(written: str | None, known: Sequence[str] = SCOPES) -> str | None:
    """A scope as a caller typed it, in any letter case. A blank one stands for none."""
    scope = (written or "").strip().lower()
    if scope and scope not in known:
        raise InputError(f"There is no scope {scope[:40]!r}.", hint=f"Use one of {', '.join(known)}.")
    return scope or None


class Scopes:
    def __init__(self, repo: Repository, settings: Settings) -> None:
        self._repo = repo
        self._settings = settings
        self._home = repo.common_dir / "gitmem"
        self._open: dict[tuple[str, Path], Store] = {}
        self._places: dict[str | None, dict[str, Path]] = {}  # by the setting, since every call asks
        self.guests_dir = self._home / "guests"

    def existing(self) -> dict[str, Store]:
        guests = sorted(self.guests_dir.glob("*.git")) if os.path.isdir(self.guests_dir) else ()
        places = self.places() | {GUEST + path.stem: path for path in guests}
        return {
            scope: self._store(scope, place)
            for scope, place in places.items()
            if os.path.exists(f"{place}/HEAD")
        }

    def writable(self, scope: str) -> Store:
        """The store of one of the user's own scopes, made on first use."""
        places = self.places()
        if scope not in places:
            raise InputError(
                f"There is no scope {scope!r} to write to here.", hint=f"Use {' or '.join(places)}."
            )
        try:
            Repository.create_bare(places[scope])
        except OSError as error:
            raise GitmemError(
                f"Nothing was saved: cannot make the {scope} store at {places[scope]} ({error.strerror}).",
                hint="That must be a git repository, or a new or empty folder that you may write to.",
            ) from error
        return self._store(scope, places[scope])

    def here(self) -> Store:
        """The store on this repository's own ref: the team's, unless this repository is the user's store."""
        return self.writable(next(iter(self.places())))

    def default(self) -> str:
        return self._settings.choice("scope", SCOPES) if "team" in self.places() else "user"

    def close(self) -> None:
        for store in self._open.values():
            store.repo.close()

    def places(self) -> dict[str, Path]:
        setting = self._settings.text("userStore")
        if setting not in self._places:
            self._places[setting] = self._locate()
        return self._places[setting]

    def _locate(self) -> dict[str, Path]:
        user = user_store(self._settings.path("userStore"))
        if self._repo.common_dir == user.resolve():
            return {"user": self._repo.common_dir}
        # A ref of our own in the project would leak through `push --mirror`.
        return {"team": self._repo.common_dir, "private": self._home / "private.git", "user": user}

    def _store(self, scope: str, place: Path) -> Store:
        if (scope, place) not in self._open:
            repo = self._repo if place == self._repo.common_dir else Repository(place.resolve())
            self._open[scope, place] = Store(scope, repo)
        return self._open[scope, place]
