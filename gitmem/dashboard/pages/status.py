"""What a page or a script can ask about a project as a whole."""

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from gitmem.dashboard.visits import Visit, page


def version(visit: Visit) -> Response:
    return PlainTextResponse(visit.state.version)


def progress(request: Request) -> Response:
    """What is under way, how much of it is done, and how much there is; or null. It waits for nothing."""
    visit = Visit(request, request.query_params)
    return JSONResponse(visit.place and visit.project.progress)


ROUTES = [page("/{project}/version", version), Route("/{project}/progress", progress)]
