"""Import and export."""

import json as json_module
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gitmem.util.errors import InputError
from gitmem_cli.options import AllowSecret, DryRun, Full, Json, Scope, Yes, new_app, open_workspace
from gitmem_cli.terminal import consent, report, say, warn

GROUP = "Share"
app = new_app()
_NOTHING_DONE = dict.fromkeys(("memories", "retied", "forgotten", "moves"), ())


@app.command("import")
def import_(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[PATH]...", help="Notes, folders, exports or databases. Default: find the notes."),
    ] = None,
    scope: Scope = None,
    move: Annotated[
        bool, Option("--move", help="Take what is imported out of tracked notes. Rules for every task stay.")
    ] = False,
    all: Annotated[bool, Option("--all", help="With --move, take the rules for every task too.")] = False,
    dry_run: DryRun = False,
    full: Full = False,
    allow_secret: AllowSecret = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Turn notes, rules or another tool's data into memories.

    Notes that git tracks go to the team; everything else stays private, unless --scope says otherwise.
    """
    from gitmem.notes import import_planning, importing, moving_out, replies

    if all and not move:
        raise InputError("--all goes with --move.", hint="Leave it out: `import` takes everything anyway.")
    with open_workspace(allow_secret=allow_secret) as ws:
        plan = import_planning.plan_import(ws, paths or (), scope=scope)
        moves = moving_out.plan_moves(ws, plan, everything=all) if move else []
        task = replies.task(plan, moves)
        preview = replies.preview(plan, moves, every=dry_run or full, full=full)
        _show(preview, json=json, asks=bool(task) and not (yes or dry_run))
        document = {**plan.as_json(), "moves": moves, "dry_run": dry_run}
        if not task:
            return report(document, replies.nothing_new(plan, searched=not paths), as_json=json)
        if dry_run:
            return report(document, f"Would {task}. Nothing was saved.", as_json=json)
        if not consent(f"{task[0].upper()}{task[1:]}?", yes=yes):
            return report(document | _NOTHING_DONE, "Nothing was saved.", as_json=json)
        saved = importing.apply_import(ws, plan)
        moving_out.apply_moves(ws, moves)
    text = replies.done(plan, [memory.scope for memory in saved], moves)
    return report({**document, "memories": saved}, text, as_json=json)


def _show(preview: str, *, json: bool, asks: bool) -> None:
    """Beside a JSON document, a preview serves only someone who must answer."""
    if preview and not json:
        say(preview)
    elif preview and asks:
        warn(preview)


@app.command()
def export(
    format: Annotated[
        str, Option("--format", metavar="FORMAT", help="json, which imports back whole, or markdown.")
    ] = "json",
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="PATH", help="A file for json (default: stdout), a folder for markdown."
        ),
    ] = None,
    scope: Scope = None,
    json: Json = False,
) -> None:
    """Write out every memory, as JSON or as an Obsidian vault."""
    write = {"json": _export_json, "markdown": _export_vault}.get(format.strip().lower())
    if write is None:
        raise InputError(f"There is no format {format!r}.", hint="Use json or markdown.")
    write(None if output == "-" else output, scope, json)


def _export_vault(output: str | None, scope: str | None, json: bool) -> None:
    from gitmem.notes.replies import exported
    from gitmem.notes.vault import export_vault

    if not output:
        raise InputError("A Markdown export needs a folder.", hint="Name one: -o ~/vault/memories")
    with open_workspace() as ws:
        vault = export_vault(ws, ws.cwd / output, scope=scope)
    kept = [f"Left {name} alone: it is not as gitmem wrote it." for name in vault.kept]
    report(vault, "\n".join([*kept, exported(vault.memories, vault.private, output)]), as_json=json)


def _export_json(output: str | None, scope: str | None, json: bool) -> None:
    from gitmem.git import user_files
    from gitmem.notes import json_export, replies

    with open_workspace() as ws:
        document = json_export.export_json(ws, scope=scope)
    # ASCII, so that no text can steer the terminal that it is printed to.
    content = json_module.dumps(document, indent=1)
    if not output:
        return print(content)
    user_files.write(Path(output), content + "\n")
    count, private = len(document["memories"]), sum(m["scope"] != "team" for m in document["memories"])
    summary = {"path": Path(output).absolute(), "memories": count, "private": private}
    return report(summary, replies.exported(count, private, output), as_json=json)
