"""Finding out why gitmem does not work."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from gitmem.util.text import counted
from gitmem_cli.options import Json, new_app
from gitmem_cli.terminal import report, say, show_progress

if TYPE_CHECKING:
    from gitmem.setup.checks import Check

GROUP = "Install"
app = new_app()


@app.command()
def doctor(
    fix: Annotated[bool, Option("--fix", help="Apply the fixes that lose nothing.")] = False,
    json: Json = False,
) -> None:
    """Check the installation, and say how to fix each fault.

    Exits 1 if there is a fault.
    """
    from gitmem.setup.doctor import examine

    checks = []
    for check in examine(_git_hooks, fix=fix, progress=show_progress):
        checks.append(check)
        if not json:
            say(f"{check.status:<8}{check.name:<15}{check.detail}")
            if check.fix:
                say(f"{'':<23}fix: {check.fix}")
    faults, warnings = (sum(check.status == status for check in checks) for status in ("fault", "warning"))
    summary = f"\n{counted(faults, 'fault')}, {counted(warnings, 'warning')}."
    fixable = sum(check.repair is not None for check in checks)
    if fixable and not fix:
        summary += f" `git mem doctor --fix` mends {fixable}."
    report({"ok": not faults, "checks": checks}, summary, as_json=json)
    if faults:
        raise Exit(1)


def missing_hooks(root: Path) -> list[str]:
    """For `status`, since a hook that does not run cannot say so itself."""
    from gitmem.setup.client_checks import out_of_date

    rows, hooks, clients = [], _git_hooks(root), out_of_date(root)
    if hooks.status == "warning":
        rows.append("The git hooks are not installed (git mem init)")
    elif hooks.status == "fault":
        rows.append("The git hooks are missing or out of date (git mem doctor --fix)")
    if clients:
        rows.append(f"The server or hooks of {', '.join(clients)} are out of date (git mem doctor --fix)")
    return rows


def _git_hooks(root: Path) -> "Check":
    from gitmem.setup.checks import Check
    from gitmem_hooks import installer

    found = installer.inspect(root)
    if not found.problems:
        return Check("git hooks", "ok", "installed")
    if not found.installed:
        return Check(
            "git hooks", "warning", "not installed, so `git push` shares no memories", "git mem init"
        )
    return Check(
        "git hooks", "fault", "; ".join(found.problems), "git mem init", lambda: installer.install(root)
    )
