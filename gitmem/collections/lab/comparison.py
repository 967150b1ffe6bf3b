"""Sets series side by side, by their latest values."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

from gitmem.collections.lab.series import Series
from gitmem.util.text import one_line


class Comparison(NamedTuple):
    columns: list[str]
    rows: list[list[float | str]]

    @property
    def table(self) -> list[Sequence[float | str]]:
        return [self.columns, *self.rows]


def compare(found: Sequence[Series]) -> Comparison:
    """A value in two units gets two columns: they must not be read as one."""
    latest = [{(name, unit): value for name, (value, unit) in series.latest.items()} for series in found]
    measured = list(dict.fromkeys(column for values in latest for column in values))
    rows: list[list[float | str]] = []
    for series, values in zip(found, latest, strict=True):
        cells = (values.get(column, "") for column in measured)
        rows.append([series.name, series.status, series.verdict or "", len(series.standing), *cells])
    names = [f"{name} ({unit})" if unit else name for name, unit in measured]
    return Comparison(["series", "status", "verdict", "measurements", *names], rows)


def as_csv(comparison: Comparison) -> str:
    def inert(cell: float | str) -> float | str:
        if not isinstance(cell, str):
            return cell
        # A spreadsheet runs a cell that starts like this as a formula.
        return f"'{text}" if (text := one_line(cell)).startswith(tuple("=+-@＝＋－＠")) else text

    output = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons finds no cell inside a text.
    writer = csv.writer(output, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(inert, row) for row in comparison.table)
    return output.getvalue()
