"""A guest as text."""

from datetime import UTC, datetime

from gitmem.sharing.guests.copies import Guest
from gitmem.util.text import counted, one_line


def line(guest: Guest) -> str:
    days = (datetime.now(UTC) - datetime.fromisoformat(guest.fetched)).days
    age = f"{counted(days, 'day')} ago" if days else "today"
    links = f"links checked at {guest.commit[:8]}" if guest.commit else "links not checked"
    row = f"{guest.name}: {counted(guest.memories)} from {guest.url} (fetched {age}; {links})"
    if guest.error:
        row += f"\n  Not updated, so that copy stays in use: {one_line(guest.error)}"
    return row
