"""The literature archive, and the lab notebook with its plots."""

import re
from collections import Counter
from functools import lru_cache

from starlette.responses import Response

from gitmem import Memories, Memory
from gitmem.collections import archive
from gitmem.collections.lab import notebook
from gitmem.core.recall import recall
from gitmem.dashboard.charts import columns, main_plot, plots
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current
from gitmem.util import limits

_ENTRIES_ON_A_PAGE = 30
_SERIES_ON_A_PAGE = 24
_ROWS = 100


def show_archive(visit: Visit) -> Response:
    query, kind, tag = map(visit.text, ("q", "kind", "tag"))
    tagged = [entry for entry in _found(visit, query) if tag in ("", *entry.tags)]
    retired = [entry for entry in tagged if entry.state != "active"]
    entries = retired if visit.text("retired") else [entry for entry in tagged if entry.state == "active"]
    kinds = Counter(entry.kind for entry in entries)
    entries = [entry for entry in entries if kind in ("", entry.kind)]
    paging = visit.paging(_ENTRIES_ON_A_PAGE).within(len(entries))
    return visit.render(
        "archive.html",
        entries=entries,
        kinds=kinds,
        retired=len(retired),
        kind=kind,
        tag=tag,
        query=query,
        paging=paging,
        source_url=source_url,
    )


def _found(visit: Visit, query: str) -> list[Memory]:
    """An id or a source finds only its own entries. Otherwise those that hold the very words come first."""
    entries = _entries(visit.memories, visit.state.version)
    if not query:
        return entries
    named = [entry for entry in entries if archive.is_named_by(entry, query)]
    if named:
        return named
    words = query.casefold().split()
    literal = [
        e for e in entries if all(w in f"{e.text} {e.details.get('source')}".casefold() for w in words)
    ]
    with current(visit.memories) as ws:
        found = recall(ws, query, archive.EVERY_ENTRY, limit=limits.RESULTS, all=True)
    return list({entry.id: entry for entry in (*literal, *found.memories)}.values())


def source_url(source: object) -> str | None:
    """Where a click may lead: only ever to a web page."""
    if not isinstance(source, str):
        return None
    if re.fullmatch(r"https?://\S+", source, re.IGNORECASE):
        return source
    doi = re.fullmatch(r"(?:doi:)?\s*(10\.\d+/[^\s#?]+)", source, re.IGNORECASE)
    if doi:
        return f"https://doi.org/{doi[1]}"
    paper = re.fullmatch(r"(?:arxiv:)?\s*(\d{4}\.\d{4,5}(?:v\d+)?)", source, re.IGNORECASE)
    return paper and f"https://arxiv.org/abs/{paper[1]}"


@lru_cache(maxsize=2)
def _entries(memories: Memories, version: str) -> list[Memory]:
    with current(memories) as ws:
        return archive.listed(ws, all=True)


def show_lab(visit: Visit) -> Response:
    query = visit.text("q")
    with current(visit.memories) as ws:
        found = notebook.matching(ws, query if set(query) & set("*?[") else f"*{query}*")
    paging = visit.paging(_SERIES_ON_A_PAGE).within(len(found))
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


ROUTES = [
    page("/{project}/archive", show_archive),
    page("/{project}/lab", show_lab),
    page("/{project}/lab/series", show_series),
]
