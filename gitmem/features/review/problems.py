"""What is wrong with the section, here or on the default branch."""

from typing import NamedTuple

from gitmem.cache import queries
from gitmem.core.approval import Default, default_branch
from gitmem.core.workspace import Workspace
from gitmem.features.review.adopting import objection
from gitmem.features.review.flow import position
from gitmem.features.review.records import records_of, said_by
from gitmem.section.document import SectionError
from gitmem.section.files import in_commit, on_disk, read_section
from gitmem.section.lines import Line
from gitmem.section.markers import FILE, has_section
from gitmem.text import counted


class Problem(NamedTuple):
    message: str
    hint: str


def problems(ws: Workspace) -> list[Problem]:
    default = default_branch(ws)
    key = (default, ws.cache.generation, position(ws))
    if not isinstance(kept := ws.memo.get("section problems"), tuple) or kept[0] != key:
        kept = ws.memo["section problems"] = (key, _on_default_branch(ws, default))
    found: list[Problem] = list(kept[1])
    try:
        if ws.repo.root:
            read_section(on_disk(ws.repo.root))
    except SectionError as error:
        if not any(error.message in problem.message for problem in found):
            found.append(Problem(error.message, error.hint))
    return found


def outdated(ws: Workspace) -> list[Problem]:
    """Agents read the section as it stands, so its wrong lines matter before the next commit mends them."""
    from gitmem.features.review.syncing import sync

    if ws.repo.root is None or not has_section(ws.repo.root):
        return []
    try:
        due = sync(ws, check=True)
    except SectionError:
        return []  # `problems` names it.
    if not (wrong := len(due.changed) + len(due.removed)):
        return []
    return [Problem(f"{FILE} has {counted(wrong, 'outdated line')}.", "Run `git mem sync` and commit that.")]


def _on_default_branch(ws: Workspace, default: Default) -> list[Problem]:
    where, lost = f"On {default.branch}", position(ws).lost
    try:
        section = read_section(in_commit(ws.repo, default.commit))
    except SectionError as error:
        return [Problem(f"{where}: {error.message} Until it is repaired, no memory is approved.", error.hint)]
    if lost:
        what = f"commit {lost[:8]} {'emptied' if section else 'removed'} the gitmem section of {FILE}"
        message = f"{where}, {what}. No memory was retired, and none is approved."
        return [Problem(message, "Revert that change, or run `git mem sync --all`.")]
    if section is None:
        return []
    found = []
    if section.overflow is None and f"`{section.main.overflow}`" in section.main.render():
        message = (
            f"{where}, {section.overflow_path} is missing or has no markers. Its memories are unapproved."
        )
        found.append(Problem(message, "Restore and commit it, or run `git mem sync --all`."))
    purged = queries.purged_ids(ws.cache)
    for path, document in ((section.path, section.main), (section.overflow_path, section.overflow)):
        for line in document.lines if document else ():
            if line.id in purged:
                message = f"{where}, {path} still has the line of the purged memory {line.id[:8]}"
                found.append(Problem(message, "Run `git mem sync` and merge that. History keeps the text."))
            elif document and (cause := objection(line)) and not _is_known(ws, line):
                # By number, since it may hold a secret.
                number = document.before.count("\n") + sum(
                    above.source.count("\n") + 1 for above in document.lines[: document.lines.index(line)]
                )
                message = f"{where}, line {number + 1} of {path} was not taken in: {cause}."
                found.append(Problem(message, "Correct or delete that line."))
    return found


def _is_known(ws: Workspace, line: Line) -> bool:
    return said_by(line, records_of(ws, [line.id]).get(line.id)) is not None
