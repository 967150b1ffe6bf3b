"""Times are stored as UTC strings of one width, so that they sort as text."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from gitmem.util import limits
from gitmem.util.errors import InputError

_latest = datetime.min.replace(tzinfo=UTC)


def timestamp(moment: datetime) -> str:
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="microseconds") + "Z"


def now() -> str:
    """The time, later at each call, so that a batch keeps its order."""
    global _latest
    _latest = max(datetime.now(UTC), _latest + timedelta(microseconds=1))
    return timestamp(_latest)


def has_passed(day: str | None) -> bool:
    return day is not None and "" < day < today()


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def parse_time(written: str, *, end_of_day: bool = False) -> str:
    """Read a date as people write it. Without a zone it is UTC; one with two readings is refused."""
    if ":" in written:
        with suppress(ValueError, OverflowError):
            return timestamp(datetime.fromisoformat(written))
    from dateutil import parser

    hint = "Write it as 2026-03-05 or 2026-03-05T14:30:00Z."
    clock = (23, 59, 59, 999_999) if end_of_day and ":" not in written else (0, 0, 0, 0)
    limits.require_within(len(written), limits.LABEL_CHARACTERS, "characters in a date", hint=hint)
    # Two defaults expose a missing year, month or day; the two orders expose 03/05/2026.
    first, second = datetime(2000, 1, 1, *clock), datetime(2004, 3, 3, *clock)
    # dateutil reads GMT+3 as POSIX does, three hours west. People mean east.
    plain = re.sub(r"(?i)\b(?:GMT|UTC)\s*(?=[+-]\d)", "", written)
    try:
        readings = [
            timestamp(parser.parse(plain, default=default, dayfirst=dayfirst, tzinfos=_offset))
            for default, dayfirst in ((first, False), (second, False), (first, True))
        ]
    except (ValueError, ArithmeticError):
        raise InputError(f"{written[:60]!r} is not a date.", hint=hint) from None
    if readings[0] != readings[1]:
        raise InputError(f"The date {written!r} lacks a year, month or day.", hint=hint)
    if readings[0] != readings[2] and not written.strip()[:4].isdigit():
        raise InputError(
            f"The date {written!r} is ambiguous: it could be {readings[0][:10]} or {readings[2][:10]}.",
            hint=hint,
        )
    return readings[0]


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """A zone's name alone does not say where it is: CST stands for three zones, and IST for three more."""
    if zone and seconds is None:
        raise InputError(
            f"The time zone {zone} is unknown.",
            hint="Give its offset, as in 2026-03-05T14:30:00-08:00, or UTC.",
        )
    return seconds
