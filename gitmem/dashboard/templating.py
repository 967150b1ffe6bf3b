"""Templates, in which every value is text: markup is escaped, and invisible characters are spelled out."""

import re
from datetime import UTC, datetime

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from gitmem.dashboard.census import KINDS, SCOPES
from gitmem.text import counted, one_line, printable

_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def prose(text: str) -> Markup:
    """The one piece of Markdown that is drawn: `code`."""
    return Markup(re.sub(r"(?<!`)`([^`\n]+)`(?!`)", r"<code>\1</code>", str(escape(printable(text)))))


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
TEMPLATES.filters.update(
    prose=prose, ago=ago, person=person, counted=counted, line=one_line, number="{:,}".format
)
TEMPLATES.globals.update(KINDS=KINDS, SCOPES=SCOPES)
