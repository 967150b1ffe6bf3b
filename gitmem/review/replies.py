"""`sync` and `review` as text, as Markdown, and as a GitHub workflow's annotations."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.review.layout import FOLDER
from gitmem.util.text import MOST_LISTED, and_more, counted, one_line, printable, title

if TYPE_CHECKING:
    from gitmem.freshness.excerpts import Evidence
    from gitmem.review.report import Item, Report
    from gitmem.review.syncing import Listed, Synced

_DIFF_LINES = 40
_MARKDOWN_BYTES = 60_000  # GitHub refuses a comment of more than 65,536 characters.
_HEADINGS = {
    "rules": "Rules that this touches",
    "stale": "Made stale",
    "confirmed": "Confirmed although their code changed",
    "added": "Added",
    "changed": "Changed",
    "retired": "Retired",
}
_COUNTED = {"rules": "touched", "stale": "made stale"}
_ADVICE = {
    "rules": "Keep to each, or change it in this pull request.",
    "stale": "Confirm or correct them with `git mem settle`, and commit that.",
    "confirmed": "Check that each still holds.",
}
_NOTHING = "This branch changes no memory."


def synced(result: Synced, *, check: bool = False) -> str:
    signed = (("-", result.removed), ("~", result.changed), ("+", result.added), ("left", result.left))
    changes = [_change(sign, listed) for sign, each in signed for listed in each]
    rows = [_headline(result, check)]
    rows += [f"  {row}" for row in (*changes[:MOST_LISTED], *and_more(changes, MOST_LISTED))]
    if result.others:
        rows.append(f"{counted(result.others)} by others got no file. To add them: git mem sync --all")
    if result.created and not check:
        rows.append("From now on, only a memory with a file is served. It is approved once that is merged.")
    if result.to_commit and not check:
        rows.append(f"To commit that: {result.to_commit}")
    return "\n".join([*rows, *result.notes[:MOST_LISTED], *and_more(result.notes, MOST_LISTED)])


def _headline(result: Synced, check: bool) -> str:
    places = (f"{FOLDER}/" if path.startswith(f"{FOLDER}/") else path for path in result.files)
    files = ", ".join(dict.fromkeys(places))
    if not files:
        return f"{FOLDER}/ is up to date."
    return f"Out of date: {files}. Run `git mem sync` to make these changes." if check else f"Updated {files}"


def _change(sign: str, listed: Listed) -> str:
    row = f"{sign} [{listed.id[:8]}] {title(listed.text, 80)}".rstrip()
    return f"{row} ({listed.reason})" if listed.reason else row


def as_text(report: Report) -> str:
    blocks = [f"warning: {one_line(warning)}" for warning in report.warnings]
    for group, items in _groups(report):
        rows = [f"{_HEADINGS[group]} ({len(items):,})"]
        for item in items:
            notes = "; ".join([item.kind, *filter(None, [", ".join(item.links)])])
            rows.append(f"  [{item.id[:8]}] {one_line(item.text)} ({one_line(notes)})")
            rows += [f"      {label}{one_line(words)}" for label, words in _remarks(group, item)]
            rows += [f"      {row}".rstrip() for evidence in item.evidence for row in _diff(evidence)]
        rows += [f"  {_ADVICE[group]}"] if group in _ADVICE else []
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks) or _NOTHING


def as_markdown(report: Report) -> str:
    """Whatever a branch can choose stands in code, where it can neither link, mention nor hide anything."""
    counts = ", ".join(f"{len(items):,} {_COUNTED.get(group, group)}" for group, items in _groups(report))
    blocks = [f"## Memories: {counts}" if counts else f"## Memories\n\n{_NOTHING}"]
    blocks += [f"**Warning:** {_code(warning)}" for warning in report.warnings[:MOST_LISTED]]
    room, cut = _MARKDOWN_BYTES - len("\n\n".join(blocks).encode()), 0
    for group, items in _groups(report):
        blocks.append(f"### {_HEADINGS[group]}" + (f"\n\n{_ADVICE[group]}" if group in _ADVICE else ""))
        for item in items:
            block = _markdown_item(group, item)
            if len(block.encode()) + 2 > room:
                cut += 1
            else:
                room -= len(block.encode()) + 2
                blocks.append(block)
    if cut:
        blocks.append(f"… and {cut:,} more: run `git mem review`.")
    return "\n\n".join(blocks)


def as_annotations(report: Report) -> str:
    """One workflow command for each place that outdates a memory or touches a rule."""
    rows = []
    for item in (*report.stale, *report.confirmed):
        what = "This outdates memory" if item in report.stale else "This changes the code of confirmed memory"
        for evidence in (evidence for evidence in item.evidence if evidence.freshness == "stale"):
            path = evidence.now.path if evidence.now else evidence.link.path
            rows.append(_annotation(item, what, path, evidence.changed_line()))
    rows += [_annotation(item, "This touches rule", *place) for item in report.rules for place in item.places]
    return "\n".join(rows)


def _annotation(item: Item, what: str, path: str, line: int | None) -> str:
    place = {"file": path, **({"line": str(line)} if line else {}), "title": f"{what} {item.id[:8]}"}
    fields = ",".join(f"{name}={_quoted(value, '%:,')}" for name, value in place.items())
    return f"::warning {fields}::{_quoted(one_line(item.text), '%')}"


def _groups(report: Report) -> list[tuple[str, list[Item]]]:
    return [(group, getattr(report, group)) for group in _HEADINGS if getattr(report, group)]


def _remarks(group: str, item: Item) -> Iterator[tuple[str, str]]:
    """Our words, and then words that are not ours."""
    if item.before not in (None, item.text):
        yield "was: ", item.before or ""
    if item.reason:
        yield "why: ", item.reason
    if item.labels:
        yield "labels: ", item.labels
    for path, line in item.places:
        yield "at: ", f"{path}:{line}" if line else path
    if group in ("added", "changed", "retired") and not item.in_section:
        yield "this is not yet in ", f"{FOLDER}/"


def _markdown_item(group: str, item: Item) -> str:
    notes = "; ".join([item.kind, *filter(None, [", ".join(map(_code, item.links))])])
    rows = [f"- **{item.id[:8]}** {_code(item.text)} ({notes})"]
    rows += [f"  - {label}{_code(words)}" for label, words in _remarks(group, item)]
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


def _code(text: str) -> str:
    text = one_line(text)
    ticks = _ticks(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _quoted(value: str, special: str) -> str:
    return re.sub(f"[{special}\r\n]", lambda found: f"%{ord(found[0]):02X}", value)
