"""What the drawings show: the store over time, and a lab series' values. Templates turn it into SVG."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gitmem.collections.lab.notebook import Series
from gitmem.collections.lab.quantities import converted
from gitmem.core.memory import Memory
from gitmem.core.views import views
from gitmem.core.workspace import Workspace
from gitmem.dashboard.panels import BLAME, commits_named
from gitmem.store.cache import queries

_FEWEST_BARS, _MOST_BARS = 13, 36
_STEPS_IN_DAYS = (1, 2, 7, 14, 30, 91, 365)
_MOST_POINTS = 300
_MOST_LINES = 6  # A text with more values than this is a remark, and no setting.
_LARGEST = 1e280  # Beyond it, converting a unit could overflow.


class Axis(NamedTuple):
    ticks: list[float]

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value / 2 - self.ticks[0] / 2) / (self.ticks[-1] / 2 - self.ticks[0] / 2)

    @property
    def origin(self) -> float:
        """What the labels count from. Large values that lie close together would all read the same."""
        return self.ticks[0] if len(set(map(_short, self.ticks))) < len(self.ticks) else 0

    def label(self, value: float) -> str:
        return f"+{value - self.origin:,.4g}" if self.origin else _short(value)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) and abs(value) < 1e8 else f"{value:.6g}"


def axis(values: Sequence[float], *, whole: bool = False) -> Axis:
    """About four round steps that cover the values."""
    low, high = (max(-1e300, min(1e300, float(edge(values)))) for edge in (min, max))
    if high - low <= max(abs(high) * 1e-13, 1e-300):
        margin = abs(high) / 10 if abs(high) > 1e-200 else 1
        low, high = low - margin, high + margin
    rough = max((high - low) / 4, whole)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return Axis([count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)])


class Day(NamedTuple):
    day: date
    holding: int
    stale: int
    retired: int


def over_time(ws: Workspace, memories: list[Memory], today: date) -> list[Day]:
    """How many memories held, were stale and were retired on each day."""
    here = [memory for memory in memories if memory.freshness != "elsewhere"]
    saved = sorted(memory.created[:10] for memory in here)
    retired = sorted(memory.updated[:10] for memory in here if memory.state != "active")
    outdated = _days_of_going_stale(
        ws, [m for m in here if (m.state, m.freshness) == ("active", "stale")], today
    )
    days = []
    for day in _days_to_show(date.fromisoformat(saved[0]) if saved else today, today):
        every, stale, gone = (bisect_right(dates, day.isoformat()) for dates in (saved, outdated, retired))
        days.append(Day(day, every - stale - gone, stale, gone))
    return days


def _days_of_going_stale(ws: Workspace, stale: list[Memory], today: date) -> list[str]:
    """Verdicts are never stored, so a memory counts as stale from the commit that made it so."""
    wanted = {memory.id for memory in stale}
    numbers = [number for number, id in queries.ids_by_number(ws.cache).items() if id in wanted]
    reasons = {v.memory.id: v.memory.reason for v in views(ws, numbers, judge=ws.judge.naming_commits())}
    blames = [BLAME.search(reasons.get(memory.id) or "") for memory in stale]
    ids = [blame[1] if blame else "" for blame in blames]
    times = {commit.id[:8]: commit.time for commit in commits_named(ws, set(ids) - {""})}
    now = today.isoformat()
    return sorted(max(m.created, min(now, times.get(id, now)))[:10] for m, id in zip(stale, ids, strict=True))


def _days_to_show(first: date, today: date) -> list[date]:
    span = (today - first).days
    step = next((step for step in _STEPS_IN_DAYS if span < step * _MOST_BARS), _STEPS_IN_DAYS[-1])
    bars = min(max(span // step, _FEWEST_BARS), _MOST_BARS)
    return [today - timedelta(days=back * step) for back in range(bars, -1, -1)]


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
