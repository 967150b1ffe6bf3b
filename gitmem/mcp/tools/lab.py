"""The lab notebook."""

from gitmem.collections.lab import notebook, recording, replies
from gitmem.mcp.server import Server


def register(server: Server) -> None:
    @server.writes
    def lab_new(
        name: str,
        question: str,
        criterion: str | None = None,
        command: str | None = None,
        seed: str | None = None,
        cites: list[str] | None = None,
        replaces: str | None = None,
    ) -> str:
        """Start a series of measurements. Set the criterion for success before you measure."""
        design = recording.Design(question, criterion, command, seed, cites=cites or (), replaces=replaces)
        with server.workspace() as ws:
            return replies.shown(recording.start(ws, name, design))

    @server.writes
    def lab_edit(
        name: str, criterion: str | None = None, status: str | None = None, reason: str | None = None
    ) -> str:
        """Change a series. status: planned, running, paused, done or abandoned. Once measured, a new
        criterion needs a reason."""
        design = recording.Design(criterion=criterion, status=status)
        with server.workspace() as ws:
            return replies.shown(recording.revise(ws, name, design, reason=reason))

    @server.writes
    def lab_measure(
        name: str, values: list[str], replaces: str | None = None, reason: str | None = None
    ) -> str:
        """Add one measurement, as values like latency=12.5ms. replaces: the id of a wrong one."""
        with server.workspace() as ws:
            return replies.measured(*recording.measure(ws, name, values, replaces=replaces, reason=reason))

    @server.writes
    def lab_result(
        name: str, verdict: str, conclusion: str | None = None, files: list[str] | None = None
    ) -> str:
        """Judge a series: met, not-met, inconclusive or observation. With files, the result also becomes a
        memory that goes stale with that code."""
        with server.workspace() as ws:
            return replies.concluded(
                recording.conclude(ws, name, verdict, conclusion=conclusion, files=files or ())
            )

    @server.reads
    def lab_show(name: str) -> str:
        """Read a series with its measurements and history."""
        with server.workspace() as ws:
            return replies.shown(notebook.one(ws, name))

    @server.reads
    def lab_list(pattern: str = "*", compare: bool = False) -> str:
        """List the series that match, and what needs attention. compare=true gives a table of their values."""
        with server.workspace() as ws:
            found = notebook.matching(ws, pattern)
        return replies.table(notebook.compare(found)) if compare else replies.listed(found)
