"""The dashboard."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gitmem_cli.options import new_app
from gitmem_cli.terminal import show_progress, warn

GROUP = "Every day"
app = new_app()


@app.command()
def ui(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, show_default=False, help="Default: a free port.")
    ] = 0,
    no_open: Annotated[bool, Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Open the dashboard, to browse memories and decide on stale ones."""
    import threading
    import webbrowser

    from gitmem.dashboard.open_projects import OpenProjects
    from gitmem.dashboard.server import Dashboard

    projects = OpenProjects(Path.cwd(), show_progress)
    dashboard = Dashboard(projects, port)
    print(dashboard.url, flush=True)
    warn("Press Ctrl+C to stop.")
    projects.read_ahead()
    if not no_open:
        # Some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=[dashboard.single_use_url], daemon=True).start()
    dashboard.serve()
