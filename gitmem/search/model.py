"""Finds the embedding model on disk, or fetches it once. Imports nothing heavy until it must download."""

import io
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.util.errors import GitmemError
from gitmem.util.progress import Progress

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
# In order of preference: quantized weights rank as well and run faster.
NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class ModelError(GitmemError):
    code = "no-model"


class DownloadError(ModelError):
    pass


class ModelFiles(NamedTuple):
    network: Path
    tokenizer: Path


def find_model(model: str | None = None) -> ModelFiles | None:
    """Return the files of a Hugging Face model or a folder, if they are on disk."""
    folder = _folder(model or DEFAULT_MODEL)
    if not (folder / TOKENIZER).is_file():
        return None
    # Another program may have fetched the default model's full weights, which are four times as large.
    pinned = model in (None, DEFAULT_MODEL) and not _is_offline()
    networks = (folder / name for name in (NETWORKS[:1] if pinned else NETWORKS))
    return next((ModelFiles(path, folder / TOKENIZER) for path in networks if path.is_file()), None)


def fetch_model(model: str | None = None, progress: Progress | None = None) -> ModelFiles:
    """Return the model's files, downloading them first if they are not on disk."""
    name = model or DEFAULT_MODEL
    files = find_model(name)
    if files:
        return files
    if _is_folder(name):
        raise ModelError(
            f"The model folder {name} lacks {TOKENIZER} or model.onnx.",
            hint="Set gitmem.model to a folder that holds both, or unset it.",
        )
    if _is_offline():
        raise ModelError(
            f"The model {name} is not downloaded, and HF_HUB_OFFLINE is set.",
            hint="Run `git mem reindex` without it, or set gitmem.model to a folder.",
        )
    try:
        for choices in ([TOKENIZER], NETWORKS):
            _download(name, choices, progress)
    except Exception as error:  # The hub passes on whatever its HTTP client and the disk raise.
        raise DownloadError(
            f"The model {name} could not be downloaded ({type(error).__name__}).",
            hint="Check the name, the network and any proxy, and run `git mem reindex`; a folder works too.",
        ) from error
    files = find_model(name)
    if files:
        return files
    raise DownloadError(
        f"The model {name} has no ONNX export.",
        hint=f"Set gitmem.model to a model with {TOKENIZER} and onnx/model.onnx, or unset it.",
    )


def _download(name: str, files: Sequence[str], progress: Progress | None) -> None:
    """Put the first of `files` that the model has into the Hugging Face cache."""
    from huggingface_hub import constants, hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError
    from huggingface_hub.utils.tqdm import tqdm

    from gitmem.util.proxies import socks_understood, uses_socks

    class Bar(tqdm):
        """Hands the hub's progress to the caller, since the library never prints."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            if progress and self.total:
                progress("Downloading the search model", int(self.n), int(self.total))

    if uses_socks():
        constants.HF_HUB_DISABLE_XET = True  # Xet has an HTTP client of its own.
    revision = DEFAULT_REVISION if name == DEFAULT_MODEL else None
    for file in files:
        with socks_understood(), suppress(RemoteEntryNotFoundError):
            hf_hub_download(name, file, revision=revision, cache_dir=hub_cache(), tqdm_class=Bar)
            return


def _is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").upper() in {"1", "ON", "YES", "TRUE"}


def _is_folder(name: str) -> bool:
    return name.startswith((".", "~")) or os.path.isabs(name) or os.path.isdir(name)


def _folder(name: str) -> Path:
    if _is_folder(name):
        return Path(os.path.expanduser(name))
    repository = hub_cache() / f"models--{name.replace('/', '--')}"
    if name == DEFAULT_MODEL:
        return repository / "snapshots" / DEFAULT_REVISION
    main = repository / "refs" / "main"
    return repository / "snapshots" / (main.read_text("utf-8").strip() if main.is_file() else "main")


def hub_cache() -> Path:
    """The hub's documented cache folder. Asking huggingface_hub would cost every command its import."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    named = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE")
    return Path(os.path.expanduser(named or os.path.join(home, "hub")))
