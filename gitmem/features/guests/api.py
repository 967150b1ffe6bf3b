"""Other repositories' memories, read-only."""

from datetime import UTC, datetime

from gitmem.features.guests import copies
from gitmem.features.guests.copies import Guest as Guest
from gitmem.memories import Memories, current
from gitmem.text import counted, one_line


def add(memories: Memories, name: str, url: str, *, code: bool = True) -> Guest:
    """With `code`, its default branch is fetched too, and its links are judged against that."""
    with current(memories) as ws:
        return copies.add(ws, name, url, code=code)


def update(memories: Memories, *names: str) -> list[Guest]:
    """Fetch these guests again; by default, all."""
    with current(memories) as ws:
        return [copies.update(ws, name) for name in names or [guest.name for guest in copies.listed(ws)]]


def remove(memories: Memories, name: str) -> Guest:
    with current(memories) as ws:
        return copies.remove(ws, name)


def listed(memories: Memories) -> list[Guest]:
    with current(memories) as ws:
        return copies.listed(ws)


def line(guest: Guest) -> str:
    days = (datetime.now(UTC) - datetime.fromisoformat(guest.fetched)).days
    age = f"{counted(days, 'day')} ago" if days else "today"
    links = f"links checked at {guest.commit[:8]}" if guest.commit else "links not checked"
    row = f"{guest.name}: {counted(guest.memories)} from {guest.url} (fetched {age}; {links})"
    return row + (
        f"\n  Not updated, so that copy stays in use: {one_line(guest.error)}" if guest.error else ""
    )
