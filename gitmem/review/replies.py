"""`sync` and `review` as text, as Markdown, and as a GitHub workflow's annotations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.section.markers import FILE, FOLDER
from gitmem.util.text import MOST_LISTED, and_more, counted, one_line, printable, title

if TYPE_CHECKING:
    from gitmem.freshness.excerpts import Evidence
    from gitmem.review.report import Item, Report
    from gitmem.review.syncing import Listed, Synced

_DIFF_LINES = 40
_MARKDOWN_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters.
_HEADINGS = {"stale": "Made stale", "added": "Added", "changed": "Changed", "retired": "Retired"}
_NOTHING = "This branch changes no memory."
_SETTLE = "Still true: `git mem confirm ID`. Changed: `git mem edit ID TEXT`. Then run `git mem sync`."


def synced(result: Synced, *, check: bool = False) -> str:
    rows = [_headline(result, check)]
    if result.repaired:
        rows.append("  resolve the conflict markers" if check else "  resolved the conflict markers")
    if result.moved:
        rows.append(
            f"  {'move' if check else 'moved'} {counted(result.moved, 'line')} of the list into files"
        )
    signed = (("-", result.removed), ("~", result.changed), ("+", result.added))
    changes = [_change(sign, entry) for sign, entries in signed for entry in entries]
    rows += [f"  {row}" for row in (*changes[:MOST_LISTED], *and_more(changes, MOST_LISTED))]
    rows += _advice(result)
    if result.created and not check:
        rows.append("Commit this. A memory counts as approved once it is on the default branch.")
    elif result.added and result.layout == "folder" and not check:
        rows.append(f"The files are new to git: run `git add {FOLDER}` before you commit.")
    return "\n".join([*rows, *result.notes[:MOST_LISTED], *and_more(result.notes, MOST_LISTED)])


def _headline(result: Synced, check: bool) -> str:
    files = ", ".join(
        dict.fromkeys(f"{FOLDER}/" if path.startswith(f"{FOLDER}/") else path for path in result.files)
    )
    if files:
        return (
            f"Out of date: {files}. Run `git mem sync` to make these changes."
            if check
            else f"Updated {files}"
        )
    place = f"{FOLDER}/" if result.layout == "folder" else "The section in AGENTS.md"
    return f"{place} has all of this branch's work." if result.stale else f"{place} is up to date."


def _change(sign: str, entry: Listed) -> str:
    row = f"{sign} [{entry.id[:8]}] {title(entry.text, 80)}".rstrip()
    return f"{row} ({entry.reason})" if entry.reason else row


def _advice(result: Synced) -> list[str]:
    rows, unit = [], "file" if result.layout == "folder" else "line"
    if result.left:
        ids = " ".join(entry.id[:8] for entry in result.left[:MOST_LISTED])
        rows.append(
            f"Left {counted(len(result.left), unit)} alone: changed by hand, or newer than this branch. "
            f"To overrule that: git mem sync {ids}"
        )
    if result.others:
        rows.append(f"Left out {counted(result.others)} by others. To list them too: git mem sync --all")
    if result.stale:
        drop = "" if result.layout == "folder" else ", or drop the lines with git mem sync --all"
        rows.append(f"{counted(result.stale, f'stale {unit}')} to decide on: git mem settle{drop}")
    return rows


def as_text(report: Report) -> str:
    blocks = [f"warning: {one_line(warning)}" for warning in report.warnings]
    for group, items in _groups(report):
        rows = [f"{_HEADINGS[group]} ({len(items):,})"]
        for item in items:
            notes = "; ".join([item.kind, *filter(None, [", ".join(item.links)])])
            rows.append(f"  [{item.id[:8]}] {one_line(item.text)} ({one_line(notes)})")
            rows += [f"      {label}{one_line(words)}" for label, words in _remarks(report, group, item)]
            rows += [f"      {row}".rstrip() for evidence in item.evidence for row in _diff(evidence)]
        blocks.append("\n".join(rows))
    if report.stale:
        blocks.append(_SETTLE.replace("`", ""))
    return "\n\n".join(blocks) or _NOTHING


def as_markdown(report: Report) -> str:
    """Whatever a branch can choose stands in code, where it can neither link, mention nor hide anything."""
    counts = ", ".join(f"{len(items):,} {_HEADINGS[group].lower()}" for group, items in _groups(report))
    blocks = [f"## Memories: {counts}" if counts else f"## Memories\n\n{_NOTHING}"]
    blocks += [f"**Warning:** {_code(warning)}" for warning in report.warnings[:MOST_LISTED]]
    room, cut = _MARKDOWN_BYTES - len("\n\n".join(blocks).encode()), 0
    for group, items in _groups(report):
        blocks.append(f"### {_HEADINGS[group]}" + (f"\n\n{_SETTLE}" if group == "stale" else ""))
        for item in items:
            block = _markdown_item(report, group, item)
            if len(block.encode()) + 2 > room:
                cut += 1
            else:
                room -= len(block.encode()) + 2
                blocks.append(block)
    if cut:
        blocks.append(f"… and {cut:,} more: run `git mem review`.")
    return "\n\n".join(blocks)


def as_annotations(report: Report) -> str:
    """One workflow command for each place that outdates a memory."""
    rows = []
    for item in report.stale:
        for evidence in (evidence for evidence in item.evidence if evidence.freshness == "stale"):
            place = {"file": evidence.now.path if evidence.now else evidence.link.path}
            lines = _changed_lines(evidence)
            if lines:
                place |= {"line": str(lines[0]), "endLine": str(lines[1])}
            place["title"] = f"This outdates memory {item.id[:8]}"
            fields = ",".join(f"{name}={_quoted(value, '%:,')}" for name, value in place.items())
            rows.append(f"::warning {fields}::{_quoted(one_line(item.text, 500), '%')}")
    return "\n".join(rows)


def _groups(report: Report) -> list[tuple[str, list[Item]]]:
    return [(group, getattr(report, group)) for group in _HEADINGS if getattr(report, group)]


def _remarks(report: Report, group: str, item: Item) -> Iterator[tuple[str, str]]:
    """Our words, and then words that are not ours."""
    if item.before not in (None, item.text):
        yield "was: ", item.before or ""
    if item.reason:
        yield "why: ", item.reason
    if item.labels:
        yield "labels: ", item.labels
    if group == "stale" and item.in_section and report.layout == "list":
        yield "its line is still in ", FILE
    elif group != "stale" and not item.in_section:
        yield "this is not in ", f"{FOLDER}/" if report.layout == "folder" else FILE


def _markdown_item(report: Report, group: str, item: Item) -> str:
    notes = "; ".join([item.kind, *filter(None, [", ".join(map(_code, item.links))])])
    rows = [f"- **{item.id[:8]}** {_code(item.text)} ({notes})"]
    rows += [f"  - {label}{_code(words)}" for label, words in _remarks(report, group, item)]
    diff = [row for evidence in item.evidence for row in _diff(evidence)]
    if diff:
        fence = _ticks("".join(diff), 3)
        rows += ["", f"  {fence}diff", *(f"  {row}" for row in diff), f"  {fence}"]
    return "\n".join(rows)


def _diff(evidence: Evidence) -> list[str]:
    rows = evidence.diff.split("\n") if evidence.diff else []
    rows[_DIFF_LINES:] = and_more(rows, _DIFF_LINES, " lines")
    heading = [f"--- {one_line(evidence.link.path)}"] if rows else []
    return heading + [printable(row.removesuffix("\r"))[:300] for row in rows]


def _changed_lines(evidence: Evidence) -> tuple[int, int] | None:
    """From the first to the last line that differs, as the file is numbered now."""
    changed, number = [], 0
    for row in evidence.diff.split("\n") if evidence.now else ():
        start = re.match(r"@@ -\S+ \+(\d+)", row)
        if start:
            number = int(start[1])
        elif row:
            if row[0] in "+-":
                changed.append(max(number, 1))
            if row[0] in " +":
                number += 1
    if not (evidence.now and changed):
        return evidence.now and evidence.now.lines
    last = evidence.now.lines[1]
    return min(changed[0], last), min(changed[-1], last)


def _code(text: str) -> str:
    text = one_line(text)
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _quoted(value: str, special: str) -> str:
    return re.sub(f"[{special}\r\n]", lambda found: f"%{ord(found[0]):02X}", value)
