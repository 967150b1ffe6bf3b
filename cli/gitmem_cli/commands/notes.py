"""Import and export."""

from __future__ import annotations

import json as json_module
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gitmem.errors import InputError
from gitmem.text import counted, one_line
from gitmem_cli.options import AllowSecret, DryRun, Full, Json, Scope, Yes, new_app, open_memories
from gitmem_cli.terminal import consent, report, say, warn

if TYPE_CHECKING:
    from gitmem.features.notes.api import Entry, ImportPlan

GROUP = "Share and review"
app = new_app()
_SHOWN = 5  # memories for each source, unless it is a dry run


@app.command("import")
def import_(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[PATH]...", help="Notes, folders, exports or databases. Default: find the notes."),
    ] = None,
    scope: Scope = None,
    dry_run: DryRun = False,
    full: Full = False,
    allow_secret: AllowSecret = False,
    yes: Yes = False,
    json: Json = False,
) -> None:
    """Turn notes, rules or another tool's data into memories.

    Notes that git tracks go to the team; everything else stays private, unless --scope says otherwise.
    """
    from gitmem.features.notes.api import apply_import, plan_import

    with open_memories() as memories:
        plan = plan_import(memories, paths or (), scope=scope, allow_secret=allow_secret)
        if not (json and (yes or dry_run or not plan.new)):
            preview = "\n".join(_preview(plan, every=dry_run or full, full=full))
            if preview:
                (warn if json else say)(preview)
        document = {**plan.as_json(), "dry_run": dry_run}
        if not plan.new:
            return report(document, _nothing_new(plan, searched=not paths), as_json=json)
        amount = _amount([entry.scope for entry in plan.new])
        if dry_run:
            return report(document, f"Would import {amount}. Nothing was saved.", as_json=json)
        if not consent(f"Import {amount}?", yes=yes):
            return report({**document, "memories": []}, "Nothing was saved.", as_json=json)
        saved = apply_import(memories, plan)
    text = f"Imported {_amount([memory.scope for memory in saved])}. `git mem list` shows them."
    if any(entry.source in ("AGENTS.md", "CLAUDE.md") and entry.scope == "team" for entry in plan.new):
        text += "\nOnce `git mem sync` lists them in AGENTS.md, delete the originals, or agents read both."
    return report({**document, "memories": saved}, text, as_json=json)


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
    from gitmem.features.notes.api import export_json, export_vault

    format, output = format.strip().lower(), None if output == "-" else output
    if format not in ("json", "markdown"):
        raise InputError(f"There is no format {format!r}.", hint="Use json or markdown.")
    if format == "markdown":
        if not output:
            raise InputError("A Markdown export needs a folder.", hint="Name one: -o ~/vault/memories")
        with open_memories() as memories:
            vault = export_vault(memories, output, scope=scope)
        kept = [f"Left {name} alone: it is not as gitmem wrote it." for name in vault.kept]
        return report(
            vault, "\n".join([*kept, _exported(vault.memories, vault.private, output)]), as_json=json
        )
    with open_memories() as memories:
        document = export_json(memories, scope=scope)
    # ASCII, so that no text can steer the terminal that it is printed to.
    content = json_module.dumps(document, indent=1)
    if not output:
        return print(content)
    Path(output).write_text(content + "\n", encoding="utf-8")
    count, private = len(document["memories"]), sum(m["scope"] != "team" for m in document["memories"])
    summary = {"path": Path(output).absolute(), "memories": count, "private": private}
    return report(summary, _exported(count, private, output), as_json=json)


def _preview(plan: ImportPlan, *, every: bool, full: bool) -> Iterator[str]:
    by_source: dict[str, list[Entry]] = {}
    for entry in plan.entries:
        by_source.setdefault(entry.source, []).append(entry)
    for source, entries in by_source.items():
        new = [entry for entry in entries if not entry.known]
        known = f"; {len(entries) - len(new):,} already known" if len(new) < len(entries) else ""
        yield f"{source}: {_amount([entry.scope for entry in new]) if new else 'nothing new'}{known}"
        for entry in new if every else new[:_SHOWN]:
            remarks = ", ".join([*([entry.state] if entry.state != "active" else []), *entry.files])
            text = entry.text.replace("\n", "\n    ") if full else _gist(entry.text)
            yield f"  + {text}" + (f" ({remarks})" if remarks else "")
        if not every and len(new) > _SHOWN:
            yield f"  and {len(new) - _SHOWN:,} more; --dry-run lists them"
    for skipped in plan.skipped:
        yield f"Skipped {skipped.place}: {skipped.reason}" + (f". {skipped.hint}" if skipped.hint else "")


def _gist(text: str) -> str:
    """A line in which the outer headings do not crowd out the fact."""
    headings, colon, rest = one_line(text).partition(": ")
    return one_line(headings.rpartition(" > ")[2] + colon + rest if colon else headings, 110)


def _amount(scopes: list[str]) -> str:
    counts = Counter(scopes)
    if len(counts) == 1:
        return counted(len(scopes), f"{scopes[0]} memory")
    return counted(len(scopes)) + f" ({', '.join(f'{n:,} {scope}' for scope, n in counts.items())})" * bool(
        counts
    )


def _nothing_new(plan: ImportPlan, *, searched: bool) -> str:
    if plan.sources:
        return "Nothing new to import."
    if searched:
        return "Found no instruction files, rules or auto-memory here. Name a file or folder to import it."
    return "Found no Markdown notes there."


def _exported(count: int, private: int, path: str) -> str:
    caution = (
        f" {private:,} of them not shared with the team; --scope team leaves those out." if private else ""
    )
    return f"Exported {counted(count)} to {path}" + (f",{caution}" if caution else "")
