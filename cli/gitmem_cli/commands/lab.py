"""The lab notebook."""

from typing import Annotated

from typer import Argument, Option

from gitmem_cli.options import Full, Json, Links, Reason, Scope, new_app, open_workspace
from gitmem_cli.terminal import report

GROUP = "Collections"
app = new_app()
group = new_app("Keep a notebook of experiments.")
app.add_typer(group, name="lab")

Name = Annotated[str, Argument(metavar="NAME", help="The series, such as vision/lr-3.")]
Pattern = Annotated[
    str, Argument(metavar="PATTERN", help="Only the series that match, such as 'vision/lr-*'.")
]
Question = Annotated[str | None, Option(metavar="TEXT", help="What you want to find out.")]
Criterion = Annotated[str | None, Option(metavar="TEXT", help="What would count as success.")]
Command = Annotated[str | None, Option(metavar="TEXT", help="The command that takes a measurement.")]
Seed = Annotated[str | None, Option(metavar="TEXT", help="Its random seed.")]
Machine = Annotated[
    str | None, Option(metavar="TEXT", help="Where it runs; by default, this kind of machine.")
]
Cites = Annotated[
    list[str] | None, Option("--cite", metavar="ID", help="A memory or archive entry that it builds on.")
]
Replaces = Annotated[str | None, Option(metavar="NAME", help="An older series that this one replaces.")]
Time = Annotated[str | None, Option(metavar="DATE", help="When it really happened, if not now.")]


@group.command()
def new(
    name: Name,
    question: Question = None,
    criterion: Criterion = None,
    command: Command = None,
    seed: Seed = None,
    machine: Machine = None,
    cites: Cites = None,
    replaces: Replaces = None,
    scope: Scope = None,
    time: Time = None,
    json: Json = False,
) -> None:
    """Start a series."""
    from gitmem.collections.lab import recording, replies

    design = recording.Design(question, criterion, command, seed, machine, None, cites or (), replaces)
    with open_workspace() as ws:
        series = recording.start(ws, name, design, scope=scope, time=time)
    report(series, replies.shown(series), as_json=json)


@group.command()
def edit(
    name: Name,
    question: Question = None,
    criterion: Criterion = None,
    command: Command = None,
    seed: Seed = None,
    machine: Machine = None,
    status: Annotated[
        str | None, Option(metavar="WORD", help="planned, running, paused, done or abandoned.")
    ] = None,
    cites: Cites = None,
    replaces: Replaces = None,
    reason: Reason = None,
    json: Json = False,
) -> None:
    """Change a series. Once measured, its criterion needs a reason."""
    from gitmem.collections.lab import recording, replies

    design = recording.Design(question, criterion, command, seed, machine, status, cites or (), replaces)
    with open_workspace() as ws:
        series = recording.revise(ws, name, design, reason=reason)
    report(series, replies.shown(series), as_json=json)


@group.command()
def measure(
    name: Name,
    pairs: Annotated[list[str] | None, Argument(metavar="KEY=VALUE", help="Such as latency=12.5ms.")] = None,
    batch: Annotated[
        str | None, Option(metavar="FILE", help="Add each row of CSV or JSON Lines; - is stdin.")
    ] = None,
    decimal: Annotated[
        str | None, Option(metavar="MARK", help="point or comma, where 1,234 could be either.")
    ] = None,
    replaces: Annotated[
        str | None, Option(metavar="ID", help="The wrong measurement that this corrects.")
    ] = None,
    reason: Reason = None,
    time: Time = None,
    json: Json = False,
) -> None:
    """Add measured values."""
    from gitmem.collections.lab import recording, replies
    from gitmem.core.input_files import read_input

    table = None if batch is None else read_input(batch)
    with open_workspace() as ws:
        series, count = recording.measure(
            ws, name, pairs or (), table=table, decimal=decimal, time=time, replaces=replaces, reason=reason
        )
    report(series, replies.measured(series, count), as_json=json)


@group.command()
def result(
    name: Name,
    verdict: Annotated[str, Option(metavar="WORD", help="met, not-met, inconclusive or observation.")],
    conclusion: Annotated[str | None, Option(metavar="TEXT", help="What follows from it.")] = None,
    files: Links = None,
    remember: Annotated[bool, Option("--remember", help="Save it as a memory too; -f implies this.")] = False,
    time: Time = None,
    json: Json = False,
) -> None:
    """Judge a series by its criterion."""
    from gitmem.collections.lab import recording, replies

    with open_workspace() as ws:
        series = recording.conclude(
            ws, name, verdict, conclusion=conclusion, files=files or (), remember=remember, time=time
        )
    report(series, replies.concluded(series), as_json=json)


@group.command()
def show(name: Name, full: Full = False, json: Json = False) -> None:
    """Print a series with its history."""
    from gitmem.collections.lab import notebook, replies

    with open_workspace() as ws:
        series = notebook.one(ws, name)
    report(series, replies.shown(series, full=full), as_json=json)


@group.command("list")
def list_(
    pattern: Pattern = "*",
    quiet_days: Annotated[
        int | None, Option(metavar="N", help="Call a series quiet after N days (14).")
    ] = None,
    json: Json = False,
) -> None:
    """List the series, and what needs attention."""
    from gitmem.collections.lab import notebook, replies

    with open_workspace() as ws:
        found = notebook.matching(ws, pattern, notebook.QUIET_DAYS if quiet_days is None else quiet_days)
    report({"series": found}, replies.listed(found), as_json=json)


@group.command()
def compare(
    pattern: Pattern = "*",
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False,
    json: Json = False,
) -> None:
    """Set series side by side, by their latest values."""
    from gitmem.collections.lab import notebook, replies

    with open_workspace() as ws:
        table = notebook.compare(notebook.matching(ws, pattern))
    report(table, replies.as_csv(table).rstrip("\n") if csv else replies.table(table), as_json=json)
