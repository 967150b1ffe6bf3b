"""Recognises credentials, so that none is written to a ref that travels.

A pattern is compiled only once one of its clues turns up, so ordinary text costs some substring searches.
"""

import re
from collections.abc import Iterator

from gitmem.core.secrets import issued, named
from gitmem.core.secrets.values import is_random
from gitmem.util.errors import SecretError

_TAKEN_OUT = "<secret>"
_KEY_BLOCK = r"(?s)-----BEGIN[A-Z0-9 ]{0,30} PRIVATE KEY.*?(?:-----END[A-Z0-9 ]+-----|\Z)"


def find_secret(value: object) -> str | None:
    """The kind of secret in a string, or in any string inside lists and dicts."""
    return next((kind for kind, _ in _matches(value)), None)


def secret_values(value: object) -> set[str]:
    """The telling part of each secret, for a purge to search the project with. Never show these."""
    return {found.split()[-1].rstrip(".)") for _, found in _matches(value)}


def without_secrets(text: str) -> str:
    """For text that a model is sent. Any long random word goes too: it may be a key that nothing names."""
    text = re.sub(_KEY_BLOCK, _TAKEN_OUT, text.replace("\\\r\n", "").replace("\\\n", ""))
    for value in sorted(secret_values(text), key=len, reverse=True):
        # An issuer's pattern may match only the start of its key.
        text = re.sub(re.escape(value) + r"""[^\s"'`@]*""", _TAKEN_OUT, text)
    return re.sub(r"[\w+/=-]{24,}", lambda word: _TAKEN_OUT if is_random(word[0][:200]) else word[0], text)


def refuse_secrets(value: object) -> None:
    kind = find_secret(value)
    if kind:
        raise SecretError(
            f"This holds what looks like {kind}, and memories are no place for secrets.",
            hint="Say where the secret is kept instead. If it is none, add --allow-secret to the `git mem` command.",
        )


def _matches(value: object) -> Iterator[tuple[str, str]]:
    text = "\n".join(_strings(value))
    yield from issued.find(text)
    yield from named.find(text)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        for name, item in value.items():
            if name == "anchor" and isinstance(item, dict):
                continue  # Its digests are random by design.
            # A memory's `key` is its name, and may be a hash.
            is_labelled = isinstance(item, str) and name != "key"
            yield from [f"{name}: {item}"] if is_labelled else _strings([name, item])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _strings(item)
