"""The lab notebook: every series with its plot, and one series in full."""

from starlette.responses import Response

from gitmem.collections.lab import notebook
from gitmem.dashboard.plots import columns, main_plot, plots
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current

_PAGE = 24
_ROWS = 100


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
        series=[(series, main_plot(series)) for series in shown],
        comparison=notebook.compare(shown),
    )


def show_series(visit: Visit) -> Response:
    with current(visit.memories) as ws:
        series = notebook.one(ws, visit.text("id") or visit.text("name"))
    return visit.render(
        "series.html",
        series=series,
        plots=plots(series, visit.text("against")),
        numeric=list(dict.fromkeys(column.name for column in columns(series))),
        names=list(dict.fromkeys(name for measurement in series.measurements for name in measurement.values)),
        paging=visit.paging(_ROWS).within(len(series.measurements)),
    )


ROUTES = [page("/{project}/lab", show), page("/{project}/lab/series", show_series)]
