"""Long work tells its caller how far it is; the library itself never prints."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[str, int, int], None]  # what, done, total


def track(
    items: Iterable[T], what: str, total: int, progress: Progress | None, *, step: int = 500
) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        yield item
        if progress and total >= step and (done % step == 0 or done == total):
            progress(what, done, total)
