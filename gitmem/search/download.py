"""The one model download."""

import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import constants, hf_hub_download
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from gitmem.util.progress import Progress
from gitmem.util.proxies import socks_understood, uses_socks


def download(
    name: str, revision: str | None, files: Sequence[str], cache: Path, progress: Progress | None
) -> None:
    """Put the first of `files` that the model has into the Hugging Face cache."""

    class Bar(tqdm):
        """Hands the hub's progress to the caller, since the library never prints."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            if progress and self.total:
                progress("Downloading the search model", int(self.n), int(self.total))

    if uses_socks():
        constants.HF_HUB_DISABLE_XET = True  # Xet has an HTTP client of its own.
    for file in files:
        with socks_understood(), suppress(RemoteEntryNotFoundError):
            hf_hub_download(name, file, revision=revision, cache_dir=cache, tqdm_class=Bar)
            return
