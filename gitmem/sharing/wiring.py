"""The configuration that ties a store to one remote: a fetch refspec, and the address that was agreed to.

Never `remote.<name>.push`: with it, `git push` would stop pushing code.
"""

from gitmem.git import remotes
from gitmem.git.remotes import MEMORIES_ONLY, TRACKING, Remote, is_memories_only
from gitmem.git.repository import Repository
from gitmem.sharing import state
from gitmem.util.errors import InputError

ADDED_REMOTE = "gitmem"  # the name of a remote that `init` was given by its URL
_ADDRESS = "gitmem.address"
_HEAD = "+HEAD"  # what git fetches from a remote that has no refspec


def pick(repo: Repository, name: str | None = None) -> str | None:
    """The remote to share through. None if there is none, or no obvious one."""
    names = list(remotes.urls(repo))
    if name is not None and name not in names:
        hint = f"Use one of {', '.join(names)}." if names else "Add it first: `git remote add NAME URL`."
        raise InputError(f"There is no remote {name!r}.", hint=hint)
    if name:
        return name
    chosen = remotes.chosen(repo)
    if chosen:
        return chosen.name
    if "origin" in names:
        return "origin"
    return names[0] if len(names) == 1 else None


def address(repo: Repository, name: str) -> str:
    """Where git fetches that remote from now."""
    return remotes.address(repo, repo.git.text("ls-remote", "--get-url", "--", name))


def agreed_address(repo: Repository, remote: Remote) -> str:
    return repo.config().get(_ADDRESS, [""])[-1] or address(repo, remote.name)


def is_wired(repo: Repository, remote: Remote) -> bool:
    is_agreed = repo.config().get(_ADDRESS) == [address(repo, remote.name)]
    return remotes.chosen(repo) == remote and is_agreed and not lacks_refspec(repo, remote.name)


def lacks_refspec(repo: Repository, name: str) -> bool:
    """As in a bare clone. If ours became its only one, `git pull` would no longer fetch the code."""
    refspecs = repo.config().get(f"remote.{name}.fetch", ())
    needs_one = repo.root is not None and not is_memories_only(repo, name)
    return needs_one and all(TRACKING in refspec for refspec in refspecs)


def wire(repo: Repository, remote: Remote, *, memories_only: bool = False) -> None:
    if memories_only:
        repo.git.run("config", "--local", f"remote.{remote.name}.{MEMORIES_ONLY}", "true")
    if not is_wired(repo, remote):
        unwire(repo, keep=remote.name)
        repo.git.run("config", "--local", _ADDRESS, address(repo, remote.name))
        if lacks_refspec(repo, remote.name):
            repo.git.run("config", "--local", "--add", f"remote.{remote.name}.fetch", _HEAD)
        repo.git.run("config", "--local", "--add", f"remote.{remote.name}.fetch", remote.refspec)


def unwire(repo: Repository, *, keep: str | None = None) -> None:
    """`keep` names the remote that is about to be wired again."""
    for name in remotes.urls(repo):
        refspecs = f"remote.{name}.fetch"
        if any(TRACKING in value for value in repo.config().get(refspecs, ())):
            repo.git.run("config", "--local", "--unset-all", refspecs, f":{TRACKING}|^[+]HEAD$")
        if name != keep and is_memories_only(repo, name):
            repo.git.run("config", "--local", "--unset-all", f"remote.{name}.{MEMORIES_ONLY}")
            if name == ADDED_REMOTE and refspecs not in repo.config():
                repo.git.run("config", "--local", "--remove-section", f"remote.{name}")
    if _ADDRESS in repo.config():
        repo.git.run("config", "--local", "--unset-all", _ADDRESS)
    for ref, tip in remotes.local_refs(repo, TRACKING).items():
        repo.move_ref(ref, None, tip)
    state.forget_push(repo)


def has_traces(repo: Repository) -> bool:
    return bool(remotes.chosen(repo) or _ADDRESS in repo.config() or remotes.local_refs(repo, TRACKING))


def require_unmoved(repo: Repository, remote: Remote) -> None:
    now, then = address(repo, remote.name), agreed_address(repo, remote)
    if now != then:
        raise InputError(
            f"{remote.name} is now {now}, but memories are shared through {then}.",
            hint="To share them there instead, run `git mem init`.",
        )


def push_url(repo: Repository, remote: Remote) -> str | None:
    """None if pushing to the remote by name reaches the agreed address and no other, such as a fork."""
    agreed = agreed_address(repo, remote)
    urls = repo.git.text("remote", "get-url", "--push", "--all", "--", remote.name).splitlines()
    allowed = [url for url in urls if remotes.address(repo, url) == agreed]
    if allowed == urls and f"remote.{remote.name}.mirror" not in repo.config():
        return None
    return allowed[0] if allowed else remotes.urls(repo)[remote.name]
