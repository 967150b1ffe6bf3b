"""Signs what a push sends, for a remote that demands signed commits. A save never calls the signer."""

from gitmem.git import packs
from gitmem.git.process import DURABLE
from gitmem.git.repository import Repository
from gitmem.sharing import union
from gitmem.store.ref import Store

_PATIENCE_SECONDS = 20


def signed(store: Store, tip: str, seen: str | None, *, prompts: bool) -> str:
    """If the user signs, one signed commit in place of all that the remote's `seen` lacks. Otherwise `tip`.

    One commit, since each signature can be a touch on a hardware key. The events keep their own history.
    If the signer fails, the remote decides: most take unsigned commits.
    """
    repo = store.repo
    if tip == seen or repo.git.maybe("config", "--type=bool", "commit.gpgSign") != "true":
        return tip
    # After a purge the remote's history must not be a parent.
    parent = seen if seen and union.is_ancestor(repo, seen, tip) else None
    if _all_signed(repo, tip, parent):
        return tip
    command = (*DURABLE, "commit-tree", "-S", "-m", "Share memories", f"{tip}^{{tree}}")
    try:
        done = repo.git.call_within(
            None if prompts else _PATIENCE_SECONDS, *command, *(["-p", parent] if parent else [])
        )
    except TimeoutError:
        return tip
    if done.returncode:
        return tip
    commit = done.stdout.decode().strip()
    with store.locked():
        if store.advance(tip, commit):  # If a save got in between, the next push merges the two.
            packs.note_replaced(repo, tip)
    return commit


def _all_signed(repo: Repository, tip: str, parent: str | None) -> bool:
    commits = repo.git.fields("rev-list", "--header", tip, *([f"^{parent}"] if parent else []))
    return all("\ngpgsig" in commit.partition("\n\n")[0] for commit in commits)
