"""An import or an export as text."""

from collections import Counter
from collections.abc import Iterator

from gitmem.features.notes.plan import Entry, ImportPlan
from gitmem.text import counted, one_line

_SHOWN = 5  # memories for each source, unless every one is asked for


def preview(plan: ImportPlan, *, every: bool, full: bool) -> str:
    by_source: dict[str, list[Entry]] = {}
    for entry in plan.entries:
        by_source.setdefault(entry.source, []).append(entry)
    lines = [line for entries in by_source.values() for line in _source(entries, every, full)]
    for skipped in plan.skipped:
        lines.append(
            f"Skipped {skipped.place}: {skipped.reason}" + (f". {skipped.hint}" if skipped.hint else "")
        )
    return "\n".join(lines)


def _source(entries: list[Entry], every: bool, full: bool) -> Iterator[str]:
    new = [entry for entry in entries if not entry.known]
    known = f"; {len(entries) - len(new):,} already known" if len(new) < len(entries) else ""
    yield f"{entries[0].source}: {amount([entry.scope for entry in new]) if new else 'nothing new'}{known}"
    shown = new if every else new[:_SHOWN]
    yield from (_line(entry, full) for entry in shown)
    if len(new) > len(shown):
        yield f"  and {len(new) - len(shown):,} more; --dry-run lists them"


def _line(entry: Entry, full: bool) -> str:
    remarks = ", ".join(entry.files if entry.state == "active" else (entry.state, *entry.files))
    text = entry.text.replace("\n", "\n    ") if full else _gist(entry.text)
    return f"  + {text} ({remarks})" if remarks else f"  + {text}"


def _gist(text: str) -> str:
    """A line in which the outer headings do not crowd out the fact."""
    headings, colon, rest = one_line(text).partition(": ")
    return one_line(headings.rpartition(" > ")[2] + colon + rest if colon else headings, 110)


def amount(scopes: list[str]) -> str:
    counts = Counter(scopes)
    if len(counts) < 2:
        return counted(len(scopes), " ".join([*counts, "memory"]))
    return f"{counted(len(scopes))} ({', '.join(f'{n:,} {scope}' for scope, n in counts.items())})"


def nothing_new(plan: ImportPlan, *, searched: bool) -> str:
    if plan.sources:
        return "Nothing new to import."
    if searched:
        return "Found no instruction files, rules or auto-memory here. Name a file or folder to import it."
    return "Found no Markdown notes there."


def exported(count: int, private: int, path: str) -> str:
    caution = f", {private:,} of them not shared with the team; --scope team leaves those out."
    return f"Exported {counted(count)} to {path}{caution if private else ''}"
