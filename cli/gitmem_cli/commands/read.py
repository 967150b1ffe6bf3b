"""Searching and reading, and finding what went stale."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import gitmem
from gitmem.core.render import memory
from gitmem.core.render.memory import COMMANDS
from gitmem.core.render.recall import recalled
from gitmem.core.render.story import told
from gitmem.util.errors import InputError
from gitmem.util.text import one_line
from gitmem_cli.options import (
    Agent,
    Author,
    Files,
    Full,
    Id,
    Ids,
    Json,
    Kind,
    Limit,
    MinScore,
    Scope,
    Tags,
    new_app,
    open_for,
    open_memories,
    open_workspace,
)
from gitmem_cli.terminal import report, show_progress

if TYPE_CHECKING:
    from gitmem import Memories, Memory
    from gitmem.core.recall import Recall

GROUP = "Every day"
app = new_app()
_DIFF = "\nWhat changed: git mem diff ID"


@app.command()
def recall(
    query: Annotated[list[str], Argument(metavar="QUERY", help="A question, or a few words.")],
    limit: Limit = None,
    kind: Kind = None,
    tags: Tags = None,
    files: Files = None,
    scope: Scope = None,
    author: Author = None,
    agent: Agent = None,
    full: Full = False,
    all: Annotated[bool, Option("--all", help="Add withheld and retired memories.")] = False,
    as_of: Annotated[str | None, Option(metavar="DATE", help="Answer with what was held then.")] = None,
    min_score: MinScore = None,
    why: Annotated[bool, Option("--why", help="Show what each score is made of.")] = False,
    all_projects: Annotated[bool, Option("--all-projects", help="Search every listed repository.")] = False,
    json: Json = False,
) -> None:
    """Search the memories that hold in this checkout."""
    most = 8 if limit is None else limit

    def ask(memories: "Memories") -> "Recall":
        return memories.recall(
            " ".join(query),
            limit=most,
            kind=kind,
            tags=tags,
            files=files,
            scope=scope,
            author=author,
            agent=agent,
            all=all,
            as_of=as_of,
            min_score=min_score,
        )

    if all_projects:
        from gitmem.sharing.recall_all import recall_all

        def ask_in(path: Path) -> "Recall":
            # A look from outside must not train that project's ranking.
            with gitmem.Memories.open(path, progress=show_progress, record_use=False) as memories:
                return ask(memories)

        answers = recall_all(ask_in, most)
        report(answers, lambda: answers.text(full=full, why=why), as_json=json)
        return
    with open_memories() as memories:
        found = ask(memories)
    report(found, lambda: recalled(found, COMMANDS, full=full, why=why), as_json=json)


@app.command()
def show(ids: Ids, full: Full = False, json: Json = False) -> None:
    """Print whole memories."""
    with open_for(*ids) as memories:
        found = memories.show(*ids)
    report({"memories": found}, memory.shown(found, COMMANDS, full=full), as_json=json)


@app.command()
def explain(
    id: Id,
    prompt: Annotated[str | None, Option(metavar="TEXT", help="Say if this prompt would bring it.")] = None,
    file: Annotated[
        str | None, Option(metavar="PATH", help="The same for a read of PATH or PATH:START-END.")
    ] = None,
    error: Annotated[str | None, Option(metavar="TEXT", help="The same for a command's output.")] = None,
    json: Json = False,
) -> None:
    """Tell a memory's history, or why it would not reach an agent."""
    with open_for(id) as memories:
        story = memories.explain(id, prompt=prompt, file=file, error=error)
    report(story, told(story, COMMANDS), as_json=json)


@app.command("list")
def list_(
    limit: Limit = None,
    kind: Kind = None,
    tags: Tags = None,
    files: Files = None,
    scope: Scope = None,
    author: Author = None,
    agent: Agent = None,
    all: Annotated[bool, Option("--all", help="Add replaced and forgotten memories.")] = False,
    json: Json = False,
) -> None:
    """List memories, newest first."""
    with open_memories() as memories:
        found = memories.list(
            limit=limit, kind=kind, tags=tags, files=files, scope=scope, author=author, agent=agent, all=all
        )
    empty = 'No memories here. Save one: git mem remember "TEXT" -f PATH::Symbol'
    report({"memories": found}, lambda: "\n".join(map(memory.line, found)) or empty, as_json=json)


@app.command()
def check(
    revisions: Annotated[
        str | None,
        Argument(metavar="[RANGE]", help="Only what these commits outdate, such as main...HEAD."),
    ] = None,
    staged: Annotated[bool, Option("--staged", help="Only what the staged change would outdate.")] = False,
    json: Json = False,
) -> None:
    """List stale memories; exit 1 if there are any."""
    if staged and revisions is not None:
        raise InputError("--staged and a range are two different changes.", hint="Give one of them.")
    if staged or revisions is not None:
        stale = _check_change(revisions, as_json=json)
    else:
        with open_memories() as memories:
            stale = memories.check()
        text = memory.stale(stale, COMMANDS) + (_DIFF if stale else "")
        report({"memories": stale}, text, as_json=json)
    raise Exit(1 if stale else 0)


def _check_change(revisions: str | None, *, as_json: bool) -> "list[Memory]":
    from gitmem.core.comparing import effects_of_range, effects_of_staging

    with open_workspace() as ws:
        found = effects_of_staging(ws) if revisions is None else effects_of_range(ws, revisions)
    parts = [part[0].upper() + part[1:] for part in memory.effects(found)]
    text = "\n".join(parts) + _DIFF if parts else "This change outdates no memory."
    report({"memories": found.outdated, "rules": found.rules}, text, as_json=as_json)
    return found.outdated


@app.command()
def diff(id: Id, json: Json = False) -> None:
    """Show the code that a memory rests on, then and now."""
    from gitmem.core.comparing import compare
    from gitmem.core.render.evidence import compared

    with open_workspace() as ws:
        comparison = compare(ws, id)
    heading = f"[{comparison.memory.short_id}] {one_line(comparison.memory.text, 300)}"
    report(comparison, lambda: compared(comparison, heading), as_json=json)
