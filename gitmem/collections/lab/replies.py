"""The lab notebook as text."""

import csv
import io
from collections.abc import Sequence

from gitmem.collections.lab.notebook import Criterion, Measurement, Series, SideBySide
from gitmem.util.text import counted, one_line

_MEASUREMENTS_SHOWN = 30
_BACKDATED = "entered later"


def attention(series: Series) -> list[str]:
    words = {"quiet": f"quiet since {series.updated[:10]}", "no-result": "values with no result"}
    return [words.get(need, need.replace("-", " ")) for need in series.attention]


def line(series: Series) -> str:
    remarks = [series.verdict if series.verdict and series.status == "done" else series.status]
    remarks.append(counted(len(series.standing), "measurement"))
    if series.replaced_by:
        remarks.append(f"replaced by {', '.join(series.replaced_by)}")
    if series.backdated:
        remarks.append(_BACKDATED)
    needs = f" Needs attention: {', '.join(attention(series))}" if series.attention else ""
    return one_line(f"{series.name}: {one_line(series.question, 80)} ({'; '.join(remarks)}){needs}")


def listed(found: Sequence[Series]) -> str:
    rows = map(line, sorted(found, key=lambda series: not series.attention))
    return (
        "\n".join(rows)
        or 'No series here. Start one: git mem lab new NAME --question "..." --criterion "..."'
    )


def measured(series: Series, count: int) -> str:
    return f"Added {counted(count, 'measurement')} to {series.name}, which now has {len(series.standing)}"


def concluded(series: Series) -> str:
    memory = series.result and series.result.memory
    return line(series) + (f"\nSaved [{memory[:8]}] as a measurement memory" if memory else "")


def shown(series: Series, *, full: bool = False) -> str:
    hidden = 0 if full else max(0, len(series.measurements) - _MEASUREMENTS_SHOWN)
    heading = (
        f"{series.name} [{series.id[:-8]}] {series.status}; {series.scope}; started {series.created[:10]}"
    )
    rows = [f"{heading} ({_BACKDATED})" if series.backdated else heading, f"Question: {series.question}"]
    rows += [f"Earlier criterion: {_criterion(criterion)}" for criterion in series.criteria[:-1]]
    rows += [f"Criterion: {_criterion(criterion)}" for criterion in series.criteria[-1:]]
    rows += _particulars(series)
    if series.measurements:
        rows.append(f"Measurements: ({hidden} earlier ones need --full)" if hidden else "Measurements:")
    return "\n".join([*map(one_line, rows), *map(_measurement, series.measurements[hidden:])])


def _criterion(criterion: Criterion) -> str:
    remarks = (
        _when(criterion.time),
        _BACKDATED if criterion.backdated else None,
        "set after measuring" if criterion.after_measuring else None,
        criterion.reason,
    )
    return f"{criterion.text} ({'; '.join(filter(None, remarks))})"


def _particulars(series: Series) -> list[str]:
    recipe, result, rows = series.recipe, series.result, []
    if recipe:
        parts = (recipe.command, recipe.seed and f"seed {recipe.seed}", recipe.machine, _at(*recipe[3:]))
        rows.append(f"Recipe: {'; '.join(filter(None, parts))}")
    lists = {"Cites": [id[:-8] for id in series.cites], "Replaces": series.replaces}
    lists |= {"Replaced by": series.replaced_by, "Needs attention": attention(series)}
    rows += [f"{label}: {', '.join(items)}" for label, items in lists.items() if items]
    if result:
        label = "Earlier result" if result.outdated else "Result"
        rows.append(f"{label}: {result.verdict}, {_when(result.time)}. {result.conclusion or ''}")
    if result and result.memory:
        rows.append(f"Saved as the memory {result.memory[:8]}")
    return rows


def table(comparison: SideBySide) -> str:
    if not comparison.rows:
        return "No series matches."
    cells = [[one_line(str(cell), 40) for cell in row] for row in comparison.table]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _measurement(measurement: Measurement) -> str:
    values = ", ".join(f"{name}={value}" for name, value in measurement.values.items())
    replaced = measurement.replaced_by and f"replaced by {measurement.replaced_by[:8]}"
    remarks = (
        _at(measurement.commit, measurement.uncommitted),
        _BACKDATED if measurement.backdated else None,
        replaced,
    )
    said = "; ".join(filter(None, (*remarks, measurement.reason)))
    return "  " + one_line(
        f"{measurement.id[:8]} {_when(measurement.time)} {values}" + (f" ({said})" if said else "")
    )


def _at(commit: str | None, uncommitted: bool) -> str:
    if not commit:
        return ""
    return f"at {commit[:8]} plus uncommitted changes" if uncommitted else f"at {commit[:8]}"


def _when(time: str) -> str:
    return f"{time[:10]} {time[11:16]}"


def as_csv(comparison: SideBySide) -> str:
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
