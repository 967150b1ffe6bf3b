"""Every memory, searched and filtered."""

from starlette.responses import Response

from gitmem.core.indexing import fill_in_background
from gitmem.dashboard.census import FACETS, browse
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current

_PAGE = 30


def show(visit: Visit) -> Response:
    filters = {field: value for field in (*FACETS, "file") if (value := visit.text(field))}
    query, paging = visit.text("q"), visit.paging(_PAGE)
    found = browse(visit.memories, visit.glance.census, query, filters, paging.part)
    if paging != (paging := paging.within(found.total)):
        found = browse(visit.memories, visit.glance.census, query, filters, paging.part)
    if query:
        with current(visit.memories) as ws:
            fill_in_background(ws)
    return visit.render("browse.html", found=found, filters=filters, query=query, paging=paging)


ROUTES = [page("/{project}/browse", show)]
