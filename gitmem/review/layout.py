"""Where review's files are, and what a hook can tell about them without loading the library."""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress

from gitmem.git.default_branch import default_branch
from gitmem.git.repository import Repository, file_stamp
from gitmem.git.settings import Settings

AGENTS_FILE = "AGENTS.md"
FOLDER = ".gitmem"
README = f"{FOLDER}/README.txt"  # A project has review if it has this file.
# Git renames a branch's settings with it and deletes them with it, so its marks follow it and no namesake.
PLACE_KEY = "branch.{}.gitmemplace"
_MARKS_CHANGED = "gitmem/marks-changed"
_NOTHING_MARKED = "gitmem/cache/nothing-marked"


def has_folder(repo: Repository) -> bool:
    return repo.root is not None and os.path.isfile(f"{repo.root}/{README}")


def worktree_name(repo: Repository) -> str:
    """Tells a clone's worktrees apart, and gives nothing away."""
    return "main" if repo.git_dir == repo.common_dir else f"{zlib.crc32(os.fsencode(repo.git_dir.name)):08x}"


def places_of_branch(repo: Repository, branch: str) -> list[str]:
    return [branch.encode(errors="replace").decode(), *repo.config().get(PLACE_KEY.format(branch), ())]


def branch_place(repo: Repository) -> str:
    """Tells the current branch from others, and from an earlier one of its name."""
    return places_of_branch(repo, repo.current_branch() or "")[-1]


def marks_stamp(repo: Repository) -> str:
    """Changes whenever a mark does."""
    return str(file_stamp(repo.common_dir / _MARKS_CHANGED))


def renew_marks_stamp(repo: Repository) -> None:
    with suppress(OSError):  # Some sandboxes keep `.git` read-only.
        (repo.common_dir / _MARKS_CHANGED).write_bytes(os.urandom(4))


def basis(repo: Repository) -> list[str | None]:
    """What decides which memories stand here, besides the store. The last is HEAD's commit."""
    place = branch_place(repo)
    return [default_branch(repo).commit, marks_stamp(repo), str(has_folder(repo)), place, repo.head().commit]


def is_same_basis(repo: Repository, known: list[str | None]) -> bool:
    """`known` is a `basis` with HEAD's folder added. Most commits leave that alone."""
    *before, commit, tree = known
    *now, head = basis(repo)
    return now == before and (head == commit or folder_tree(repo, head) == tree)


def folder_tree(repo: Repository, commit: str | None) -> str | None:
    """The id of the folder's tree. This does not read its long list of files."""
    return commit and repo.git.maybe("rev-parse", "--quiet", "--verify", f"{commit}:{FOLDER}")


def may_need_files(repo: Repository, staged: Iterable[str]) -> bool:
    """False if pre-commit found nothing marked, and neither the marks nor review's files have changed since."""
    agents_file = Settings(repo).text("agentsFile") or AGENTS_FILE
    if any(path == agents_file or path.startswith(f"{FOLDER}/") for path in staged):
        return True
    try:
        return (repo.common_dir / _NOTHING_MARKED).read_bytes() != _state(repo)
    except OSError:
        return True


def note_nothing_marked(repo: Repository) -> None:
    with suppress(OSError):
        (repo.common_dir / _NOTHING_MARKED).write_bytes(_state(repo))


def _state(repo: Repository) -> bytes:
    settings = {key: value for key, value in repo.config().items() if key.startswith("gitmem.")}
    return ascii(
        (marks_stamp(repo), worktree_name(repo), repo.head().branch, has_folder(repo), settings)
    ).encode()
