"""The one commit that a push sends. The local commits never travel: they reach every event, and quote them."""

from contextlib import suppress

from gitmem.git import packs
from gitmem.git.process import DURABLE
from gitmem.git.repository import Repository
from gitmem.sharing import union
from gitmem.sharing.outgoing import Outgoing

_PATIENCE_SECONDS = 20


def commit(repo: Repository, tip: str, seen: str | None, outgoing: Outgoing, *, prompts: bool) -> str:
    """What may go of `tip`, on top of the remote's `seen`."""
    # After a purge the remote's history must not be a parent.
    parents = [seen] if seen and union.is_ancestor(repo, seen, tip) else []
    unsigned = union.commit(repo, outgoing.kept_back, tip, parents, packs.SHARED_SUBJECT)
    if repo.git.maybe("config", "--type=bool", "commit.gpgSign") != "true":
        return unsigned
    command = ["commit-tree", "-S", "-m", packs.SHARED_SUBJECT, *(f"-p{parent}" for parent in parents)]
    with suppress(TimeoutError):
        seconds = None if prompts else _PATIENCE_SECONDS
        done = repo.git.call(*DURABLE, *command, f"{unsigned}^{{tree}}", seconds=seconds)
        if not done.returncode:
            return done.stdout.decode().strip()
    return unsigned  # If the signer fails, the remote decides: most take unsigned commits.
