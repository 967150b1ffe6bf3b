"""Templates and their filters. Every value is text: markup is escaped, and invisible characters are spelled out."""

import re
from datetime import UTC, datetime
from difflib import SequenceMatcher
from functools import lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from gitmem.core.arrivals import TRIGGERS
from gitmem.core.memory import KINDS
from gitmem.core.scopes import SCOPES
from gitmem.util.text import counted, one_line, printable

_IN_BACKTICKS = re.compile(r"(?<!`)(`[^`\n]+`)(?!`)")
_WORD = re.compile(r"\s*(?:[\w`]+|\S)")  # with the space before it
_ALIKE = 0.4  # With less in common, marks would cover nearly everything.
_CONTEXT = 30  # words that stay on each side of a difference
_HINTS_BY_WHAT_THEY_NAME = {
    'Give "files"': "Press Edit to link the code that it rests on now, or press Discard.",
    "with -f": "Under Links, name the code that it rests on now. If there is none, press Discard.",
    "git mem restore": "Press Restore on its page first.",
    "--scope private": "Link a tracked file, or choose the scope private for a new memory.",
    "Leave out --scope": "Choose the first option under “Save as”.",
    "--allow-secret": "Say where the secret is kept instead. If it is none, save it in a terminal with --allow-secret.",
    "current folder": "Write a file's path from the repository's root: path, path:10-25 or path::Symbol.",
    "git mem list --all": "Search for it in Browse. If a teammate wrote it, press Pull in Overview.",
    "git mem inbox` lists": "The inbox shows what waits now.",
    "With no path, `git mem import`": "Check the path. Leave it empty to find this project's notes.",
}
_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def prose(text: str) -> Markup:
    """Every character stays, since whoever decides must read what an agent gets. Backticks mark code."""
    return Markup(_IN_BACKTICKS.sub(r"<code>\1</code>", str(escape(printable(text)))))


@lru_cache(maxsize=256)
def differing(text: str, other: str) -> Markup:
    """`text`, with the words marked that `other` lacks. Long stretches that both have are cut."""
    own, theirs = (_WORD.findall(printable(each)) for each in (text, other))
    matcher = SequenceMatcher(None, own, theirs)
    if text == other or matcher.ratio() < _ALIKE:
        return escape(printable(text))
    parts = []
    for change, start, end, _, _ in matcher.get_opcodes():
        words = "".join(own[start:end])
        if change == "equal":
            parts.append(escape(_shortened(own[start:end])))
        elif words:
            parts.append(
                Markup("{}<mark>{}</mark>").format(words.removesuffix(words.lstrip()), words.lstrip())
            )
    return Markup("").join(parts)


def _shortened(shared: list[str]) -> str:
    is_long = len(shared) > 3 * _CONTEXT
    return "".join([*shared[:_CONTEXT], " […]", *shared[-_CONTEXT:]] if is_long else shared)


def hint_for_page(hint: str) -> str:
    """The library's hints name commands and flags. Where a page has a control for the same thing, name that."""
    return next((ours for named, ours in _HINTS_BY_WHAT_THEY_NAME.items() if named in hint), hint)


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
TEMPLATES.filters.update(prose=prose, differing=differing, hint=hint_for_page)
TEMPLATES.filters.update(ago=ago, person=person, counted=counted, line=one_line, number="{:,}".format)
TEMPLATES.globals.update(KINDS=KINDS, SCOPES=SCOPES, TRIGGERS=TRIGGERS)
