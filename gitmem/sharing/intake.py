"""Takes in what plain git fetched. A pull that brings only memories fires no hook, so every operation looks."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitmem.core.workspace import Workspace
from gitmem.sharing import state
from gitmem.store.ref import Store
from gitmem.util.errors import GitmemError
from gitmem.util.waiting import BusyError


def take_in(ws: Workspace) -> None:
    """A failed merge is no error: what is here already stays readable, and `status` tells what went wrong."""
    if state.erasure_due(ws.repo).exists():
        with suppress(GitmemError, OSError):
            finish_purge(ws, ws.scopes.here())
    remote = state.waiting(ws.repo)
    if not remote:
        return
    from gitmem.sharing import transfer

    store, fetched = ws.scopes.here(), ws.repo.resolve(remote.tracking)
    with updating_cache(ws, store):
        try:
            transfer.absorb(store, remote, fetched, prompts=False)
        except BusyError:
            raise  # No failure to record: the next operation tries again.
        except (GitmemError, OSError) as error:
            with suppress(OSError):
                state.save(
                    ws.repo, state.load(ws.repo)._replace(merged=fetched, failure=str(error) or repr(error))
                )


def finish_purge(ws: Workspace, store: Store) -> None:
    """Remove what this clone still has of the memories that the store marks as purged."""
    from gitmem.core.usage import forget_queries
    from gitmem.sharing import union

    ws.cache.catch_up()
    forget_queries(ws)
    union.erase(store)


@contextmanager
def updating_cache(ws: Workspace, store: Store) -> Iterator[None]:
    """Whatever is merged inside, also before an error, reaches the cache; and a purge reaches the query log."""
    from gitmem.core.usage import forget_queries

    before = state.load(store.repo).purged
    try:
        yield
    finally:
        ws.cache.catch_up()
        if state.load(store.repo).purged.keys() - before.keys():
            forget_queries(ws)
