"""Other repositories' memories."""

from typing import Annotated

from typer import Argument, Exit, Option

from gitmem_cli.options import Json, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Collections"
app = new_app()
group = new_app("Recall other repositories' memories, read-only.")
app.add_typer(group, name="guest")

Name = Annotated[str, Argument(metavar="NAME", help="What its ids start with: NAME#ID.")]
_NONE = "No guests here. Add one: git mem guest add NAME URL"


@group.command()
def add(
    name: Name,
    url: Annotated[str, Argument(metavar="URL", help="Any address that git can clone.")],
    no_code: Annotated[
        bool, Option("--no-code", help="Do not fetch its default branch; its links are then not checked.")
    ] = False,
    json: Json = False,
) -> None:
    """Fetch another repository's memories."""
    from gitmem.sharing import guests

    with open_workspace() as ws:
        guest = guests.add(ws, name, url, code=not no_code)
    report(guest, f"Added {guests.line(guest)}", as_json=json)


@group.command("list")
def list_(json: Json = False) -> None:
    """List the guests, and how old each copy is."""
    from gitmem.sharing import guests

    with open_workspace() as ws:
        found = guests.listed(ws)
    report({"guests": found}, "\n".join(map(guests.line, found)) or _NONE, as_json=json)


@group.command()
def update(
    names: Annotated[list[str] | None, Argument(metavar="NAME", help="By default, all.")] = None,
    json: Json = False,
) -> None:
    """Fetch guests again; exit 1 if one could not be reached."""
    from gitmem.sharing import guests

    with open_workspace() as ws:
        found = [guests.update(ws, name) for name in names or [guest.name for guest in guests.listed(ws)]]
    report({"guests": found}, "\n".join(map(guests.line, found)) or _NONE, as_json=json)
    if any(guest.error for guest in found):
        raise Exit(1)


@group.command()
def remove(name: Name, json: Json = False) -> None:
    """Delete our copy of a guest."""
    from gitmem.sharing import guests

    with open_workspace() as ws:
        guest = guests.remove(ws, name)
    report(guest, f"Removed {guest.name}. To undo: git mem guest add {guest.name} {guest.url}", as_json=json)
