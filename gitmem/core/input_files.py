"""Reads the batch that `remember --batch` is given."""

import sys

from gitmem.core.batch import parse_batch, read_text
from gitmem.core.saving import Draft
from gitmem.errors import InputError


def read_input(name: str) -> str:
    """The text of the file `name`; `-` is standard input."""
    if name == "-":
        return read_text(sys.stdin.buffer, "standard input")
    try:
        with open(name, "rb") as file:
            return read_text(file, name)
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}.", hint="Check the path; `-` is standard input."
        ) from None


def read_batch(name: str) -> list[Draft]:
    return parse_batch(read_input(name))
