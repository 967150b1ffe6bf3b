"""Reads measurements from arguments, CSV or JSON Lines. A bad row is named, and stops them all."""

import csv
import io
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitmem.collections.lab.quantities import (
    DECIMAL_MARKS,
    Quantity,
    decimal_marks,
    is_number,
    name_and_unit,
    parse_quantity,
)
from gitmem.core.input_files import numbered_lines
from gitmem.core.vocabulary import one_of
from gitmem.util import dates, limits
from gitmem.util.errors import InputError

_TIME_COLUMNS = ("date", "time", "timestamp", "datetime")
_NO_VALUE = " \t\xa0-:`"  # all that an empty row holds, or a Markdown table's rule or fence
_ROWS_SEARCHED_FOR_HEADER = 20
_TABLE_HINT = "The table needs a header row, then one measurement on each row."
Cells = list[tuple[str, str | float]]  # name and value, as written


class TableRow(NamedTuple):
    values: dict[str, Quantity]
    time: str | None = None
    place: str | None = None


def read_rows(pairs: Sequence[str], table: str | None, decimal: str | None) -> list[TableRow]:
    if pairs and table is not None:
        raise InputError("There are both values and a file.", hint="Give one or the other.")
    return [from_pairs(pairs, decimal)] if table is None else from_text(table, decimal)


def from_pairs(pairs: Sequence[str], decimal: str | None = None) -> TableRow:
    bad = [pair for pair in pairs if not all(part.strip() for part in pair.partition("="))]
    if bad:
        raise InputError(
            f"{bad[0][:60]!r} is not KEY=VALUE.", hint="Write values like latency=12.5ms hits=40."
        )
    cells: Cells = [(name, value) for name, _, value in (pair.partition("=") for pair in pairs)]
    return _row(cells, _mark({"": cells}, decimal, usual="."))


def from_text(text: str, decimal: str | None = None) -> list[TableRow]:
    """JSON Lines if a line starts like one; otherwise CSV."""
    lines = numbered_lines(text, limits.BATCH_MEMORIES, "lines in the table")
    if any(line.startswith("{") for _, line in lines):
        table, usual = _json_lines(lines), True
    else:
        table, usual = _csv(text)
    if not table:
        raise InputError("The file holds no measurements.", hint=_TABLE_HINT)
    mark, rows = _mark(table, decimal, usual="." if usual else None), []
    for place, cells in table.items():
        try:
            rows.append(_row(cells, mark)._replace(place=place))
        except InputError as error:
            raise error.at(place) from error
    _require_numbers(rows)
    return rows


def _mark(table: Mapping[str, Cells], decimal: str | None, usual: str | None) -> str | None:
    if decimal:
        return DECIMAL_MARKS[one_of(decimal, DECIMAL_MARKS, "decimal mark")]
    written = [value for cells in table.values() for _, value in cells if isinstance(value, str)]
    marks = decimal_marks(written)
    if marks:
        return marks.pop() if len(marks) == 1 else None
    return None if any("," in value and is_number(value) for value in written) else usual


def _row(cells: Cells, mark: str | None) -> TableRow:
    limits.require_within(
        len(cells), limits.LAB_COLUMNS, "values in one measurement", hint="Keep those you compare."
    )
    values, time_parts = dict[str, Quantity](), []
    for written, value in _from_long_form(cells):
        name, unit = name_and_unit(written)
        if _is_time(name, value):
            time_parts.append(str(value))
            continue
        if name in values:
            raise InputError(f"There are two values named {name}.", hint="Give each its own name.")
        quantity = parse_quantity(value, mark) if isinstance(value, str) else Quantity(value)
        values[name] = quantity._replace(unit=quantity.unit or unit)
    if not values:
        raise InputError("There are no values.", hint="Give KEY=VALUE pairs, or a table with --batch FILE.")
    return TableRow(values, dates.parse_time(" ".join(time_parts)) if time_parts else None)


def _is_time(name: str, value: str | float) -> bool:
    """A column `time` that holds a number is a duration."""
    return isinstance(value, str) and name in _TIME_COLUMNS and (name == "date" or not is_number(value))


def _from_long_form(cells: Cells) -> Cells:
    """The long form has one value on each row, with its name and unit beside it."""
    named = {name.strip().lower(): value for name, value in cells}
    label = next((column for column in ("key", "metric", "name") if column in named), None)
    if "value" not in named or not (label or "unit" in named):
        return cells
    name = str(named[label]) if label else "value"
    if named.get("unit"):
        name += f" ({named['unit']})"
    rest = [cell for cell in cells if cell[0].strip().lower() not in (label, "value", "unit")]
    return [*rest, (name, named["value"])]


def _json_lines(lines: Sequence[tuple[int, str]]) -> dict[str, Cells]:
    table = {}
    for number, line in lines:
        try:
            fields = json.loads(line, parse_constant=lambda _: [])
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict) or any(isinstance(value, dict | list) for value in fields.values()):
            error = InputError(
                "Not a flat JSON object of finite values.", hint='Write {"latency": "12.5 ms", "hits": 40}.'
            )
            raise error.at(f"Line {number}")
        plain = (
            (name, json.dumps(value) if isinstance(value, bool) else value) for name, value in fields.items()
        )
        table[f"Line {number}"] = [(name, value) for name, value in plain if value not in (None, "")]
    return table


def _csv(text: str) -> tuple[dict[str, Cells], bool]:
    """The rows under the header, and whether commas part the cells."""
    splits = {delimiter: _under_header(text, delimiter) for delimiter in "\t;,|"}

    def fit(delimiter: str) -> tuple[int, int]:
        header, rows = splits[delimiter]
        return sum(len(row) == len(header) > 1 for row in rows.values()), len(header)

    delimiter = max(splits, key=fit)
    header, rows = splits[delimiter]
    if rows and not header:
        raise InputError("The table has no header row that names its columns.", hint=_TABLE_HINT)
    table: dict[str, Cells] = {}
    for place, row in rows.items():
        _require_measurement(row, header, place)
        if row != header:
            table[place] = [(name, cell) for name, cell in zip(header, row, strict=False) if cell]
    return table, delimiter == "," or len(header) == 1


def _under_header(text: str, delimiter: str) -> tuple[list[str], dict[str, list[str]]]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t"
    )
    try:
        rows = [
            (f"Line {reader.line_num}", [cell.strip() for cell in row])
            for row in reader
            if "".join(row).strip(_NO_VALUE)
        ]
    except csv.Error as error:
        raise InputError(f"Not CSV: {error}.", hint=_TABLE_HINT).at(f"Line {reader.line_num}") from None
    at = _header_position([row for _, row in rows[:_ROWS_SEARCHED_FOR_HEADER]])
    return ([], dict(rows)) if at is None else (rows[at][1], dict(rows[at + 1 :]))


def _header_position(rows: list[list[str]]) -> int | None:
    """The header is the fullest row without a number; what stands over it is a title."""
    words = [0 if any(map(is_number, row)) else sum(map(bool, row)) for row in rows]
    if not any(words):
        return None
    at = words.index(max(words))
    # In a table of one column, a title is as full as the header below it.
    while max(words) == 1 and words[at + 1 : at + 2] == [1] and 0 in words:
        at += 1
    measurements_above = any(not words[n] and sum(map(bool, rows[n])) >= words[at] for n in range(at))
    return None if measurements_above else at


def _require_measurement(row: list[str], header: list[str], place: str) -> None:
    named_columns = max(number for number, name in enumerate(header, 1) if name)
    if len(row) < named_columns or any(row[len(header) :]):
        raise InputError(f"It has {len(row)} cells, and the header has {len(header)}.", hint=_TABLE_HINT).at(
            place
        )
    if row[0].lower().rstrip(":") in ("total", "totals", "sum", "average", "mean"):
        raise InputError(f"{row[0]} is a summary, not a measurement.", hint="Remove that row.").at(place)


def _require_numbers(rows: Sequence[TableRow]) -> None:
    """Text in a column of numbers is a slip, such as `12..5` or `n/a`."""
    lead = Counter[str]()
    for row in rows:
        lead.update({name: -1 if isinstance(value, str) else 1 for name, (value, _) in row.values.items()})
    for row in rows:
        for name, (value, _) in row.values.items():
            if isinstance(value, str) and lead[name] >= 0:
                error = InputError(
                    f"{name} is {value!r}, and not a number.", hint="Correct the cell, or leave it empty."
                )
                raise error.at(row.place or "")
