"""What runs before every operation. When nothing has moved, it must cost next to nothing."""

from gitmem.core.workspace import Workspace
from gitmem.review.taking_in import take_in_review
from gitmem.sharing import intake


def take_in(ws: Workspace) -> None:
    intake.take_in(ws)
    ws.cache.catch_up()
    take_in_review(ws)
