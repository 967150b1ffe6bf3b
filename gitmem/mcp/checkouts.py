"""Works out which checkout a call is about. The agent may have moved since the server started."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import url2pathname

from mcp import MCPError
from mcp.server.mcpserver import Context
from mcp.types import InputRequiredResult, ListRootsRequest, ListRootsResult

from gitmem.delivery import session_checkouts
from gitmem.delivery.session_checkouts import checkout_around
from gitmem.git.repository import Repository
from gitmem.util.errors import InputError, NoRepositoryError
from gitmem.util.text import MOST_LISTED, one_line

_PATH_ARGUMENTS = ("files", "paths", "file")
_ASKS_THROUGH_RESULTS = "2026-07-28"  # From this protocol on, a server sends no requests of its own.
_PATIENCE_SECONDS = 10


class Call(NamedTuple):
    repo: Repository
    top: Path  # of the checkout, or the git directory if there is none
    arguments: dict[str, Any]  # without `cwd`, and with paths that hold from `top`
    footer: str  # names the checkout, if the agent could take it for another


class Checkouts:
    def __init__(self, repo: Path | None) -> None:
        self.roots: list[Path] | None = None  # the client's open folders, once it has been asked
        self._given = repo
        self._launch = (repo or Path.cwd()).resolve()
        self._repositories: dict[Path | None, Repository] = {}

    @property
    def needs_roots(self) -> bool:
        """VS Code starts a server in the home folder. A repository there holds dotfiles, not the work."""
        return self.roots is None and (self._is_launched_at_home or not self.open_repositories())

    def choose(self, arguments: dict[str, Any]) -> Call:
        arguments = dict(arguments)
        cwd = arguments.pop("cwd", None)
        start = self._named_folder(cwd) if cwd else self._usual_folder()
        start_top = checkout_around(start) or start
        located = _locate_paths(arguments, start, start_top)
        repo = self._chosen_repository(_only_checkout(located.values(), start_top) or start)
        self._require_allowed(repo)
        top = repo.root or repo.git_dir
        if top != start:
            for name in arguments.keys() & _PATH_ARGUMENTS:
                arguments[name] = _replaced(arguments[name], located)
        return Call(repo, top, arguments, self._footer(repo, top))

    @cached_property
    def _is_launched_at_home(self) -> bool:
        return self._given is None and self._launch in (Path.home().resolve(), Path(self._launch.anchor))

    @cached_property
    def _client(self) -> str:
        return session_checkouts.client_process()

    def _open_folders(self) -> list[Path]:
        if self.roots and self._is_launched_at_home:
            return self.roots
        return [self._launch, *(self.roots or ())]

    def _repository(self, folder: Path) -> Repository:
        # Only git's own look at the launch folder heeds GIT_DIR.
        start = None if folder == self._launch and self._given is None else folder
        if start not in self._repositories or not self._repositories[start].git_dir.exists():
            self._repositories[start] = Repository.discover(start)
        return self._repositories[start]

    def open_repositories(self) -> list[Repository]:
        found = []
        for folder in self._open_folders():
            with suppress(NoRepositoryError):
                found.append(self._repository(folder))
        return found

    def _usual_folder(self) -> Path:
        """Where this session's hooks last fired, or else where the server was started."""
        repositories = self.open_repositories()
        if not repositories:
            inside = self._repositories_inside()
            return inside[0] if len(inside) == 1 else self._launch
        repo, noted = repositories[0], None
        if session_checkouts.has_several_worktrees(repo.common_dir):
            noted = session_checkouts.last_recorded(repo.common_dir, self._client)
        return noted or repo.root or repo.git_dir

    def _repositories_inside(self) -> list[Path]:
        if self._is_launched_at_home and not self.roots:
            return []
        return sorted({found.parent for folder in self._open_folders() for found in folder.glob("*/.git")})

    def _chosen_repository(self, folder: Path) -> Repository:
        try:
            return self._repository(folder)
        except NoRepositoryError as error:
            inside = self._repositories_inside()
            if len(inside) < 2:
                raise
            names = ", ".join(map(str, inside[:MOST_LISTED]))
            raise NoRepositoryError(error.message, hint=f"Pass cwd, such as one of {names}") from None

    def _named_folder(self, cwd: object) -> Path:
        if isinstance(cwd, str) and "\0" not in cwd:
            for base in (self._usual_folder(), self._launch):
                folder = base / os.path.expanduser(cwd)
                if os.path.isdir(folder):
                    return folder.resolve()
        raise InputError(f"The cwd {cwd!r} is not a folder.", hint="Give the full path of your checkout.")

    def _require_allowed(self, repo: Repository) -> None:
        """A text that the agent reads must not lead it into the memories of the user's other projects."""
        allowed = self._open_folders()
        for own in self.open_repositories():
            allowed = [*allowed, own.root or own.git_dir, own.common_dir]
        places = (repo.root or repo.git_dir, repo.common_dir)
        if not any(place.is_relative_to(folder) for place in places for folder in allowed):
            raise InputError(
                f"{places[0]} is outside this session's folders, their repositories and those worktrees.",
                hint=f"Name a checkout in {self._open_folders()[0]}, or open that folder in the client.",
            )

    def _footer(self, repo: Repository, top: Path) -> str:
        is_the_usual_one = any(own.git_dir == repo.git_dir for own in self.open_repositories()[:1])
        if is_the_usual_one and not session_checkouts.has_several_worktrees(repo.common_dir):
            return ""
        branch = repo.head().branch or "detached"
        return one_line(f"Checkout: {top} ({branch}). For another, pass cwd.")


def _locate_paths(arguments: dict[str, Any], start: Path, top: Path) -> dict[str, Path]:
    """Each path in the call, in full. A relative one counts from the top, or else from `start`."""
    located = {}
    for name in arguments.keys() & _PATH_ARGUMENTS:
        for written in _strings(arguments[name]):
            file = written.partition(":")[0]
            only_near = not os.path.lexists(top / file) and os.path.lexists(start / file)
            located[written] = (start if only_near else top) / written
    return located


def _only_checkout(paths: Iterable[Path], top: Path) -> Path | None:
    owners = {_owner(Path(os.path.abspath(path)), top) for path in paths} - {None}
    if len(owners) > 1:
        raise InputError(
            f"The paths lie in different checkouts: {', '.join(sorted(map(str, owners)))}.",
            hint="Make one call for each.",
        )
    return owners.pop() if owners else None


def _owner(path: Path, top: Path) -> Path | None:
    """The checkout that a path belongs to. A submodule's own folder belongs to the one around it."""
    if path == top:
        return top
    around = checkout_around(Path(os.path.realpath(path.parent)))
    is_top = not os.path.islink(path) and os.path.exists(path / ".git")
    is_submodule = around is not None and os.path.exists(around / ".gitmodules")
    return path.resolve() if is_top and not is_submodule else around


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and "\0" not in item]


def _replaced(value: object, located: dict[str, Path]) -> object:
    if isinstance(value, list):
        return [_replaced(item, located) for item in value]
    return str(located.get(value, value)) if isinstance(value, str) else value


async def ask_for_roots(context: Context[Any, Any]) -> list[Path] | InputRequiredResult:
    """The folders that are open in the client, or the question to send back for them."""
    if not (context.client_capabilities and context.client_capabilities.roots):
        return []
    answer: object = None
    if (context.protocol_version or "") < _ASKS_THROUGH_RESULTS:
        with suppress(MCPError, ValueError):
            answer = await context.session.send_request(
                ListRootsRequest(), ListRootsResult, _PATIENCE_SECONDS
            )
    elif context.input_responses is None:
        return InputRequiredResult(input_requests={"roots": ListRootsRequest()})
    else:
        answer = context.input_responses.get("roots")
    listed = answer.roots if isinstance(answer, ListRootsResult) else []
    # VS Code escapes a drive's colon, which url2pathname looks for before it unescapes.
    return [
        Path(url2pathname(root.uri.path.replace("%3A", ":"))).resolve() for root in listed if root.uri.path
    ]
