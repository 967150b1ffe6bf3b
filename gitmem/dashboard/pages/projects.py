"""The list of repositories: switch, find, add and remove. Also what a script can ask about one as a whole."""

import os
from collections import deque
from pathlib import Path

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from gitmem.dashboard.pages.memories import show_inbox
from gitmem.dashboard.visits import Reply, Visit, action, page, show_when_read
from gitmem.sharing import projects
from gitmem.util.errors import InputError

_DEPTH = 4
_MOST_FOLDERS = 5000


def home(visit: Visit) -> Response:
    return show_when_read(visit, show_inbox) if visit.place else RedirectResponse("/projects", 303)


def show(visit: Visit) -> Response:
    visit.leave_broken_project()
    found, complete, problem = list[Path](), True, None
    if visit.text("in"):
        try:
            found, complete = _repositories(_folder(visit.text("in")))
        except InputError as error:
            problem = error
    listed = {place.path for place in visit.places if place.listed}
    nearby = visit.place.path.parent if visit.place else Path.home()
    return visit.render(
        "projects.html", found=found, complete=complete, listed=listed, nearby=nearby, problem=problem
    )


def add(visit: Visit) -> Reply:
    project, new = projects.add_around(_folder(visit.text("path")))
    if not new:
        return Reply(f"Already listed: {project.name}")
    return Reply(f"Added {project.name}", undo=lambda: projects.remove(project.path))


def remove(visit: Visit) -> Reply:
    place = next((place for place in visit.places if place.key == visit.text("key")), None)
    if place is None:
        raise InputError("That project is no longer listed.", hint="Press Find to add it again.")
    project = projects.find(str(place.path))
    projects.remove(project.path)
    return Reply(
        f"Removed {project.name} from the list. Its memories stay.", undo=lambda: projects.add(project.path)
    )


def _folder(written: str) -> Path:
    folder = Path.home() / os.path.expanduser(written.replace("\0", "").strip("\"'"))
    if not (written and os.path.isdir(folder)):
        raise InputError(f"There is no folder {written}", hint="Give its whole path, such as ~/code.")
    return folder.resolve()


def _repositories(top: Path) -> tuple[list[Path], bool]:
    """Nearest first, and whether every folder was looked at."""
    found, queue = [], deque([top])
    for _ in range(_MOST_FOLDERS):
        if not queue:
            break
        folder = queue.popleft()
        is_repository = os.path.exists(folder / ".git")
        if is_repository:
            found.append(folder)
        if (folder == top or not is_repository) and len(folder.parts) - len(top.parts) < _DEPTH:
            queue += _folders_in(folder)
    return found, not queue


def _folders_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
    except OSError:
        return []
    return [folder / name for name in names if not name.startswith(".") and name != "node_modules"]


def version(visit: Visit) -> Response:
    return PlainTextResponse(visit.state.version)


def progress(request: Request) -> Response:
    """What is under way, how much of it is done, and how much there is; or null. It waits for nothing."""
    visit = Visit(request, request.query_params)
    return JSONResponse(visit.place and visit.project.progress)


ROUTES = [
    page("/", home, needs_project=False),
    page("/projects", show, needs_project=False),
    action("/projects/add", add),
    action("/projects/remove", remove),
    page("/{project}/version", version),
    Route("/{project}/progress", progress),
]
