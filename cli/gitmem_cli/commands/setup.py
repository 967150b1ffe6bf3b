"""Setting up, and connecting clients."""

from contextlib import suppress
from typing import Annotated

from typer import Abort, Argument, Exit, Option, confirm

from gitmem.util.errors import GitmemError, InputError
from gitmem.util.text import counted, one_line
from gitmem_cli.options import DryRun, Json, Yes, new_app, open_workspace
from gitmem_cli.plans import agree, by_owner, name_failures, short
from gitmem_cli.terminal import report, say, show_progress

GROUP = "Install"
app = new_app()
Project = Annotated[bool, Option("--project", help="Use this repository's files, not your own.")]
_MEND = "Mend it and run `git mem connect {client}`, or add --print and paste the entry yourself."


@app.command()
def setup(
    clients: Annotated[
        list[str] | None, Argument(metavar="[CLIENT]...", help="By default, every client that is installed.")
    ] = None,
    project: Project = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Get the model, run init and connect your AI tools.

    Shows its plan first. It is safe to run again, and uninstall undoes it.
    """
    from gitmem.setup import checks, ledger, setting_up
    from gitmem.upkeep.learning import learning
    from gitmem_cli.commands import sharing
    from gitmem_cli.manual import man_page

    root = setting_up.checkout(project=project)
    chosen = setting_up.choose_clients(clients or (), root, project=project)
    wanted = setting_up.for_setup(chosen, root, man_page(), project=project)
    planned, download = ledger.plan(wanted), checks.model(show_progress).repair
    init, init_sections = sharing.plan_init() if root else (None, {})
    steps = init_sections.pop("Changes:", [])
    sections = {
        "search model:": [f"Download {checks.model_name()} from huggingface.co, once"] if download else [],
        f"{root and short(root)}:": steps,
        **init_sections,
        **by_owner(planned),
    }
    names = [client.name for client in chosen]
    document = {"repository": root, "steps": steps, "clients": names, "changes": planned}
    if not agree(sections, yes=yes, dry_run=dry_run, json=json):
        report(document, "", as_json=json)
        return

    advice = []
    try:
        if download:
            download()
    except GitmemError as error:
        advice.append(f"{error.message} Until `git mem doctor --fix` gets it, search matches words only.")
    _, done = sharing.carry_out(init) if init else ([], [])
    changes = setting_up.apply(wanted, root)
    name_failures(changes, _MEND)
    if not chosen:
        advice.append("No client was found. Name one, as in `git mem connect claude-code`.")
    advice += setting_up.next_steps(planned, project=project)
    advice += (
        _offer_import(ask=not (yes or json)) if root else ["Run `git mem setup` inside each repository too."]
    )
    advice += _offer_review(ask=not (yes or json)) if root else []
    advice.append("`git mem doctor` checks that it all works.")
    if root:
        with open_workspace() as ws:
            advice += learning.invitation(ws)
    text = "\n".join(["", *done, "gitmem is set up. Next:", *(f"- {row}" for row in advice)])
    report({**document, "changes": changes, "notes": done, "next_steps": advice}, text, as_json=json)


@app.command()
def connect(
    client: Annotated[
        str | None,
        Argument(
            metavar="CLIENT",
            help="claude-code, cursor, codex, gemini-cli, vscode, copilot-cli, kiro, "
            "claude-desktop, opencode or antigravity.",
        ),
    ] = None,
    project: Project = False,
    show: Annotated[bool, Option("--print", help="Only print the server's entry, for any client.")] = False,
    remove: Annotated[bool, Option("--remove", help="Undo the connection.")] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Give one client gitmem's server, hooks and skill."""
    from gitmem.setup import clients, connection, ledger, setting_up, uninstalling

    root = setting_up.checkout(project=project and not show)
    if show:
        entry, text = connection.snippet(clients.find(client or ""), root, project=project)
        report(entry, text.rstrip(), as_json=json)
        return
    if client is None:
        names = ", ".join(clients.NAMES)
        raise InputError("Which client?", hint=f"Name one of {names}; or use --print for any other.")

    chosen, base = clients.named(client), root if project else None
    wanted = [] if remove else setting_up.for_connect(chosen, root, project=project)
    planned = uninstalling.disconnect(chosen, base, write=False) if remove else ledger.plan(wanted)
    if not agree(by_owner(planned), yes=yes, dry_run=dry_run, json=json):
        report({"changes": planned}, "", as_json=json)
        return
    changes = uninstalling.disconnect(chosen, base, write=True) if remove else ledger.apply(wanted)
    failed = name_failures(changes, "Mend it and run this again." if remove else _MEND)
    advice = [] if remove or failed else setting_up.next_steps(planned, project=project)
    text = "" if failed else "\n".join(["Done." if remove else "Connected.", *advice])
    report({"changes": changes, "next_steps": advice}, text, as_json=json)
    if failed:
        raise Exit(2)


def _offer_review(*, ask: bool) -> list[str]:
    """It adds tracked files, so `--yes` does not stand for this answer."""
    from gitmem import catching_up
    from gitmem.git import remotes
    from gitmem.review import replies
    from gitmem.review.committed import folders

    with open_workspace() as ws:
        if folders(ws).has_folder or remotes.is_private(ws.repo) or not remotes.urls(ws.repo):
            return []
        with suppress(Abort):
            if ask and confirm(
                "\nReview the team's memories in pull requests? This adds the folder .gitmem/", True
            ):
                done = catching_up.sync(ws)
                say(replies.synced(done._replace(to_commit=None)))
                return [f"Start review: {done.to_commit}"]
    return ["To review the team's memories in pull requests, run `git mem sync`."]


def _offer_import(*, ask: bool) -> list[str]:
    """Imported notes may reach the whole team, so `--yes` does not stand for this answer."""
    from gitmem.notes.import_planning import plan_import
    from gitmem_cli.commands.notes import import_

    try:
        with open_workspace() as ws:
            new = plan_import(ws).new
        if new and ask:
            say("\nYou have notes that could become memories. The files themselves stay as they are.")
            import_()
        elif new:
            sources = one_line(", ".join(dict.fromkeys(entry.source for entry in new)), 80)
            return [f"`git mem import` would make {counted(len(new))} of your notes in {sources}."]
    except GitmemError as error:
        return [f"Your notes were not imported. {error.message} {error.hint}"]
    except Abort:
        return ["`git mem import` offers your notes again."]
    return []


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
