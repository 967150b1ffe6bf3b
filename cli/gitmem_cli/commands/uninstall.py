"""Taking gitmem out again."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from gitmem.review.layout import README
from gitmem.util.errors import GitmemError
from gitmem_cli.options import DryRun, Json, Yes, new_app
from gitmem_cli.plans import Sections, agree, by_owner, name_failures, short
from gitmem_cli.terminal import complain, report

if TYPE_CHECKING:
    from gitmem.setup.uninstalling import Removal

GROUP = "Install"
app = new_app()


@app.command()
def uninstall(
    all_projects: Annotated[bool, Option("--all-projects", help="Leave every listed repository.")] = False,
    delete_memories: Annotated[
        bool,
        Option(
            "--delete-memories", help="Delete the local memories; with --all-projects, the user scope too."
        ),
    ] = False,
    yes: Yes = False,
    dry_run: DryRun = False,
    json: Json = False,
) -> None:
    """Undo setup, init and connect. The memories stay.

    Your clients stay connected until the last repository that was set up is left.
    """
    from gitmem.setup import setting_up, uninstalling
    from gitmem_hooks import installer

    removal = uninstalling.plan_removal(setting_up.checkout(), all_projects=all_projects)
    errors: dict[str, GitmemError] = {}

    def leave(*, write: bool) -> Sections:
        steps: Sections = {}
        errors.clear()
        for root in removal.roots:
            try:
                hooks = installer.uninstall(root, dry_run=not write) if (root / ".git").exists() else []
                steps[str(root)] = hooks + uninstalling.leave(root, memories=delete_memories, write=write)
            except GitmemError as error:  # One damaged repository must not hold the others.
                errors[str(root)] = error
        if all_projects and delete_memories:
            steps["user"] = uninstalling.delete_user_memories(write=write)
        return steps

    steps, changes = leave(write=False), uninstalling.restore_files(removal, write=False)
    sections = {f"{short(Path(place))}:": rows for place, rows in steps.items()} | by_owner(changes)
    text, failed = "", False
    if agree(sections, yes=yes, dry_run=dry_run, json=json, default=not delete_memories):
        planned, steps = _flat(steps), leave(write=True)
        changes = uninstalling.restore_files(removal, write=True)
        failed = name_failures(changes, "Mend it and run `git mem uninstall` again.")
        unplanned = [step for step in _flat(steps) if step not in planned]
        text = "\n".join(["", *unplanned, *_farewell(removal, delete_memories)])
    for place, error in errors.items():
        complain(f"{place}: {error.message}", error.hint)
    document = {"steps": _flat(steps), "changes": changes, "remaining": removal.remaining}
    report(document, "" if failed or errors else text, as_json=json)
    if failed or errors:
        raise Exit(2)


def _flat(steps: Sections) -> list[str]:
    return [f"{place}: {step}" for place, rows in steps.items() for step in rows]


def _farewell(removal: "Removal", deleted_memories: bool) -> list[str]:
    done = "Done." if deleted_memories else "Done. Any memories stay, and `git mem setup` finds them again."
    if any((root / README).is_file() for root in removal.roots):
        done += "\nThe files in .gitmem/ stay, since they are the team's. Deleting that whole folder retires nothing."
    if not removal.remaining:
        return [
            done,
            "The program and the search model remain. If uv installed it: uv tool uninstall git-mem",
        ]
    places = ", ".join(map(short, removal.remaining))
    clients = "" if removal.user_files else " Your clients stay connected for that."
    return [done, f"Still set up: {places}.{clients} To leave them all, add --all-projects."]
