"""Templates, in which every value is text: markup is escaped, and invisible characters are spelled out."""

from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined

from gitmem.core.arrivals import TRIGGERS
from gitmem.core.memory import KINDS
from gitmem.core.scopes import SCOPES
from gitmem.dashboard import hints
from gitmem.dashboard.texts import differing, prose
from gitmem.util.text import counted, one_line, printable

_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def ago(time: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(time)).total_seconds()
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now" if seconds > -60 else time[:10]


def person(identity: str) -> str:
    return identity.partition(" <")[0] or identity


def _visible(value: object) -> object:
    return printable(value) if type(value) is str else value


TEMPLATES = Environment(
    loader=PackageLoader("gitmem.dashboard"),
    autoescape=True,
    finalize=_visible,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(prose=prose, differing=differing, hint=hints.for_page)
TEMPLATES.filters.update(ago=ago, person=person, counted=counted, line=one_line, number="{:,}".format)
TEMPLATES.globals.update(KINDS=KINDS, SCOPES=SCOPES, TRIGGERS=TRIGGERS)
