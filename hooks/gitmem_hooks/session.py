"""What one agent session has been told: an empty file for each mention.

Clients run hooks side by side, and creating a file is the cheapest step that only one of them can win.
"""

import contextlib
import os
import time
from pathlib import Path

from gitmem.delivery.snapshot import key_of

LASTING = "lasting-"  # starts a key that outlasts compaction
_BEGAN = LASTING + "began"
_KEPT_SECONDS = 14 * 24 * 3600


class Session:
    def __init__(self, common_dir: Path, id: str) -> None:
        # Without an id, the calling process is the best guess at a session.
        self._folder = common_dir / "gitmem" / "told" / key_of(id or str(os.getppid()))
        self._now = time.time()

    def begin(self) -> None:
        """A session that resumes keeps its first beginning."""
        if self.claim(_BEGAN):
            self.append(_BEGAN, str(self._now))

    @property
    def began(self) -> float:
        """In seconds since the epoch."""
        return float(self.read(_BEGAN) or self._now)

    def read(self, key: str) -> str:
        try:
            return (self._folder / key).read_text("utf-8")
        except (OSError, ValueError):
            return ""

    def append(self, key: str, text: str) -> None:
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with open(self._folder / key, "a", encoding="utf-8") as file:
                file.write(text)

    def write(self, key: str, text: str) -> None:
        self.release(key)
        self.append(key, text)

    def knows(self, key: str) -> bool:
        return os.path.exists(self._folder / key)

    def claim(self, key: str) -> bool:
        """True for the first caller only."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / key).touch(exist_ok=False)
        except FileExistsError:
            return False
        except OSError:
            pass  # With a read-only git directory, repeating a mention beats never giving it.
        return True

    def release(self, key: str) -> bool:
        """True for the one caller that finds it claimed."""
        try:
            (self._folder / key).unlink()
        except OSError:
            return False
        return True

    def forget(self, prefix: str = "") -> None:
        """Drop the claims from before this hook began. Later ones are those of its twin, running beside it."""
        _remove_older(self._folder, self._now, prefix, keep=LASTING)

    def remove_abandoned(self) -> None:
        for folder in self._folder.parent.glob("*"):
            with contextlib.suppress(OSError):
                if folder.stat().st_mtime < self._now - _KEPT_SECONDS:
                    _remove_older(folder, self._now, "")
                    folder.rmdir()


def _remove_older(folder: Path, limit: float, prefix: str, keep: str | None = None) -> None:
    for file in folder.glob(f"{prefix}*"):
        with contextlib.suppress(OSError):
            is_kept = keep is not None and file.name.startswith(keep)
            if not is_kept and file.stat().st_mtime < limit:
                file.unlink()
