"""Reads the files that a user brings, within the limits on their size."""

import io
import re
import sys
from typing import BinaryIO

from gitmem.util import limits
from gitmem.util.errors import InputError, LimitError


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


def read_text(file: BinaryIO, name: str) -> str:
    """The text of a file that a user brings, within the size limit."""
    content = file.read(limits.INPUT_BYTES + 1)
    if len(content) > limits.INPUT_BYTES:
        raise LimitError(
            f"Too many bytes in {name}: the limit is {limits.INPUT_BYTES:,}.", hint="Split the file."
        )
    try:
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"Line {line} of {name} is not UTF-8.", hint="Save the file as UTF-8.") from None


def numbered_lines(text: str, limit: int, what: str) -> list[tuple[int, str]]:
    """The lines that are not blank. It stops at the limit, since splitting a huge text fills the memory."""
    lines, number, position = list[tuple[int, str]](), 1, 0
    for found in re.finditer(r"\S.*", text):
        if len(lines) == limit:
            raise LimitError(f"Too many {what}: the limit is {limit:,}.", hint="Split the file.")
        number, position = number + text.count("\n", position, found.start()), found.end()
        lines.append((number, found[0]))
    return lines
