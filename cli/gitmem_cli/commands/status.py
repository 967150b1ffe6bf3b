"""The summary."""

from typing import TYPE_CHECKING

from gitmem.text import counted, one_line
from gitmem_cli.options import Json, new_app, open_memories
from gitmem_cli.terminal import report

if TYPE_CHECKING:
    from gitmem.status import Status

GROUP = "Every day"
app = new_app()


@app.command()
def status(json: Json = False) -> None:
    """Summarise the memories, and what needs a decision."""
    with open_memories() as memories:
        summary = memories.status()
    report(summary, "\n".join(_rows(summary)), as_json=json)


def _rows(status: "Status") -> list[str]:
    from gitmem.briefing.replies import describe_delivery, describe_sessions
    from gitmem.sharing.summary import describe

    def tally(counts: dict[str, int]) -> str:
        return ", ".join(
            f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1])
        )

    rows = [f"{counted(status.active)}: {tally(status.freshness)}" if status.active else "No memories yet."]
    if status.scopes.keys() - {"team"}:
        rows.append(f"Scopes: {tally(status.scopes)}")
    if status.retired:
        rows.append(f"{status.retired:,} retired (git mem list --all)")
    if stale := status.freshness.get("stale"):
        rows.append(f"{counted(stale)} withheld until confirmed or corrected (git mem check)")
    if status.conflicts:
        rows.append(f"{counted(status.conflicts)} changed by two people at once (git mem conflicts)")
    rows += describe(status.sharing)
    if status.proposals:
        rows.append(
            f"{counted(status.proposals, 'proposal')} from a model to accept or reject (git mem inbox)"
        )
    if status.suggest_prune:
        rows.append("The store is large: git mem prune proposes what could go")
    if status.active:
        rows.append(describe_delivery(status.last_delivery))
    rows += describe_sessions(status.sessions_told)
    rows += [f"{one_line(problem.message)}\n  {problem.hint}" for problem in status.section[:5]]
    if status.skipped:
        rows.append(f"Skipped {counted(len(status.skipped), 'file')} on the ref:")
        rows += [f"  {one_line(path, 80)}: {reason}" for _, path, reason in status.skipped[:5]]
    return rows
