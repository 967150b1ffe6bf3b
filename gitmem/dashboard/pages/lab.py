"""The lab notebook: every series with its plot, and one series in full."""

from typing import NamedTuple

from starlette.responses import Response

from gitmem.dashboard.charts import Axis, axis
from gitmem.dashboard.visits import Visit, page
from gitmem.features.lab import comparison, notebook
from gitmem.features.lab.series import Series
from gitmem.memories import current

_PAGE = 24
_ROWS = 100
_MOST_POINTS = 300
_MOST_PLOTS = 12


class Plot(NamedTuple):
    name: str
    unit: str | None
    against: str
    points: list[tuple[float, float]]
    across: Axis
    up: Axis


def show(visit: Visit) -> Response:
    query = visit.text("q")
    with current(visit.memories) as ws:
        found = notebook.matching(ws, query if set(query) & set("*?[") else f"*{query}*")
    paging = visit.paging(_PAGE).within(len(found))
    shown = found[paging.part]
    return visit.render(
        "lab.html",
        query=query,
        total=len(found),
        paging=paging,
        series=[(series, plots(series)[-1:]) for series in shown],
        comparison=comparison.compare(shown),
    )


def show_series(visit: Visit) -> Response:
    with current(visit.memories) as ws:
        series = notebook.one(ws, visit.text("name"))
    return visit.render(
        "series.html",
        series=series,
        plots=plots(series, visit.text("against")),
        numeric=list(dict.fromkeys(name for name, _ in _columns(series))),
        names=list(dict.fromkeys(name for measurement in series.measurements for name in measurement.values)),
        paging=visit.paging(_ROWS).within(len(series.measurements)),
    )


def plots(series: Series, against: str = "") -> list[Plot]:
    """One for each value that is a number, in the order of measuring or against another value."""
    columns = _columns(series)
    base = next((column for column in columns if column[0] == against), None)
    found = []
    for (name, unit), values in list(columns.items())[:_MOST_PLOTS]:
        places = columns[base] if base else {at: at + 1.0 for at in values}
        if name != against and (points := sorted((places[at], values[at]) for at in values if at in places)):
            across, up = axis([x for x, _ in points], whole=not base), axis([y for _, y in points])
            found.append(Plot(name, unit, against if base else "measurement", _thinned(points), across, up))
    return found


def _columns(series: Series) -> dict[tuple[str, str | None], dict[int, float]]:
    """A value in two units is two columns."""
    columns: dict[tuple[str, str | None], dict[int, float]] = {}
    for at, measurement in enumerate(series.standing):
        for name, (value, unit) in measurement.values.items():
            if not isinstance(value, str) and abs(value) < 1e300:
                columns.setdefault((name, unit), {})[at] = value
    return columns


def _thinned(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """Keeps the lowest and highest of each stretch, so that no spike is lost."""
    size = -(-len(points) * 2 // _MOST_POINTS)
    stretches = [points[start : start + size] for start in range(0, len(points), size)]
    return sorted({edge(stretch, key=lambda point: point[1]) for stretch in stretches for edge in (min, max)})


ROUTES = [page("/{project}/lab", show), page("/{project}/lab/series", show_series)]
