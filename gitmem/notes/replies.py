"""An import or an export as text."""

from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff

from gitmem.notes.moving_out import Move
from gitmem.notes.plan import ImportPlan, PlannedMemory
from gitmem.util.text import counted, one_line, printable

_SHOWN = 5  # memories for each source, unless every one is asked for


def preview(plan: ImportPlan, moves: list[Move], *, every: bool, full: bool) -> str:
    by_source: dict[str, list[PlannedMemory]] = {}
    for entry in plan.entries:
        by_source.setdefault(entry.source, []).append(entry)
    lines = [line for entries in by_source.values() for line in _source(entries, every, full)]
    lines += _upkeep(plan)
    for skipped in plan.skipped:
        lines.append(
            f"Skipped {skipped.place}: {skipped.reason}" + (f". {skipped.hint}" if skipped.hint else "")
        )
    if moves:
        lines += _moves(moves, [source for source in plan.sources if source not in plan.notes])
    return "\n".join(lines)


def _upkeep(plan: ImportPlan) -> Iterator[str]:
    for source, count in Counter(entry.source for entry in plan.retied).items():
        yield f"{source}: {counted(count, 'earlier import')} will follow this note from now on"
    for view, reason, _ in plan.needless:
        yield f"To forget ({reason}): [{view.memory.short_id}] {_gist(view.memory.text)}"
    for view in plan.gone:
        yield f"No longer in its note, so withheld: [{view.memory.short_id}] {_gist(view.memory.text)}"
    if plan.gone:
        yield "`git mem confirm ID` keeps such a memory, and `git mem forget ID` drops it."


def _source(entries: list[PlannedMemory], every: bool, full: bool) -> Iterator[str]:
    new = [entry for entry in entries if not entry.known]
    known = f"; {len(entries) - len(new):,} already known" if len(new) < len(entries) else ""
    yield f"{entries[0].source}: {amount([entry.scope for entry in new]) if new else 'nothing new'}{known}"
    shown = new if every else new[:_SHOWN]
    yield from (_line(entry, full) for entry in shown)
    if len(new) > len(shown):
        yield f"  and {len(new) - len(shown):,} more; --dry-run lists them"


def _line(entry: PlannedMemory, full: bool) -> str:
    remarks = ", ".join(entry.files if entry.state == "active" else (entry.state, *entry.files))
    text = entry.text.replace("\n", "\n    ") if full else _gist(entry.text)
    line = f"{text} ({remarks})" if remarks else text
    if entry.revises:
        return f"  ~ {line}\n    was [{entry.revises.memory.short_id}] {_gist(entry.revises.memory.text)}"
    return f"  + {line}"


def _gist(text: str) -> str:
    """A line in which the outer headings do not crowd out the fact."""
    headings, colon, rest = one_line(text).partition(": ")
    return one_line(headings.rpartition(" > ")[2] + colon + rest if colon else headings, 110)


def amount(scopes: list[str]) -> str:
    counts = Counter(scopes)
    if len(counts) < 2:
        return counted(len(scopes), " ".join([*counts, "memory"]))
    return f"{counted(len(scopes))} ({', '.join(f'{n:,} {scope}' for scope, n in counts.items())})"


def _moves(moves: list[Move], untracked: list[str]) -> Iterator[str]:
    for move in moves:
        sides = (move.before.splitlines(), move.after.splitlines())
        yield from map(
            printable, unified_diff(*sides, f"{move.path} (before)", f"{move.path} (after)", lineterm="")
        )
    yield from map(_saving, moves)
    yield from (f"{source} stays as it is: it is not a note that git tracks." for source in untracked)


def _saving(move: Move) -> str:
    if not move.moved:
        return f"{move.path} stays as it is: nothing in it is about one path or subject alone."
    before, after = move.tokens
    return (
        f"{move.path}: {counted(len(move.moved), 'item')} out, {move.staying:,} left. From {before:,} to {after:,} "
        f"tokens, about {before - after:,} fewer in each session that loads it."
    )


def task(plan: ImportPlan, moves: list[Move]) -> str:
    """What is to be done, as it follows "Would"."""
    earlier = len(plan.retied) + len(plan.needless)
    paths = [move.path for move in moves if move.moved]
    steps = {
        f"import {amount([entry.scope for entry in plan.new])}": plan.new,
        f"update {counted(earlier, 'earlier import')}": earlier,
        f"shorten {paths[0] if len(paths) == 1 else counted(len(paths), 'file')}": paths,
    }
    return " and ".join(step for step, needed in steps.items() if needed)


def done(plan: ImportPlan, scopes: list[str], moves: list[Move]) -> str:
    lines = [f"Imported {amount(scopes)}. `git mem list` shows them."] if plan.new else []
    if plan.retied or plan.needless:
        lines.append(f"Updated {counted(len(plan.retied) + len(plan.needless), 'earlier import')}.")
    paths = ", ".join(move.path for move in moves if move.moved)
    if paths:
        lines.append(f"Shortened {one_line(paths, 200)}; nothing is committed.")
        lines.append(
            "Run `git mem sync --folder` and commit both, so that teammates' agents get what was moved."
        )
    return "\n".join(lines)


def nothing_new(plan: ImportPlan, *, searched: bool) -> str:
    if plan.sources:
        return "Nothing new to import."
    if searched:
        return "Found no instruction files, rules or auto-memory here. Name a file or folder to import it."
    return "Found no Markdown notes there."


def exported(count: int, private: int, path: str) -> str:
    caution = f", {private:,} of them not shared with the team; --scope team leaves those out."
    return f"Exported {counted(count)} to {path}{caution if private else ''}"
