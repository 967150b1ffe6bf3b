"""The list of this user's repositories."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from gitmem.util.text import one_line
from gitmem_cli.options import Json, new_app
from gitmem_cli.terminal import report

GROUP = "Install"
app = new_app()
group = new_app("List your repositories, for ui and recall --all-projects.")
app.add_typer(group, name="projects")


@group.command("list")
def list_projects(json: Json = False) -> None:
    """List the projects."""
    from gitmem.sharing.projects import listed

    found = listed()
    width = max((len(project.name) for project in found), default=0)
    rows = [
        f"{one_line(project.name):<{width}}  {project.path}" + ("" if project.exists else "  (gone)")
        for project in found
    ]
    report({"projects": found}, "\n".join(rows) or "No projects yet: git mem projects add", as_json=json)


@group.command()
def add(
    path: Annotated[Path | None, Argument(metavar="PATH", help="By default, this repository.")] = None,
    json: Json = False,
) -> None:
    """Add a repository to the list."""
    from gitmem.sharing.projects import add_around

    project, added = add_around(path)
    text = f"{'Added' if added else 'Already listed:'} {project.name} ({project.path})"
    report({**project._asdict(), "added": added}, text, as_json=json)


@group.command()
def remove(
    project: Annotated[
        str | None, Argument(metavar="PROJECT", help="A name or a path. By default, this repository.")
    ] = None,
    json: Json = False,
) -> None:
    """Take a repository off the list. Its memories stay."""
    from gitmem.sharing import projects

    removed = projects.find(project)
    projects.remove(removed.path)
    report(
        removed, f"Removed {removed.name} from the list. Its memories stay in {removed.path}", as_json=json
    )
