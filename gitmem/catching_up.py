"""What runs before every operation. When nothing has moved, it must cost next to nothing."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gitmem.core.workspace import Workspace
from gitmem.review.taking_in import take_in_review
from gitmem.sharing import intake
from gitmem.upgrade import lists
from gitmem.upgrade.clone import upgrade_clone

if TYPE_CHECKING:
    from gitmem.review.syncing import Synced


def take_in(ws: Workspace) -> None:
    intake.take_in(ws)
    ws.cache.catch_up()
    upgrade_clone(ws)
    take_in_review(ws, lists.listed_at)


def sync(
    ws: Workspace, ids: Sequence[str] = (), *, all: bool = False, check: bool = False, folder: bool = False
) -> "Synced":
    """Write review's files, with those that an upgrade asks for."""
    from gitmem.review import syncing

    done = syncing.sync(ws, ids, all=all, check=check, pointer=folder, moving=lists.moved_list(ws))
    take_in(ws)
    return done
