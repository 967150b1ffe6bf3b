"""Loads a model's tokenizer: whole, or only as much of it as one text needs."""

import json
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

TokenizerFor = Callable[[str], Any]
_LONGEST_PIECE = 30


def whole(path: Path) -> TokenizerFor:
    tokenizer = _compiled(path.read_text("utf-8"))
    return lambda text: tokenizer


def per_text(path: Path) -> TokenizerFor:
    """Compiling a whole vocabulary takes as long as fifty small ones. WordPiece picks the same pieces from either."""
    settings = json.loads(path.read_bytes())
    model = settings["model"]
    if model.get("type") != "WordPiece":
        return whole(path)
    prefixes = ("", model["continuing_subword_prefix"])
    special = {token["content"] for token in settings["added_tokens"]} | {model["unk_token"]}

    def tokenizer_for(text: str) -> Any:
        pieces = special | {prefix + part for part in _parts(text) for prefix in prefixes}
        vocabulary = {piece: model["vocab"][piece] for piece in pieces & model["vocab"].keys()}
        return _compiled(json.dumps(settings | {"model": model | {"vocab": vocabulary}}))

    return tokenizer_for


def _parts(text: str) -> set[str]:
    """Every run of letters in a word, also in lower case and without accents, as a model may normalise it."""
    decomposed = unicodedata.normalize("NFD", text)
    bare = "".join(c for c in decomposed if unicodedata.category(c) not in ("Mn", "Cf"))
    return {
        word[start : start + length]
        for word in set(f"{text} {text.lower()} {bare} {bare.lower()}".split())
        for start in range(len(word))
        for length in range(1, min(_LONGEST_PIECE, len(word) - start) + 1)
    }


def _compiled(settings: str) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_str(settings)
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()
