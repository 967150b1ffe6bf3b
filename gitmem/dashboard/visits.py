"""One request: its project, its parameters, and the page or reply that answers it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from gitmem.dashboard.census import Glance, glance
from gitmem.dashboard.open_projects import Shelf
from gitmem.dashboard.templating import TEMPLATES
from gitmem.dashboard.undoing import ChangedError
from gitmem.dashboard.waiting import Waiting, waiting
from gitmem.errors import GitmemError, NoRepositoryError, UnknownMemoryError
from gitmem.memories import Memories
from gitmem.text import printable


class Reply(NamedTuple):
    """What an action tells the page."""

    message: str
    undo: str | None = None
    location: str | None = None


class Paging(NamedTuple):
    number: int
    size: int

    @property
    def part(self) -> slice:
        return slice((self.number - 1) * self.size, self.number * self.size)

    def within(self, total: int) -> "Paging":
        """Deciding on the last items of the last page leads to the page before it."""
        return self._replace(number=min(self.number, max(1, -(-total // self.size))))


class Visit:
    def __init__(self, request: Request, given: QueryParams) -> None:
        self.request = request
        self.given = given  # the query, or the form
        self.shelf: Shelf = request.app.state.shelf
        self.places = self.shelf.places()
        key = request.path_params.get("project") or given.get("from")
        usable = [place for place in self.places if place.exists]
        launched = (place for place in usable if place.path == self.shelf.launched)
        named = next((place for place in usable if place.key == key), None)
        self.place = named if "project" in request.path_params else named or next(launched, None)

    @cached_property
    def memories(self) -> Memories:
        if self.place is None:
            raise NoRepositoryError("There is no such project.", hint="Add its repository under Projects.")
        return self.shelf.open(self.place)

    @cached_property
    def glance(self) -> Glance:
        return glance(self.memories)

    @cached_property
    def waiting(self) -> Waiting:
        return waiting(self.memories, self.glance.version, self.glance.census)

    def text(self, name: str) -> str:
        return self.given.get(name, "").strip()

    def paging(self, size: int) -> Paging:
        written = self.text("page")
        return Paging(max(1, int(written)) if written.isdecimal() and len(written) < 9 else 1, size)

    def url(self, *parts: str, **query: object) -> str:
        """An address in this project."""
        path = "/".join(quote(part, safe="") for part in (self.place.key if self.place else "", *parts))
        return f"/{path}{_query(query)}"

    def here(self, **changed: object) -> str:
        """This page with other parameters, from its first page of results."""
        return quote(self.request.scope["path"]) + _query({**self.given, "page": None, **changed})

    def render(self, template: str, status: int = 200, **context: Any) -> Response:
        return HTMLResponse(TEMPLATES.get_template(template).render(visit=self, **context), status)

    def failure(self, message: str, hint: str, status: int) -> Response:
        self.leave_broken_project()
        return self.render("error.html", status, message=message, hint=hint)

    def leave_broken_project(self) -> None:
        """For a page that must show even if the project in its frame cannot be read."""
        try:
            self.waiting.total()
        except GitmemError:
            self.place = None


def page(path: str, show: Callable[[Visit], Response]) -> Route:
    def endpoint(request: Request) -> Response:
        visit = Visit(request, request.query_params)
        try:
            return show(visit)
        except GitmemError as error:
            return visit.failure(error.message, error.hint, _status(error))

    return Route(path, endpoint)


def action(path: str, act: Callable[[Visit], Reply]) -> Route:
    def answer(request: Request, form: QueryParams) -> Response:
        try:
            reply = act(Visit(request, form))
        except GitmemError as error:
            body = {"message": printable(error.message), "hint": printable(error.hint), "code": error.code}
            if isinstance(error, ChangedError):
                body |= {"seen": f"{error.memory.id}:{error.stamp}", "text": printable(error.memory.text)}
            return JSONResponse(body, _status(error))
        return JSONResponse(reply._replace(message=printable(reply.message))._asdict())

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request, QueryParams(await request.body()))

    return Route(path, endpoint, methods=["POST"])


def not_found(request: Request, _: Exception) -> Response:
    return Visit(request, QueryParams()).failure(
        "There is no such page.", "Pick one from the navigation.", 404
    )


def _status(error: GitmemError) -> int:
    if isinstance(error, UnknownMemoryError | NoRepositoryError):
        return 404
    return 409 if isinstance(error, ChangedError) else 400


def _query(values: dict[str, object]) -> str:
    query = urlencode({name: value for name, value in values.items() if value}, safe="/", errors="replace")
    return query and f"?{query}"
