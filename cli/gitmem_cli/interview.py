"""`git mem settle` in a terminal: one case at a time, in the manner of `git add -p`."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import typer

from gitmem.core.lookup import find
from gitmem.core.memory import RULE
from gitmem.core.views import View
from gitmem.core.workspace import Workspace
from gitmem.upkeep.settling import cases, replies
from gitmem.upkeep.settling.answers import Answer, Settled, settle
from gitmem.upkeep.settling.cases import Case
from gitmem.util.errors import InputError, LinkError
from gitmem.util.programs import find_program
from gitmem_cli.terminal import complain, say

_HELP = """\
y - it is still true: confirm it
r - it is still true, and a rule: changes of code never withhold it
n - it is false: forget it
e - it is false: correct its text, in your editor
u - unsure: do not ask again until its code changes
s - skip it for now
q - quit; the answers so far are saved"""
_SCISSORS = "# ---- Correct the text above. This line and all below it are ignored. ----"
_VERDICTS = {"y": "true", "n": "false", "u": "unsure"}
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def interview(ws: Workspace, waiting: Iterable[View], *, when: bool) -> None:
    done: list[Settled] = []
    skipped = 0
    try:
        for view in waiting:
            settled = _put(ws, view.memory.id, when)
            done += settled
            skipped += not settled
    except typer.Abort:
        skipped += 1
    say(replies.summary(done) if done or not skipped else "Nothing was changed.")


def _put(ws: Workspace, id: str, when: bool) -> list[Settled]:
    """Asks again, on a new packet, for as long as the answer is refused."""
    while True:
        ws.cache.catch_up()
        case = cases.case(ws, find(ws, id), when=when)
        _print(case.packet)
        answer = _when_line(case) if when else _verdict(case)
        if answer is None:
            return []
        try:
            settled = _save(ws, case, answer)
        except InputError as error:
            complain(error.message, error.hint)
        else:
            say(replies.settled(settled))
            return settled


def _save(ws: Workspace, case: Case, answer: Answer) -> list[Settled]:
    try:
        return settle(ws, [answer], {case.id: case.stamp}).settled
    except LinkError as error:
        say(error.message)
        link = _line("The code that it rests on now (path::Symbol, from the root)")
        return settle(ws, [answer._replace(files=[link] if link else [])], {case.id: case.stamp}).settled


def _verdict(case: Case) -> Answer | None:
    while True:
        key = _line("Still true [y,r,n,e,u,s,q,?]").lower()
        if key in _VERDICTS:
            return Answer(case.id, _VERDICTS[key])
        if key == "r":
            return Answer(case.id, "true", kind=RULE)
        if key == "s":
            return None
        if key == "q":
            raise typer.Abort
        if key != "e":
            say(_HELP)
            continue
        text = _edited(case)
        if text and text != case.text:
            return Answer(case.id, "false", text)
        say("The text was not changed.")


def _edited(case: Case) -> str:
    """The text as the user's editor leaves it. The packet stands below it, since the editor hides the screen."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "memory.txt")
        file.write_text(f"{case.text}\n\n{_SCISSORS}\n{case.packet}\n", "utf-8")
        # This opens any file in the editor that `git commit` uses, on every platform.
        subprocess.run([find_program("git") or "git", "config", "--edit", "--file", file], check=False)
        return file.read_text("utf-8-sig", "surrogateescape").partition(_SCISSORS)[0].strip()


def _when_line(case: Case) -> Answer | None:
    text = _line("When does it matter (nothing skips it)")
    return Answer(case.id, when=text) if text else None


def _line(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _print(packet: str) -> None:
    title, *rows = packet.split("\n")
    colour = False if os.environ.get("NO_COLOR") else None
    typer.secho(f"\n{title}", bold=True, color=colour)
    for row in rows:
        typer.secho(row, fg=_COLOURS.get(row[:1]), color=colour)
    if len(rows) > shutil.get_terminal_size().lines // 2:
        # The question is about this text, which long code and wrapped lines push off the screen.
        typer.secho(title, bold=True, color=colour)
