"""Searching."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import gitmem
from gitmem.core.render.memory import COMMANDS
from gitmem.core.render.recall import recalled
from gitmem_cli.options import (
    Agent,
    Author,
    Files,
    Full,
    Json,
    Kind,
    Limit,
    MinScore,
    Scope,
    Tags,
    new_app,
    open_memories,
)
from gitmem_cli.terminal import report, show_progress

if TYPE_CHECKING:
    from gitmem import Memories
    from gitmem.core.recall import Recall

GROUP = "Every day"
app = new_app()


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
            tags=tags or (),
            files=files or (),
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
