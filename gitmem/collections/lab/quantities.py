"""Reads a measured value, such as `12.5 ms` or `1.234,5`, without guessing."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from gitmem.core.vocabulary import clean_label
from gitmem.util.errors import InputError

DECIMAL_MARKS = {"point": ".", "comma": ","}
_QUANTITY = re.compile(
    r"([+−-]?)([.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)([eE][+-]?[0-9]{1,3})? ?([^\d.,:+(-]\D{0,19})?"
)
_UNIT_IN_NAME = re.compile(r"(.+?) ?[(\[（]([^()\[\]（）]+)[)\]）]")
# Units that convert into each other, with their sizes.
_UNIT_FAMILIES: tuple[dict[str | None, float], ...] = (
    {"ns": 1, "us": 1e3, "µs": 1e3, "μs": 1e3, "ms": 1e6, "s": 1e9, "min": 60e9, "h": 3600e9},
    {
        "B": 1,
        "kB": 1e3,
        "KB": 1e3,
        "MB": 1e6,
        "GB": 1e9,
        "TB": 1e12,
        "KiB": 2**10,
        "MiB": 2**20,
        "GiB": 2**30,
    },
)


class Quantity(NamedTuple):
    value: float | str  # text for a setting, such as a model's name
    unit: str | None = None

    def __str__(self) -> str:
        return f"{self.value} {self.unit}" if self.unit else str(self.value)


def converted(value: float, unit: str | None, wanted: str | None) -> float | None:
    """None if the two units do not measure the same thing."""
    if unit == wanted:
        return value
    for sizes in _UNIT_FAMILIES:
        if unit in sizes and wanted in sizes:
            return value * sizes[unit] / sizes[wanted]
    return None


def name_and_unit(written: str) -> tuple[str, str | None]:
    """`Latency (ms)` gives `latency` and `ms`."""
    name = clean_label(written, "value's name")
    found = _UNIT_IN_NAME.fullmatch(name)
    return (found[1].lower(), found[2].strip()) if found else (name.lower(), None)


def is_number(written: str) -> bool:
    found = _match(written)
    return bool(found and _readings(found[2]))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some of these numbers leave no doubt about."""
    readings = (_readings(found[2]) for found in map(_match, cells) if found)
    return {mark for reading in readings if len(reading) == 1 for mark in reading}


def parse_quantity(written: str, mark: str | None) -> Quantity:
    """`mark` is the decimal mark to assume where a number has two readings."""
    found = _match(written)
    if not found or not (readings := _readings(found[2])):
        return Quantity(clean_label(written, "value"))
    if len(set(readings.values())) > 1 and mark is None:
        raise InputError(
            f"{found[2]} could be {readings['.']} or {readings[',']}.",
            hint="Say which mark is the decimal one: --decimal point or --decimal comma.",
        )
    digits = (
        found[1].replace("−", "-")
        + readings.get(mark or ".", next(iter(readings.values())))
        + (found[3] or "")
    )
    if not math.isfinite(number := float(digits)):
        raise InputError(f"{written[:40]} is too large.", hint="Use a larger unit.")
    return Quantity(int(digits) if digits.lstrip("+-").isdigit() else number, found[4] and found[4].strip())


def _match(written: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(" ".join(written.split())) if len(written) < 100 else None


def _readings(digits: str) -> dict[str, str]:
    """The number's plain spelling, for each decimal mark under which it is well formed."""
    readings = {}
    for mark, grouping in ((".", ","), (",", ".")):
        if found := re.fullmatch(
            rf"(\d*|[1-9]\d{{0,2}}(?:[{grouping}'’ ]\d{{3}})+)(?:[{mark}](\d+))?", digits
        ):
            readings[mark] = re.sub(r"\D", "", found[1]) + (f".{found[2]}" if found[2] else "")
    return readings
