"""Every memory, searched and filtered."""

from starlette.responses import Response

from gitmem.core.indexing import fill_in_background
from gitmem.dashboard.memory_index import FACETS, browse
from gitmem.dashboard.visits import Visit, page
from gitmem.memories import current

_PAGE = 30


def show(visit: Visit) -> Response:
    filters = {field: visit.text(field) for field in (*FACETS, "file") if visit.text(field)}
    query, asked = visit.text("q"), visit.paging(_PAGE)
    found = browse(visit.memories, visit.state.memory_index, query, filters, asked.part)
    paging = asked.within(found.total)
    if paging != asked:
        found = browse(visit.memories, visit.state.memory_index, query, filters, paging.part)
    if query:
        with current(visit.memories) as ws:
            fill_in_background(ws)
    return visit.render("browse.html", found=found, filters=filters, query=query, paging=paging)


ROUTES = [page("/{project}/browse", show)]
