"""Tells of guards at the action: before an agent's command, after its edit, and at a commit."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.git.repository import Repository

if TYPE_CHECKING:
    from gitmem.core.guards import Addition
    from gitmem.core.workspace import Workspace
    from gitmem.git.patches import Hunk

_MOST_PLACES = 3


class Guards(NamedTuple):
    """Those of one record, as reviewed. Whether its memory may be delivered is asked only when one matches."""

    number: int
    on_command: Sequence[str]
    on_code: Sequence[str]
    globs: Sequence[str]


def stored(ws: "Workspace") -> list[Guards]:
    from gitmem.core.scopes import SCOPES
    from gitmem.review.standing import reviewed
    from gitmem.store.cache import queries

    flagged = queries.select(ws.cache, scopes=SCOPES, terms=[("flag", ["guarded"])])
    entries = (review.entry for review in reviewed(ws, queries.load(ws.cache, flagged)))
    return [
        Guards(entry.number, *(entry.record.labels[name] for name in Guards._fields[1:])) for entry in entries
    ]


def at_command(guards: Iterable[Guards], line: str) -> list[int]:
    """The records that have a guard for something that this shell line runs."""
    from gitmem.util.shell_lines import runs

    return [one.number for one in guards if any(runs(line, command) for command in one.on_command)]


def at_edit(repo: Repository, guards: Iterable[Guards], paths: Sequence[str]) -> dict[int, list["Addition"]]:
    """What the uncommitted changes to these files add, by the record that guards it."""
    guards = [one for one in guards if one.on_code]
    if not guards or not paths:
        return {}
    from gitmem.core.guards import held_in
    from gitmem.git import patches

    # Reading a file is quicker than asking git for its changes.
    paths = [path for path in paths if held_in(repo, path, (text for one in guards for text in one.on_code))]
    return _added(guards, patches.uncommitted(repo, paths)) if paths else {}


def at_commit(repo: Repository, guards: Iterable[Guards]) -> dict[int, list["Addition"]]:
    """The same for the staged change. A merge brings lines that were told of when they were written."""
    guards = [one for one in guards if one.on_code]
    if not guards or (repo.git_dir / "MERGE_HEAD").exists():
        return {}
    from gitmem.git import patches

    return _added(guards, patches.between(repo, "--cached"))


def refusal(lines: Sequence[str]) -> str:
    return "\n".join(
        [
            "gitmem: this command was not run, because of a rule of this project:",
            *lines,
            "Keep to the rule. If it does not apply here, run the command again and it will go through.",
        ]
    )


def warning(line: str, added: Sequence["Addition"]) -> str:
    """`line` quotes the memory."""
    from gitmem.util.text import one_line

    places = [one_line(f"{path}:{number} adds `{guard}`") for path, number, guard in added[:_MOST_PLACES]]
    more = f" and {len(added) - _MOST_PLACES:,} more" if len(added) > _MOST_PLACES else ""
    return f"{', '.join(places)}{more}. Check that against this rule:\n{line}"


def _added(guards: Iterable[Guards], hunks: Sequence["Hunk"]) -> dict[int, list["Addition"]]:
    from gitmem.core.guards import Diff

    diff = Diff(hunks)
    found = {
        one.number: [new for text in one.on_code for new in diff.additions(text, one.globs)] for one in guards
    }
    return {number: added for number, added in found.items() if added}
