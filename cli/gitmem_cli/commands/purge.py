"""Taking a memory out of its store: for good, or into another scope."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gitmem.util.errors import InputError
from gitmem.util.text import counted, one_line
from gitmem_cli.options import AllowSecret, DryRun, Ids, Json, Yes, new_app, open_workspace
from gitmem_cli.plans import agree
from gitmem_cli.terminal import report

if TYPE_CHECKING:
    from gitmem import Memory
    from gitmem.sharing.purging import Purged

GROUP = "Share"
app = new_app()

_ROTATE = "If it held a secret, rotate the secret now: hosts, backups and clones that never sync keep copies."
_MOST_NAMED = 10


@app.command()
def purge(
    ids: Annotated[
        list[str] | None, Argument(metavar="ID", help="Memory ids, or unique prefixes of them.")
    ] = None,
    incoming: Annotated[
        bool, Option("--incoming", help="Agree to other people's purges that are waiting.")
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Remove a memory for good: from history, the cache and every clone.

    It cannot be undone. For a memory that is merely wrong, use forget.
    """
    from gitmem.core.lookup import find
    from gitmem.sharing import purging

    if bool(ids) == incoming:
        raise InputError(
            "Name the memories to purge, or give --incoming.", hint="`git mem list --all` shows ids."
        )
    with open_workspace() as ws:
        begun = [id for id in ids or () if purging.purged_before(ws, id)]
        doomed = [find(ws, id).memory for id in ids if id not in begun] if ids else purging.incoming(ws)
        named = [memory.id for memory in doomed] + begun
        heading = "Purge for good, here and in every clone. A shared store is pushed at once:"
        if incoming:
            heading = "Purged by someone else. To keep one, first run `git mem move ID --scope private`:"
        sections = {heading: [*map(_row, doomed)], "Finish the purge of:": begun}
        if not agree(sections, yes=yes, dry_run=dry_run, json=json, default=False):
            report({"purged": named}, "", as_json=json)
        elif incoming:
            gone = purging.accept(ws, named)
            report({"purged": gone}, f"\nPurged {counted(len(gone))}" if gone else "", as_json=json)
        else:
            done = purging.purge(ws, named)
            report({**done._asdict(), "advice": _ROTATE}, "\n".join(_outcome(done)), as_json=json)


@app.command()
def move(
    ids: Ids,
    scope: Annotated[str, Option("--scope", metavar="SCOPE", help="Where to: team, private or user.")],
    allow_secret: AllowSecret = False,
    json: Json = False,
) -> None:
    """Move memories to another scope.

    The current text moves, under a new id. The original is forgotten, and keeps the history.
    """
    from gitmem.sharing import moving

    with open_workspace(allow_secret=allow_secret) as ws:
        moved = moving.move(ws, ids, scope)
    rows = [f"Moved [{old.short_id}] to the {new.scope} scope, as [{new.short_id}]" for old, new in moved]
    left = " ".join(old.short_id for old, _ in moved if old.scope == "team")
    if left:
        rows.append(f"If it was ever pushed, the team still has the text. To remove it: git mem purge {left}")
    report(
        {"memories": [new for _, new in moved], "from": [old.id for old, _ in moved]},
        "\n".join(rows),
        as_json=json,
    )


def _row(memory: "Memory") -> str:
    from gitmem.sharing.purging import without_secrets

    return f"[{memory.short_id}] ({memory.scope}) {one_line(without_secrets(memory.text), 80)}"


def _outcome(done: "Purged") -> list[str]:
    rows = ["", f"Purged {counted(len(done.purged))}" + "".join(f", also on {name}" for name in done.pushed)]
    for scope, why in done.unpushed.items():
        command = "git mem push" + ("" if scope == "team" else f" --scope {scope}")
        rows.append(f"A remote that has it keeps it until you run `{command}`. {why}")
    rows += _traces(done)
    if done.on_disk and not done.unpushed:
        rows.append(
            "Git still stores the old objects here, until its own gc or `git gc --prune=now` drops them."
        )
    return [*rows, _ROTATE]


def _traces(done: "Purged") -> Iterator[str]:
    if done.files:
        yield f"Files that still hold the text: {_some([one_line(file) for file in done.files])}"
    if any(file == "AGENTS.md" or file.startswith(".gitmem/") for file in done.files):
        yield "`git mem sync` takes the memory out of review's files."
    if done.commits:
        yield f"Commits that add it, which gitmem leaves alone: {_some([id[:12] for id in done.commits])}"
    if not done.searched_all_commits:
        yield "Only the newest commits were searched. `git log --all -S TEXT` looks further."
    if done.memories:
        others = _some([id[:-8] for id in done.memories])
        yield f"Other memories that hold it, or that a model drew from it: {others}"


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
