"""The models that can answer while nobody watches: a command that the user gave, or the user's endpoint."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from gitmem.core.workspace import Workspace
from gitmem.upkeep.learning.signs import SENT_BY_GITMEM
from gitmem.upkeep.models import written
from gitmem.upkeep.models.endpoint import EndpointError, configured
from gitmem.upkeep.models.written import Written
from gitmem.util import limits
from gitmem.util.errors import GitmemError, InputError
from gitmem.util.programs import end_with_children, ending_within
from gitmem.util.text import one_line

T = TypeVar("T")
USUAL_SECONDS = 300
_FAILURES_IN_A_ROW = 3
_MODEL_OPTION = re.compile(r" (?:-m|--model)[ =]\S+")


class CommandError(GitmemError):
    code = "command"


class Reader(NamedTuple):
    name: str  # what the events say of it
    ask: Callable[[str, dict[str, Any]], str]  # from a prompt and the schema of its answer, to the reply
    url: str | None = None  # of an endpoint

    def answers(self, prompt: str, schema: dict[str, Any]) -> list[Written]:
        prompt = f"{SENT_BY_GITMEM}\n{prompt}"
        found = list(written.in_reply(self.ask(prompt, schema), prompt))
        if not found:
            raise self.unusable("It holds no JSON object.")
        return found

    def unusable(self, why: str) -> GitmemError:
        return (EndpointError if self.url else CommandError)(
            f"{self.name} gave an answer that cannot be used. {why}", hint="Try again, or use a larger model."
        )


def chosen(ws: Workspace, line: str | None = None, seconds: float = USUAL_SECONDS) -> Reader:
    """The command `line`; without one, the user's endpoint."""
    if line is not None:
        return command(ws, line, seconds)
    found = configured(ws.repo)
    return Reader(found.model, found.ask, found.url)


def until_it_keeps_failing(outcomes: Iterable[T], succeeded: Callable[[T], object]) -> Iterator[T]:
    """One bad reply costs only its batch, but a reader that is out of credit is not asked a hundred times."""
    failures = 0
    for outcome in outcomes:
        yield outcome
        failures = 0 if succeeded(outcome) else failures + 1
        if failures == _FAILURES_IN_A_ROW:
            return


def command(ws: Workspace, line: str, seconds: float) -> Reader:
    """The shell runs `line` for each batch, with the prompt on standard input."""
    if not line.strip():
        raise InputError("The command is empty.", hint='Give one that reads a prompt, such as "claude -p".')
    if not 0 < seconds <= limits.COMMAND_SECONDS:
        raise InputError(f"Cannot wait {seconds:g} seconds.", hint=f"Give up to {limits.COMMAND_SECONDS:,}.")
    # The name reaches the team, and the rest of a command line may hold a key.
    program = next((word for word in line.split() if "=" not in word), "a command")
    name = os.path.basename(program.strip("\"'")) + "".join(_MODEL_OPTION.findall(line)[:1])
    return Reader(name, lambda prompt, _: _run(line, prompt, ws.cwd, seconds))


def _run(line: str, prompt: str, folder: Path, seconds: float) -> str:
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(prompt.encode())
        given.seek(0)
        # The command is often an agent, whose hooks would brief it and ask it to settle in turn.
        env = os.environ | {"GITMEM_OFF": "1"}
        # Windows would otherwise prefer a program of that name in the repository.
        env["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
        with subprocess.Popen(
            line,
            shell=True,
            cwd=folder,
            env=env,
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        ) as process:
            reply = _read(process, seconds)
        if process.returncode:
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - 1000))
            said = (errors.read().strip() or reply.strip()).decode(errors="replace").rpartition("\n")[2]
            raise CommandError(
                f"The command ended with code {process.returncode}. {one_line(said, 200)}".rstrip(". ") + ".",
                hint="Try it by hand, with a prompt on standard input.",
            )
    return reply.decode("utf-8-sig", "replace")


def _read(process: "subprocess.Popen[bytes]", seconds: float) -> bytes:
    """Its output. Nothing that it started outlives this call."""
    assert process.stdout
    try:
        with ending_within(seconds, lambda: _end(process)):
            reply = process.stdout.read(limits.REPLY_BYTES)
            if len(reply) == limits.REPLY_BYTES:
                raise CommandError(
                    f"The command printed over {len(reply):,} bytes.", hint="It should print only answers."
                )
            process.wait()
    except TimeoutError:
        raise CommandError(
            f"The command did not end within {seconds:g} s.", hint="Raise --timeout."
        ) from None
    return reply


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        end_with_children(process.pid)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
