"""What commands share, so that the same flag always means the same thing."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import gitmem
from gitmem.git.process import Git
from gitmem.git.repository import Repository
from gitmem.util import damaged_files
from gitmem.util.errors import InputError, NoRepositoryError
from gitmem.util.places import user_data_dir, user_store
from gitmem.util.text import one_line
from gitmem_cli.terminal import show_progress, warn

if TYPE_CHECKING:
    from gitmem.core.workspace import Workspace

Id = Annotated[str, Argument(metavar="ID", help="A memory's id, or a unique prefix of it.")]
Ids = Annotated[list[str], Argument(metavar="ID", help="Memory ids, or unique prefixes of them.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would happen, and change nothing.")]
Links = Annotated[
    list[str] | None,
    Option("--file", "-f", metavar="LINK", help="Code it rests on: path::Symbol, path:START-END or path."),
]
Files = Annotated[
    list[str] | None,
    Option("--file", "-f", metavar="PATH", help="Only memories linked to this file or folder."),
]
Kind = Annotated[
    str | None,
    Option(
        "--kind",
        "-k",
        metavar="KIND",
        help="rule, interface, pitfall, decision, measurement, workflow, history or note.",
    ),
]
Tags = Annotated[list[str] | None, Option("--tag", "-t", metavar="TAG", help="A tag; repeat it for several.")]
When = Annotated[
    str | None, Option("--when", metavar="TEXT", help="The tasks or symptoms that should bring it up.")
]
Globs = Annotated[
    list[str] | None, Option("--glob", metavar="PATTERN", help="Where it applies, such as tests/** or *.sql.")
]
OnCommand = Annotated[
    list[str] | None, Option("--on-command", metavar="TEXT", help="Stop an agent once before it runs this.")
]
OnCode = Annotated[
    list[str] | None, Option("--on-code", metavar="TEXT", help="Speak up when a change adds this text.")
]
Until = Annotated[str | None, Option("--until", metavar="DATE", help="The last day on which it holds.")]
Scope = Annotated[str | None, Option("--scope", metavar="SCOPE", help="team, private or user.")]
Author = Annotated[str | None, Option("--author", metavar="NAME", help="Only memories by this person.")]
Agent = Annotated[
    str | None, Option("--agent", metavar="NAME", help="Only memories saved by this agent or tool.")
]
Limit = Annotated[int | None, Option("--limit", "-n", metavar="N", help="Show at most N.")]
Full = Annotated[bool, Option("--full", help="Print whole texts.")]
Reason = Annotated[str | None, Option("--reason", metavar="TEXT", help="Why, for the history.")]
Everywhere = Annotated[
    bool, Option("--everywhere", help="Apply it on branches where the old code still stands, too.")
]
MinScore = Annotated[
    float | None, Option("--min-score", metavar="X", help="The relevance cut-off, from 0 (off) to 1.")
]
Archive = Annotated[bool, Option("--archive", help="Work on the archive instead of the memories.")]
AllowSecret = Annotated[bool, Option("--allow-secret", help="Save it although it looks like a secret.")]
# Who answers, in every command that asks a model.
Answers = Annotated[str | None, Option("--answers", metavar="FILE", help="Save answers in JSON; - is stdin.")]
ModelCommand = Annotated[
    str | None, Option("--with", metavar="COMMAND", help='Ask a command, such as "claude -p".')
]
Endpoint = Annotated[bool, Option("--endpoint", help="Ask gitmem.endpoint.")]
Timeout = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="For each run of COMMAND; by default 300.")
]
MostCases = Annotated[int | None, Option("--limit", "-n", metavar="N", min=0, help="Take at most N cases.")]

_opened: list["Workspace"] = []  # by this command


def new_app(help: str | None = None) -> typer.Typer:
    return typer.Typer(help=help, add_completion=False, rich_markup_mode=None, no_args_is_help=True)


def require_one_way(answers: str | None, command: str | None, endpoint: bool) -> None:
    if sum([answers is not None, command is not None, endpoint]) > 1:
        raise InputError("--answers, --with and --endpoint do not go together.", hint="Choose one.")


def open_memories(path: Path | None = None) -> "gitmem.Memories":
    memories = gitmem.Memories.open(path, **_caller())
    _opened.append(memories._workspace)
    return memories


def warn_of_damaged_files() -> None:
    """After a command: tell what it, or a hook before it, had to set aside."""
    for notice in damaged_files.take_notices(*{ws.directory for ws in _opened}, user_data_dir()):
        warn(f"warning: {notice}")


def tell_how_to_commit() -> None:
    """After a command that marked a change for review."""
    for ws in [ws for ws in _opened if ws.has_marked][-1:]:
        from gitmem.review.due import how_to_commit

        with closing(ws):
            advice = how_to_commit(ws)
        if advice:
            warn(advice)


@contextmanager
def open_workspace(
    *, allow_secret: bool = False, anywhere: bool = False, intake: bool = True
) -> Iterator["Workspace"]:
    """The up-to-date workspace that a feature's functions take. `anywhere` is for the archive."""
    from gitmem.memories import current

    opened = open_archive() if anywhere else open_memories()
    with opened as memories, current(memories, allow_secret=allow_secret, intake=intake) as ws:
        yield ws


def open_archive() -> "gitmem.Memories":
    """The archive belongs to no one project, so outside a repository this opens the `user` store."""
    from gitmem.core.workspace import Workspace

    with suppress(NoRepositoryError):
        return open_memories()
    chosen = Git(Path.cwd()).maybe("config", "--type=path", "gitmem.userStore")
    # By name: with safe.bareRepository=explicit, git would refuse to discover it.
    repo = Repository.create_bare(user_store(Path(chosen) if chosen else None).resolve())
    return gitmem.Memories(Workspace(repo, repo.git_dir, **_caller()))


def open_for(*ids: str) -> "gitmem.Memories":
    return open_archive() if all("archive#" in id.lower() for id in ids) else open_memories()


def _caller() -> dict[str, Any]:
    tool, session = (one_line(os.environ.get(name, ""), 100) for name in ("GITMEM_TOOL", "GITMEM_SESSION"))
    return {"tool": tool or "cli", "session": session or None, "progress": show_progress}
