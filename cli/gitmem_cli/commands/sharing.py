"""Sharing memories through a remote."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gitmem.text import MOST_LISTED, and_more, counted
from gitmem_cli.options import DryRun, Json, Yes, new_app, open_memories
from gitmem_cli.plans import Sections, agree
from gitmem_cli.terminal import report

if TYPE_CHECKING:
    from gitmem import Memories
    from gitmem.sharing.api import Plan, Transfer

GROUP = "Share and review"
app = new_app()

SharedScope = Annotated[str, Option("--scope", metavar="SCOPE", help="team or user.")]


@app.command()
def init(
    remote: Annotated[
        str | None,
        Option(
            "--remote", metavar="NAME", help="The team's remote, if not origin. For the user scope, a URL."
        ),
    ] = None,
    branch: Annotated[
        bool | None,
        Option(
            "--as-branch/--as-ref", help="Use the branch gitmem-memory, for a host that refuses other refs."
        ),
    ] = None,
    scope: SharedScope = "team",
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Get the team's memories, and let plain push and pull carry them.

    Shows its plan first, and changes no tracked file. It is safe to run again, and uninstall undoes it.
    """
    from gitmem.sharing import api

    with open_memories() as memories:
        plan = api.plan_init(memories, remote, branch=branch, scope=scope, prompts=_can_prompt())
        sections = init_sections(memories, plan)
        document = {**plan._asdict(), "steps": sections["Changes:"], "received": []}
        text = ""
        if agree(sections, yes=yes, dry_run=dry_run, json=json):
            document["received"], rows = carry_out(memories, plan)
            text = "\n".join(["", *rows])
    report(document, text, as_json=json)


@app.command()
def push(scope: SharedScope = "team", json: Json = False) -> None:
    """Send memories to the remote chosen at init."""
    from gitmem.sharing import api

    if done := _transfer(api.push, scope, json):
        sent = (
            f"Pushed {counted(len(done.sent))} to {done.remote}"
            if done.sent
            else f"{done.remote} is up to date."
        )
        report(done, "\n".join([sent, *_arrivals(done)]), as_json=json)


@app.command()
def pull(scope: SharedScope = "team", json: Json = False) -> None:
    """Get the remote's memories."""
    from gitmem.sharing import api

    if done := _transfer(api.pull, scope, json):
        report(done, "\n".join(_arrivals(done)) or f"Nothing new on {done.remote}.", as_json=json)


def _transfer(action: Callable[["Memories", str], "Transfer"], scope: str, json: bool) -> "Transfer | None":
    """Having no remote is no error: it is reported, and gives None."""
    from gitmem.sharing.api import NoRemoteError, Transfer

    try:
        with open_memories() as memories:
            return action(memories, scope)
    except NoRemoteError as none:
        report(Transfer(None, [], [], [], []), f"{none.message} {none.hint}", as_json=json)
        return None


def plan_for(root: Path) -> Sections:
    """What `init` would do in a repository, for `setup` to show."""
    from gitmem.sharing import api

    with open_memories(root) as memories:
        return init_sections(memories, api.plan_init(memories, prompts=_can_prompt()))


def run_in(root: Path) -> list[str]:
    """Run `init` in a repository without asking, for `setup`. Returns what to tell the user."""
    from gitmem.sharing import api

    with open_memories(root) as memories:
        return carry_out(memories, api.plan_init(memories, prompts=_can_prompt()))[1]


def init_sections(memories: "Memories", plan: "Plan") -> Sections:
    from gitmem.sharing import api
    from gitmem_hooks import installer

    steps = plan.steps + (installer.plan(memories.root) if memories.root and plan.scope == "team" else [])
    listed = api.titles(memories, plan.publishes[:MOST_LISTED]) if plan.steps else []
    if listed:
        listed += and_more(plan.publishes, MOST_LISTED, f" (git mem list --all --scope {plan.scope})")
    publishes = f"The next push publishes {counted(len(plan.publishes))} to all who can read {plan.address}:"
    return {"Changes:": steps, publishes: listed}


def carry_out(memories: "Memories", plan: "Plan") -> tuple[list[str], list[str]]:
    """The ids that arrived, and what to tell the user."""
    from gitmem.sharing import api
    from gitmem_hooks import installer

    if memories.root and plan.scope == "team":
        installer.install(memories.root)
    try:
        done = api.init(memories, plan, prompts=_can_prompt())
        rows = plan.notes + (_arrivals(done) if done else [])
    except api.RemoteError as error:
        done, rows = None, [f"{error.message} `git mem pull` tries again."]
    if plan.remote and plan.scope == "team":
        rows.append(f"Memories now travel with `git push` and `git pull`, through {plan.remote}.")
    elif plan.remote:
        rows.append(
            "Use `git mem push --scope user` and `git mem pull --scope user` to keep machines in step."
        )
    return done.received if done else [], rows


def _arrivals(done: "Transfer") -> list[str]:
    from gitmem.sharing.api import purge_news

    rows = [f"Received {counted(len(done.received))} from {done.remote}"] if done.received else []
    return rows + purge_news(done.purged, done.held)


def _can_prompt() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty()
