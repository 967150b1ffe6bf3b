"""Shell completion."""

from typing import Annotated

from typer import Argument

from gitmem_cli.options import Json, new_app
from gitmem_cli.terminal import report

GROUP = "Install"
app = new_app()


@app.command()
def completion(
    shell: Annotated[str, Argument(metavar="SHELL", help="bash, zsh or fish.")],
    words: Annotated[list[str] | None, Argument(hidden=True)] = None,
    json: Json = False,
) -> None:
    """Print the completion script that setup installs."""
    if words:  # The script is calling back.
        from gitmem_cli.manual import completions

        found = completions(words)
        report({"completions": found}, "\n".join(found), as_json=json)
    else:
        from gitmem.setup.shell import completion_script

        script = completion_script(shell)
        report({"script": script}, script.rstrip(), as_json=json)
