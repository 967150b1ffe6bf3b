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

from gitmem.core.stamps import ChangedError, stamp
from gitmem.dashboard.open_projects import OpenProject, OpenProjects, ProjectState, Undo
from gitmem.dashboard.templating import TEMPLATES, hint_for_page
from gitmem.memories import Memories, current
from gitmem.util.errors import GitmemError, NoRepositoryError, UnknownMemoryError
from gitmem.util.text import printable


class Reply(NamedTuple):
    """What an action tells the page."""

    message: str
    undo: Undo | None = None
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
        self.projects: OpenProjects = request.app.state.projects
        self.places = self.projects.places()
        key = request.path_params.get("project") or given.get("from")
        usable = [place for place in self.places if place.exists]
        launched = (place for place in usable if place.path == self.projects.launched)
        named = next((place for place in usable if place.key == key), None)
        self.place = named if "project" in request.path_params else named or next(launched, None)

    @property
    def project(self) -> OpenProject:
        if self.place is None:
            raise NoRepositoryError("That project is not on your list.", hint="Add it under Projects.")
        return self.projects.open(self.place.path)

    @property
    def memories(self) -> Memories:
        return self.project.memories

    @cached_property
    def state_if_read(self) -> ProjectState | None:
        return self.project.state() if self.place else None

    @property
    def state(self) -> ProjectState:
        """For a page in a project, which is only asked to draw once this is read."""
        assert self.state_if_read
        return self.state_if_read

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
        return self.render("error.html", status, message=message, hint=hint_for_page(hint))

    def leave_broken_project(self) -> None:
        """For a page that must show even if the project in its frame cannot be read."""
        try:
            _ = self.state_if_read
        except GitmemError:
            self.place = None


def page(path: str, show: Callable[[Visit], Response], *, needs_project: bool = True) -> Route:
    def endpoint(request: Request) -> Response:
        visit = Visit(request, request.query_params)
        try:
            return show_when_read(visit, show) if needs_project else show(visit)
        except GitmemError as error:
            return visit.failure(error.message, error.hint, _status(error))

    return Route(path, endpoint)


def show_when_read(visit: Visit, show: Callable[[Visit], Response]) -> Response:
    """Until the store is judged, the answer is the frame alone. Its script asks again."""
    project = visit.project
    return (
        show(visit) if visit.state_if_read else visit.render("reading.html", 202, progress=project.progress)
    )


def action(path: str, act: Callable[[Visit], Reply]) -> Route:
    def answer(request: Request, form: QueryParams) -> Response:
        visit = Visit(request, form)
        try:
            message, undo, location = act(visit)
        except GitmemError as error:
            return _refusal(visit, error)
        token = visit.projects.keep_undo(undo, printable(message).partition("\n")[0]) if undo else None
        return JSONResponse({"message": printable(message), "undo": token, "location": location})

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request, QueryParams(await request.body()))

    return Route(path, endpoint, methods=["POST"])


def _refusal(visit: Visit, error: GitmemError) -> Response:
    hint = error.hint if isinstance(error, ChangedError) else hint_for_page(error.hint)
    body = {"message": printable(error.message), "hint": printable(hint), "code": error.code}
    if isinstance(error, ChangedError) and error.memory and visit.place:
        with current(visit.memories) as ws:
            body["seen"] = f"{error.memory.id}:{stamp(ws, error.memory)}"
        body["text"] = printable(error.memory.text)
    return JSONResponse(body, _status(error))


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
