"""A lab series' values, ready to draw."""

import re
from collections import Counter
from typing import NamedTuple

from gitmem.collections.lab.notebook import Series
from gitmem.collections.lab.quantities import converted
from gitmem.dashboard.charts import Axis, axis

_MOST_POINTS = 300
_MOST_LINES = 6  # A text with more values than this is a remark, and no setting.
_LARGEST = 1e280  # Beyond it, converting a unit could overflow.


class Column(NamedTuple):
    name: str
    unit: str | None
    values: dict[int, float]  # by the measurement's place in the series


class Plot(NamedTuple):
    name: str
    unit: str | None
    against: str
    lines: dict[str, list[tuple[float, float]]]  # of points, by the settings that they were measured with
    across: Axis
    up: Axis
    left_out: int  # measurements that have this value, and no point here


def plots(series: Series, against: str = "") -> list[Plot]:
    """One for each value that is a number, in the order of measuring or against another value."""
    every = columns(series)
    base = next((column for column in every if column.name == against), None)
    measured = Counter(name for measurement in series.standing for name in measurement.values)
    settings = _settings(series)
    found = (
        _plot(column, base, settings, measured[column.name]) for column in every if column.name != against
    )
    return [plot for plot in found if plot]


def main_plot(series: Series) -> Plot | None:
    """Of the value that the criterion names first; or else of the last, since settings tend to come first."""
    drawn = plots(series)
    criterion = _words(series.criterion or "")
    named = [plot for plot in drawn if _words(plot.name) in criterion]
    if named:
        return min(named, key=lambda plot: (criterion.index(_words(plot.name)), -len(plot.name)))
    return next((plot for plot in drawn if plot.name == drawn[-1].name), None)


def columns(series: Series) -> list[Column]:
    """Values of one name share a column, in their commonest unit. One that cannot be converted gets its own."""
    numbers = [
        (place, name, value, unit)
        for place, measurement in enumerate(series.standing)
        for name, (value, unit) in measurement.values.items()
        if not isinstance(value, str) and abs(value) < _LARGEST
    ]
    by_name: dict[str, list[Column]] = {name: [] for _, name, _, _ in numbers}
    for (name, unit), _ in Counter((name, unit) for _, name, _, unit in numbers).most_common():
        by_name[name].append(Column(name, unit, {}))
    for place, name, value, unit in numbers:
        _add(by_name[name], place, value, unit)
    return [column for same_name in by_name.values() for column in same_name if column.values]


def _add(same_name: list[Column], place: int, value: float, unit: str | None) -> None:
    for column in same_name:
        in_its_unit = converted(value, unit, column.unit)
        if in_its_unit is not None:
            column.values[place] = in_its_unit
            return


def _settings(series: Series) -> list[str]:
    """For each measurement, those of its texts that tell it from others, such as a model's name."""
    texts = [
        {name: value for name, (value, _) in measurement.values.items() if isinstance(value, str)}
        for measurement in series.standing
    ]
    spread = Counter(name for name, _ in {pair for each in texts for pair in each.items()})
    names = sorted(name for name, values in spread.items() if 1 < values <= _MOST_LINES)
    return [", ".join(each[name] for name in names if name in each) for each in texts]


def _plot(column: Column, base: Column | None, settings: list[str], measured: int) -> Plot | None:
    along = base.values if base else {place: place + 1.0 for place in column.values}
    points = {place: (along[place], value) for place, value in column.values.items() if place in along}
    if not points:
        return None
    lines: dict[str, list[tuple[float, float]]] = {}
    for place, point in points.items():
        lines.setdefault(settings[place], []).append(point)
    across = axis([x for x, _ in points.values()], whole=base is None)
    up = axis([y for _, y in points.values()])
    thinned = {setting: _thinned(sorted(line)) for setting, line in lines.items()}
    against = base.name if base else "measurement"
    return Plot(column.name, column.unit, against, thinned, across, up, measured - len(points))


def _words(text: str) -> str:
    return f" {' '.join(re.split(r'[_ .,:;<>=()-]+', text.lower()))} "


def _thinned(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Keeps the lowest and highest of each stretch, so that no spike is lost."""
    size = -(-len(points) * 2 // _MOST_POINTS)
    stretches = [points[start : start + size] for start in range(0, len(points), size)]
    return sorted({edge(stretch, key=lambda point: point[1]) for stretch in stretches for edge in (min, max)})
