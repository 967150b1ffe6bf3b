"""The repositories that the dashboard may open: the one it was launched in, and the listed projects."""

import hashlib
import os
import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmem.dashboard.census import glance
from gitmem.dashboard.undoing import Step
from gitmem.errors import GitmemError, NoRepositoryError
from gitmem.features.projects import listing
from gitmem.memories import Memories
from gitmem.progress import Progress


class Place(NamedTuple):
    name: str
    path: Path
    exists: bool
    listed: bool

    @property
    def key(self) -> str:
        """Its part of a URL. It depends on the path alone, so a bookmark never leads to another repository."""
        slug = re.sub(r"[^a-z0-9]+", "-", self.path.name.lower()).strip("-") or "project"
        return f"{slug}-{hashlib.sha256(os.fsencode(self.path)).hexdigest()[:6]}"


class Shelf:
    def __init__(self, start: Path, progress: Progress | None = None) -> None:
        self._progress = progress
        self._open: dict[Path, Memories] = {}
        self._lock = threading.Lock()
        self.undoable: dict[str, list[Step]] = {}  # by the token that the page holds
        try:
            with Memories.open(start) as memories:
                self.launched: Path | None = memories.root or start.resolve()
        except NoRepositoryError:
            self.launched = None

    def places(self) -> list[Place]:
        places = [Place(*project, listed=True) for project in listing.listed()]
        if self.launched and all(place.path != self.launched for place in places):
            places.insert(0, Place(self.launched.name, self.launched, self.launched.exists(), listed=False))
        return places

    def open(self, place: Place) -> Memories:
        with self._lock:
            if place.path not in self._open:
                # A person looking around says nothing about what helps an agent.
                self._open[place.path] = Memories.open(
                    place.path, tool="dashboard", progress=self._progress, record_use=False
                )
            return self._open[place.path]

    def read_ahead(self) -> None:
        """Survey the launch's repository while the browser starts. The first page reports what fails."""
        with suppress(GitmemError):
            for place in self.places():
                if place.path == self.launched:
                    glance(self.open(place))

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()
