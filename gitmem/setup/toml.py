"""The operations of `jsonc`, for TOML.

tomlkit counts a comment as part of the table above it, so it would put our table between a comment and
what it describes, and delete that comment with ours. Whole lines are therefore tried first. Either way
the result is parsed and compared with what was meant.
"""

import re
import tomllib
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

import tomlkit

from gitmem.setup.jsonc import Keys


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Keys, value: Any) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    table = tomlkit.dumps(reduce(lambda inner, key: {key: inner}, reversed(keys), value))
    appended = text + (("\n" if text else "") + table).replace("\n", newline)
    return _edit(text, keys, appended, lambda parent: parent.update({keys[-1]: value}))


def delete(text: str, keys: Keys) -> str:
    header = re.compile(r"\s*\[" + r"\.".join(map(str, keys)) + r"[].]")
    kept: list[str] = []
    inside = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            inside = bool(header.match(line))
            if inside and kept and not kept[-1].strip():
                kept.pop()
        if not inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    return _edit(text, keys, "".join(kept), lambda parent: parent.pop(keys[-1]))


def _edit(text: str, keys: Keys, by_lines: str, change: Callable[[Any], object]) -> str:
    meant = parse(text)
    change(reduce(getitem, keys[:-1], meant))

    def as_meant(result: str) -> bool:
        with suppress(ValueError):
            # A table that has no header of its own goes with its last child.
            return bool({keys[0]: {}, **parse(result)} == {keys[0]: {}, **meant})
        return False

    if as_meant(by_lines):
        return by_lines
    document: Any = tomlkit.parse(text)
    change(reduce(getitem, keys[:-1], document))
    if not as_meant(result := tomlkit.dumps(document)):
        raise ValueError(f"Its `{keys[0]}` is laid out in a way that cannot be edited safely")
    return result
