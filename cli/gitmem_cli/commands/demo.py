"""A tour of the real commands, in a scratch repository."""

import json as jsonlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from gitmem.util.errors import GitmemError
from gitmem_cli.options import Json, new_app
from gitmem_cli.terminal import report, say

GROUP = "Install"
app = new_app()

_RULE = "Never force a push: it once wiped a release. Use --force-with-lease."
_MISTAKE = "git commit --amend --no-edit && git push origin main --force"
_CLIENT = """\
def fetch(url, timeout={timeout}):
    return get(url, timeout=timeout)


def backoff(attempt):
    return min(2**attempt, 60)
"""


@app.command()
def demo(json: Json = False) -> None:
    """Take a short tour in a scratch repository."""
    import tempfile

    lines: list[str] = []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _tour(Path(folder), lines.append if json else say)
    report({"transcript": lines}, "", as_json=json)


def _tour(folder: Path, tell: Callable[[str], None]) -> None:
    # Nothing of the user's own applies here: no hooks, no signing, no memories.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "GITMEM_OFF"))}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*args: str, shown: bool = True, input: str = "") -> str:
        if shown:
            tell(f"$ git {shlex.join(args)}")
        command = [sys.executable, "-m", "gitmem_cli", *args[1:]] if args[0] == "mem" else ["git", *args]
        done = subprocess.run(
            command, cwd=folder, env=env, input=input, stdout=subprocess.PIPE, encoding="utf-8"
        )
        if done.returncode:
            raise GitmemError(
                f"The tour stopped at `git {shlex.join(args)}`.", hint="The lines above say why."
            )
        if shown and done.stdout:
            tell(done.stdout.rstrip())
        return done.stdout

    git("init", "-q", "-b", "main", shown=False)
    for key, value in (
        ("user.name", "Demo"),
        ("user.email", "demo@example.com"),
        ("gitmem.userStore", str(folder / ".git" / "user.git")),
    ):
        git("config", key, value, shown=False)
    (folder / "client.py").write_text(_CLIENT.format(timeout=30))
    git("add", "client.py", shown=False)
    git("commit", "-qm", "Add the client", shown=False)

    tell("# Save a rule, with the command that breaks it.")
    git("mem", "remember", _RULE, "--kind", "rule", "--on-command", "git push --force")
    tell(f"\n# In a later session, an agent is about to run: {_MISTAKE}\n# Its client asks gitmem first.")
    event = {"hook_event_name": "PreToolUse", "session_id": "demo", "tool_input": {"command": _MISTAKE}}
    reply = jsonlib.loads(git("mem", "hook", shown=False, input=jsonlib.dumps(event)))
    tell(reply["hookSpecificOutput"]["permissionDecisionReason"])

    tell("\n# Save two facts, each tied to the code it rests on.")
    fact = "fetch gives up on a request after a timeout of {} seconds"
    fetch = git("mem", "remember", fact.format(30), "-f", "client.py::fetch")
    git("mem", "remember", "Retries back off exponentially, up to 60 seconds", "-f", "client.py::backoff")
    tell("\n# Find one by meaning.")
    question = ("mem", "recall", "how long do we wait for a slow server?", "--limit", "1")
    git(*question)

    tell("\n# A branch changes the timeout. That fact is withheld; the other one in the file still holds.")
    git("switch", "-qc", "faster")
    (folder / "client.py").write_text(_CLIENT.format(timeout=5))
    git("commit", "-qam", "Time out after 5 seconds")
    git("mem", "recall", "request timeout and retries")

    tell("\n# Correct it.")
    git("mem", "edit", fetch.partition("[")[2].partition("]")[0], fact.format(5))
    tell("\n# On main the old code still stands, and so does the old fact.")
    git("switch", "-q", "main")
    git(*question)

    tell("\n# For review in pull requests, each memory gets a file. It is approved once that is on main.")
    git("mem", "sync")
    file = next(folder.glob(".gitmem/*-retries-*.txt"))
    tell(f"$ cat {file.relative_to(folder).as_posix()}\n{file.read_text(encoding='utf-8').rstrip()}")

    tell("\n# All of it lives on one git ref, which travels with push and pull.")
    git("log", "--format=%h %s", "refs/gitmem/memory")
    tell("\nTo start in your own repository: git mem setup")
