"""Sharing memories through a remote."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gitmem.util.programs import is_terminal
from gitmem.util.text import MOST_LISTED, and_more, counted
from gitmem_cli.options import DryRun, Json, Yes, new_app, open_workspace
from gitmem_cli.plans import Sections, agree
from gitmem_cli.terminal import report

if TYPE_CHECKING:
    from gitmem.sharing.init import InitPlan
    from gitmem.sharing.transfer import Transfer

GROUP = "Share"
app = new_app()
_AUDIENCE = "Who can read the memories, once they are pushed:"

SharedScope = Annotated[str, Option("--scope", metavar="SCOPE", help="team or user.", parser=str.lower)]


@app.command()
def init(
    remote: Annotated[
        str | None,
        Option(
            "--remote", metavar="NAME", help="A remote other than origin, or the URL of a private repository."
        ),
    ] = None,
    branch: Annotated[
        bool | None,
        Option(
            "--as-branch/--as-ref",
            help="--as-branch uses the branch gitmem-memory, for a host that refuses other refs.",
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
    plan, sections = plan_init(remote, branch, scope)
    document = {
        **plan._asdict(),
        "steps": sections["Changes:"],
        "audience": sections[_AUDIENCE],
        "received": [],
    }
    text = ""
    if agree(sections, yes=yes, dry_run=dry_run, json=json):
        document["received"], rows = carry_out(plan)
        text = "\n".join(["", *rows])
    report(document, text, as_json=json)


@app.command()
def push(
    all: Annotated[bool, Option("--all", help="Also send what waits for other branches.")] = False,
    scope: SharedScope = "team",
    json: Json = False,
) -> None:
    """Send this branch's memories to the remote chosen at init."""
    from gitmem.sharing import transfer
    from gitmem.sharing.branches import Push
    from gitmem.sharing.summary import waiting_news

    with _allowing_no_remote(json), open_workspace() as ws:
        done = transfer.push(ws, scope, Push(everything=True) if all else None)
        sent = f"Pushed {counted(len(done.sent))} to {done.remote}"
        rows = [sent if done.sent else f"Nothing to push to {done.remote}.", *_arrivals(done)]
        rows += waiting_news(done.waiting)
        report(done, "\n".join(rows), as_json=json)


@app.command()
def pull(scope: SharedScope = "team", json: Json = False) -> None:
    """Get the remote's memories."""
    from gitmem.sharing import transfer

    with _allowing_no_remote(json), open_workspace(intake=False) as ws:
        done = transfer.pull(ws, scope)
        report(done, "\n".join(_arrivals(done)) or f"Nothing new on {done.remote}.", as_json=json)


@contextmanager
def _allowing_no_remote(json: bool) -> Iterator[None]:
    """Having no remote is reported, and is no error."""
    from gitmem.sharing.transfer import NoRemoteError, Transfer

    try:
        yield
    except NoRemoteError as none:
        report(Transfer(None, [], [], [], [], {}), f"{none.message} {none.hint}", as_json=json)


def plan_init(
    remote: str | None = None, branch: bool | None = None, scope: str = "team"
) -> tuple["InitPlan", Sections]:
    """What `init` would do, and how to show that."""
    from gitmem.sharing import init
    from gitmem_hooks import installer

    with open_workspace(intake=False) as ws:
        plan = init.plan_init(ws, remote, branch=branch, scope=scope, prompts=is_terminal(sys.stdin))
        steps = plan.steps + (installer.plan(ws.repo.root) if ws.repo.root and plan.scope == "team" else [])
        listed = init.titles(ws, plan.publishes[:MOST_LISTED]) if plan.steps else []
    if listed:
        listed += and_more(plan.publishes, MOST_LISTED, f" (git mem list --all --scope {plan.scope})")
    publishes = f"The next push publishes {counted(len(plan.publishes))} to all who can read {plan.address}:"
    return plan, {"Changes:": steps, _AUDIENCE: init.audience(plan) if plan.steps else [], publishes: listed}


def carry_out(plan: "InitPlan") -> tuple[list[str], list[str]]:
    """The ids that arrived, and what to tell the user."""
    from gitmem.delivery import cards
    from gitmem.sharing import projects
    from gitmem.sharing.init import init
    from gitmem.sharing.transport import RemoteError
    from gitmem_hooks import installer

    with open_workspace(intake=False) as ws:
        root = ws.repo.root if plan.scope == "team" else None
        if root:
            installer.install(root)
            projects.add(root)
        try:
            done = init(ws, plan, prompts=is_terminal(sys.stdin))
            rows = plan.notes + (_arrivals(done) if done else [])
        except RemoteError as error:
            done, rows = None, [f"{error.message} `git mem pull` tries again."]
        if done and done.received and root:
            cards.outline(ws)  # In a large store, the first hook would spend its client's time-out on this.
    if plan.remote and plan.scope == "team":
        rows.append(f"Memories now travel with `git push` and `git pull`, through {plan.remote}.")
    elif plan.remote:
        rows.append(
            "Use `git mem push --scope user` and `git mem pull --scope user` to keep machines in step."
        )
    return done.received if done else [], rows


def _arrivals(done: "Transfer") -> list[str]:
    from gitmem.sharing.summary import purge_news

    rows = [f"Received {counted(len(done.received))} from {done.remote}"] if done.received else []
    return rows + purge_news(done.purged, done.held)
