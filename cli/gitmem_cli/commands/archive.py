"""The literature archive."""

from typing import Annotated

from typer import Argument, Option

from gitmem.core.render import memory
from gitmem_cli.options import AllowSecret, Full, Json, Limit, MinScore, Scope, Tags, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Collections"
app = new_app()
group = new_app("Keep what others published, for all your projects.")
app.add_typer(group, name="archive")

Kind = Annotated[
    str | None,
    Option("--kind", "-k", metavar="KIND", help="finding, method, survey, resource, gap, lead or rejected."),
]
Source = Annotated[str | None, Option("--source", metavar="SOURCE", help="A DOI, an arXiv id or a URL.")]
All = Annotated[bool, Option("--all", help="Add replaced and forgotten entries.")]


@group.command()
def add(
    text: Annotated[str, Argument(metavar="TEXT", help="What the source says.")],
    source: Source = None,
    evidence: Annotated[
        str | None, Option(metavar="LEVEL", help="How much you read: full, abstract or unverified.")
    ] = None,
    kind: Kind = None,
    tags: Tags = None,
    replaces: Annotated[str | None, Option(metavar="ID", help="The entry that this one replaces.")] = None,
    scope: Scope = None,
    allow_secret: AllowSecret = False,
    json: Json = False,
) -> None:
    """Add an entry, and name those from the same source."""
    from gitmem.collections import archive

    with open_workspace(allow_secret=allow_secret, anywhere=True) as ws:
        added = archive.add(
            ws,
            text,
            source=source,
            evidence=evidence,
            kind=kind,
            tags=tags or (),
            replaces=replaces,
            scope=scope,
        )
    report(added, added.text(), as_json=json)


@group.command()
def recall(
    query: Annotated[list[str], Argument(metavar="QUERY", help="A question, or a few words.")],
    limit: Limit = None,
    kind: Kind = None,
    tags: Tags = None,
    scope: Scope = None,
    full: Full = False,
    all: All = False,
    min_score: MinScore = None,
    json: Json = False,
) -> None:
    """Search the archive."""
    from gitmem.core import recall as search
    from gitmem.core.lookup import Filter
    from gitmem.core.render.recall import recalled

    among, most = Filter(kind, tags or (), scope=scope, collection="archive"), 8 if limit is None else limit
    with open_workspace(anywhere=True) as ws:
        found = search.recall(
            ws, " ".join(query), among, limit=most, all=all, as_of=None, min_score=min_score
        )
    report(found, recalled(found, memory.COMMANDS, full=full), as_json=json)


@group.command("list")
def list_(
    source: Source = None,
    limit: Limit = None,
    kind: Kind = None,
    tags: Tags = None,
    scope: Scope = None,
    all: All = False,
    json: Json = False,
) -> None:
    """List the entries, newest first."""
    from gitmem.collections import archive
    from gitmem.core.lookup import Filter

    among = Filter(kind, tags or (), scope=scope, collection="archive")
    with open_workspace(anywhere=True) as ws:
        found = archive.listed(ws, among, source=source, all=all)[:limit]
    empty = 'No entries here. Add one: git mem archive add "TEXT" --source DOI --evidence abstract'
    report({"memories": found}, "\n".join(map(memory.line, found)) or empty, as_json=json)
