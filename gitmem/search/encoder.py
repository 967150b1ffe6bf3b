"""Runs the embedding model: one vector for a text, and one for each of its tokens."""

import os
import re
import time
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gitmem.search import tokenizing
from gitmem.search.model import DownloadError, ModelError, ModelFiles, fetch_model, find_model
from gitmem.util.progress import Progress

Floats = NDArray[np.float32]

MOST_TOKENS = 510
WORD = re.compile(r"\S+")
_UNREAD = ("错误", "测试")  # To an English model, these two words are the same unknown tokens.

RETRY_SECONDS = 3600


class Embedding(NamedTuple):
    sentence: Floats
    tokens: Floats  # a row for each token that is not punctuation; every vector has length 1
    places: list[int]  # for each of those, where its word starts in the text


class Encoder:
    def __init__(self, files: ModelFiles, *, brief: bool = False) -> None:
        """`brief` is for a process that embeds a few texts and ends: it loads in half the time, and runs slower."""
        try:
            # Both release the interpreter's lock, and together they are a third of a cold start.
            with ThreadPoolExecutor(1) as worker:
                loading = worker.submit(tokenizing.per_text if brief else tokenizing.whole, files.tokenizer)
                self._network = _network(files.network, brief)
            self._tokenizer_for = loading.result()
            tokenizer = self._tokenizer_for(" ".join(_UNREAD))
            self._inputs = [node.name for node in self._network.get_inputs()]
            markers = list(tokenizer.encode("").ids)
            self._start, self._end = markers[:-1], markers[-1:]
            self.dimensions: int = self.embed("a").tokens.shape[1]
        except ImportError as error:
            raise ModelError(f"The model cannot run: {error}.", hint="Install gitmem again.") from error
        except Exception as error:  # Neither library has a base class for its errors.
            raise ModelError(
                f"The model in {files.tokenizer.parent} is damaged or does not embed text.",
                hint="Delete that folder to download it again, or set gitmem.model to another model.",
            ) from error
        self.weights = f"{files.network.name} {files.network.stat().st_size}"
        self.latin_only = _encode(tokenizer, _UNREAD[0]) == _encode(tokenizer, _UNREAD[1])

    def embed(self, text: str) -> Embedding:
        tokenizer = self._tokenizer_for(text)
        # Word by word, because the tokenizer does not say where a token came from.
        each = (
            (word.start(), token) for word in WORD.finditer(text) for token in _encode(tokenizer, word[0])
        )
        pieces = list(islice(each, MOST_TOKENS))
        tokens = [token for _, token in pieces]
        ids = np.array([self._start + tokens + self._end], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._network.run(None, {name: feed[name] for name in self._inputs})[0][0]
        spelled = tokenizer.decode_tokens(tokens)
        kept = [i for i, token in enumerate(spelled) if any(map(str.isalnum, token))]
        return Embedding(
            unit(states.mean(axis=0)), unit(states[len(self._start) :][kept]), [pieces[i][0] for i in kept]
        )


def _encode(tokenizer: Any, word: str) -> list[int]:
    return list(tokenizer.encode(f" {word}", add_special_tokens=False).ids)


def _network(path: Path, brief: bool) -> Any:
    # Left alone, onnxruntime keeps a device id in the user's home and reports to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Texts are short, and a second thread would spin on a core that the user's build needs.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    if brief:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


@lru_cache(maxsize=2)
def load(files: ModelFiles, *, brief: bool = False) -> Encoder:
    """One copy of a model serves every index in the process."""
    return Encoder(files, brief=brief)


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


class Supply:
    """Gets the model for an index, and remembers why it could not."""

    def __init__(self, model: str, directory: Path, progress: Progress | None, *, brief: bool) -> None:
        self.trouble: str | None = None
        self._model = model
        self._progress = progress
        self._brief = brief
        # On disk, so that without a network only one command in an hour waits for the download to fail.
        self._failure = directory / "download-failure"
        self.loaded: Encoder | None = None

    def get(self, *, insist: bool = False) -> Encoder | None:
        if self.loaded:
            return self.loaded
        files = find_model(self._model)
        if not files and self._brief:
            return None
        self.trouble = None if files or insist else self._recent_failure()
        if self.trouble:
            return None
        try:
            self.loaded = load(files or fetch_model(self._model, self._progress), brief=self._brief)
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
