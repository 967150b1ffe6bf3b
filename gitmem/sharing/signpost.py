"""A ref on the code's remote which says that the memories are kept elsewhere, so that nobody publishes them there.

It is one empty commit, and gives no address. Our fetch refspec matches its name, so a plain fetch brings it to
clones that were set up before it. The clone that puts it up keeps a copy, which outlasts `uninstall`.
"""

from collections.abc import Collection

from gitmem.git import remotes
from gitmem.git.remotes import BRANCH, ELSEWHERE, SIGNPOST, Remote
from gitmem.git.repository import Repository
from gitmem.sharing import transport, union
from gitmem.util.errors import InputError

REFS = (SIGNPOST, BRANCH + ELSEWHERE)  # the second for a host that takes only branches


def require_none(repo: Repository, name: str, listed: Collection[str] = ()) -> None:
    """Stop if this clone knows of one on that remote, or the refs just `listed` there hold one."""
    if any(ref in listed for ref in REFS) or any(map(repo.resolve, _copies(name))):
        raise InputError(
            f"This project keeps its memories in a private repository, and not on {name}.",
            hint="Ask the team for its URL, and run `git mem init --remote URL`. "
            f"If the team has decided to publish them: `git mem init --remote {name}`.",
        )


def find(repo: Repository, name: str, *, prompts: bool) -> dict[str, str]:
    return transport.list_refs(repo, name, *REFS, prompts=prompts)


def put_up(repo: Repository, name: str | None, *, prompts: bool) -> None:
    """In this clone, and on that remote."""
    if not repo.resolve(SIGNPOST):
        repo.move_ref(SIGNPOST, union.commit(repo, {}, None, [], "Memories are kept elsewhere"), None)
    if name is None:
        return
    try:
        transport.push(repo, name, None, SIGNPOST, SIGNPOST, None, prompts=prompts)
    except transport.RefusedError:
        if not remotes.has_branches(repo, name):
            raise  # A host may make its first branch the default one.
        transport.push(repo, name, None, REFS[1], SIGNPOST, None, prompts=prompts)


def take_down(repo: Repository, name: str, *, is_there: bool, prompts: bool) -> None:
    for ref, tip in find(repo, name, prompts=prompts).items() if is_there else ():
        transport.push(repo, name, None, ref, "", tip, prompts=prompts)
    for ref in _copies(name):
        if copy := repo.resolve(ref):
            repo.move_ref(ref, None, copy)


def _copies(name: str) -> list[str]:
    branch = REFS[1].replace("refs/heads/", f"refs/remotes/{name}/")
    return [SIGNPOST, Remote.at(name, "").tracking + ELSEWHERE, branch]
