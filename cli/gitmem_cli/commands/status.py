"""The summary."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gitmem.util.text import and_more, counted, one_line
from gitmem_cli.commands.doctor import missing_hooks
from gitmem_cli.options import Json, new_app, open_memories
from gitmem_cli.terminal import report

if TYPE_CHECKING:
    from gitmem.status import Status

GROUP = "Every day"
app = new_app()
_SHOWN = 5


@app.command()
def status(json: Json = False) -> None:
    """Summarise the memories, and what needs a decision."""
    with open_memories() as memories:
        summary = memories.status()
        root = memories.root
    rows = _rows(summary)
    if root and not json and (summary.active or summary.sharing.remote):
        rows += missing_hooks(root)
    report(summary, "\n".join(rows), as_json=json)


def _rows(status: "Status") -> list[str]:
    from gitmem.delivery.replies import describe_delivery, describe_sessions
    from gitmem.sharing.summary import describe

    rows = [*_counts(status), *_decisions(status), *_review(status), *describe(status.sharing)]
    if status.active:
        rows.append(describe_delivery(status.last_delivery))
    rows += describe_sessions(status.sessions_told)
    rows += [f"{one_line(problem.message)}\n  {problem.hint}" for problem in status.section[:_SHOWN]]
    rows += and_more(status.section, _SHOWN, " (git mem doctor)")
    if status.skipped:
        rows.append(f"Skipped {counted(len(status.skipped), 'file')} on the ref:")
        rows += [f"  {one_line(path, 80)}: {reason}" for _, path, reason in status.skipped[:_SHOWN]]
    return rows


def _counts(status: "Status") -> Iterator[str]:
    yield f"{counted(status.active)}: {_tally(status.freshness)}" if status.active else "No memories yet."
    if status.scopes.keys() - {"team"}:
        yield f"Scopes: {_tally(status.scopes)}"
    if status.retired:
        yield f"{status.retired:,} retired (git mem list --all)"


def _decisions(status: "Status") -> Iterator[str]:
    from gitmem.upkeep.inbox.queue import DUE
    from gitmem.upkeep.inbox.replies import heading

    for queue in filter(status.inbox.get, DUE):
        commands = "git mem inbox, or git mem settle" if queue in ("stale", "touched") else "git mem inbox"
        yield f"{heading(queue, status.inbox[queue])} ({commands})"
    if status.suggest_prune:
        yield "The store is large: git mem prune proposes what could go"


def _review(status: "Status") -> Iterator[str]:
    marked, listed, on_branches, *_ = status.review
    if not status.is_reviewed and status.scopes.get("team") and status.sharing.remote:
        yield "Memories are not reviewed. To review them in pull requests: git mem sync"
    if marked:
        yield f"{counted(len(marked))} marked for your next commit (to commit that alone: git mem sync)"
    if listed:
        yield f"{counted(len(listed))} on this branch, approved once merged and pushed (git mem review)"
    for branch, ids in on_branches[:_SHOWN]:
        place = f"{counted(len(ids))} on {one_line(branch)}"
        yield f"{place}, approved once committed there and merged (git mem show {_some(ids)})"
    yield from and_more(on_branches, _SHOWN, " branches")


def _tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1]))


def _some(ids: Sequence[str]) -> str:
    return " ".join(id[:8] for id in ids[:_SHOWN])
