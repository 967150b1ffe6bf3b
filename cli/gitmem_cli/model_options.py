"""The flags that say who answers, for every command that asks a model."""

from typing import Annotated

from typer import Option

from gitmem.util.errors import InputError

Answers = Annotated[str | None, Option("--answers", metavar="FILE", help="Save answers in JSON; - is stdin.")]
ModelCommand = Annotated[
    str | None, Option("--with", metavar="COMMAND", help='Ask a command, such as "claude -p".')
]
Endpoint = Annotated[bool, Option("--endpoint", help="Ask gitmem.endpoint.")]
Timeout = Annotated[
    float, Option("--timeout", metavar="SECONDS", help="For each run of COMMAND; by default 300.")
]


def require_one_way(answers: str | None, command: str | None, endpoint: bool) -> None:
    if sum([answers is not None, command is not None, endpoint]) > 1:
        raise InputError("--answers, --with and --endpoint do not go together.", hint="Choose one.")
