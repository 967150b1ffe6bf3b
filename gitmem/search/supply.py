"""Gets the model for an index, and remembers why it could not."""

import time
from pathlib import Path

from gitmem.search import encoder
from gitmem.search.model import DownloadError, ModelError, fetch_model, find_model
from gitmem.util.progress import Progress

RETRY_SECONDS = 3600


class Supply:
    def __init__(self, model: str, directory: Path, progress: Progress | None, *, brief: bool) -> None:
        self.trouble: str | None = None
        self._model = model
        self._progress = progress
        self._brief = brief
        # On disk, so that without a network only one command in an hour waits for the download to fail.
        self._failure = directory / "download-failure"
        self.loaded: encoder.Encoder | None = None

    def get(self, *, insist: bool = False) -> encoder.Encoder | None:
        if self.loaded:
            return self.loaded
        files = find_model(self._model)
        if not files and self._brief:
            return None
        self.trouble = None if files or insist else self._recent_failure()
        if self.trouble:
            return None
        try:
            self.loaded = encoder.load(files or fetch_model(self._model, self._progress), brief=self._brief)
        except ModelError as error:
            self.trouble = f"{error.message} {error.hint}"
            if isinstance(error, DownloadError):
                self._failure.write_text(f"{self._model}\n{self.trouble}", "utf-8")
        return self.loaded

    def _recent_failure(self) -> str | None:
        if not self._failure.exists() or time.time() - self._failure.stat().st_mtime > RETRY_SECONDS:
            return None
        model, _, trouble = self._failure.read_text("utf-8", "replace").partition("\n")
        return trouble if model == self._model else None
