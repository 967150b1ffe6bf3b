"""Finds series by name or pattern."""

from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase

from gitmem.collections.lab.series import Series, read_series
from gitmem.core.lookup import Filter, find, listed
from gitmem.core.scopes import SCOPES
from gitmem.core.views import View, views
from gitmem.core.vocabulary import clean_label
from gitmem.core.workspace import Workspace
from gitmem.store.cache import queries
from gitmem.util import dates
from gitmem.util.errors import InputError

COLLECTION = "lab"
QUIET_DAYS = 14


def clean_name(name: str) -> str:
    name = clean_label(name, "name").lower()
    if set(name) & set("*?[] "):
        raise InputError(
            f"The name {name!r} holds a space or a pattern character.", hint="Write it like vision/lr-3."
        )
    return name


def named(ws: Workspace, name: str) -> View | None:
    """The series of this name, also a forgotten one. An id tells apart two of one name in different scopes."""
    terms = [("key", [clean_name(name)])]
    numbers = queries.select(ws.cache, collection=COLLECTION, scopes=SCOPES, retired=True, terms=terms)
    if not numbers and name.startswith(f"{COLLECTION}#"):
        return find(ws, name)
    return min(views(ws, numbers), key=lambda view: view.memory.state != "active", default=None)


def find_series(ws: Workspace, name: str) -> View:
    view = named(ws, name)
    if view is None:
        raise InputError(
            f"There is no series {name!r}.", hint="`git mem lab list` shows them; `lab new` starts one."
        )
    if view.memory.state != "active":
        raise InputError(
            f"The series {name!r} is forgotten.", hint=f"Run `git mem restore {view.memory.short_id}`."
        )
    return view


def matching(ws: Workspace, pattern: str = "*", quiet_days: int = QUIET_DAYS) -> list[Series]:
    """By name."""
    if not 0 <= quiet_days <= 36_500:
        raise InputError(f"{quiet_days} is not a number of days.", hint=f"The default is {QUIET_DAYS}.")
    quiet_before = dates.timestamp(datetime.now(UTC) - timedelta(days=quiet_days))
    every = [read_series(view, quiet_before) for view in listed(ws, Filter(collection=COLLECTION))]
    found = []
    for series in sorted(every, key=lambda series: series.name):
        if fnmatchcase(series.name, pattern.lower()):
            later = [other.name for other in every if series.name in other.replaces]
            found.append(series._replace(replaced_by=later, attention=[] if later else series.attention))
    return found


def one(ws: Workspace, name: str) -> Series:
    view = find_series(ws, name)
    return next(series for series in matching(ws) if series.id == view.memory.id)
