"""A damaged local file is set aside, so that work goes on. The next command says once what was lost."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import UnionType
from typing import Any

_HOOKS_LOST = "If gitmem's git hooks no longer run, `git mem doctor --fix` restores them. No memory is lost."
_BAD_HOOK_CONFIG = re.compile(
    r"bad config line \d+ in file (.*gitmem/hooks(?:-here|-moved)?\.config)$", re.MULTILINE
)
# The cache is not here: it is written again, and nothing is lost.
_LOST = {
    "local.sqlite": "Use counts, deliveries and logged searches are lost. Memories written here may read as "
    "unapproved until they pass review, and those of the user scope as unchecked until you confirm them. "
    "No memory is lost.",
    "sharing.json": "The list of purges that arrived lately is lost. No memory is lost.",
    "projects.json": "The list of projects is lost. `git mem projects add` puts one back.",
    "installed.json": "The record of what was installed is lost, so `git mem uninstall` may leave some entries.",
    "hooks.config": _HOOKS_LOST,
    "hooks-here.config": _HOOKS_LOST,
    "hooks-moved.config": _HOOKS_LOST,
}


def set_aside(path: Path) -> Path:
    """Returns where the file is now."""
    aside = _aside(path)
    path.replace(aside)
    _untold(path).touch()
    return aside


def set_aside_hook_config(complaint: str, start: Path) -> bool:
    """Git stops at an included file that it cannot parse. True if it complained of ours, and that is gone now."""
    named = _BAD_HOOK_CONFIG.search(complaint)
    if named is None:
        return False
    # A relative path counts from the top of the checkout.
    for folder in (start, *start.parents):
        if (folder / named[1]).exists():
            with suppress(OSError):
                return set_aside(folder / named[1]).exists()
            break
    return False


def read_json(path: Path, types: Mapping[str, type | UnionType]) -> dict[str, Any]:
    """The object in one of our JSON files, whose keys may have these types. Empty if missing or damaged."""
    try:
        content = json.loads(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (ValueError, RecursionError):
        content = None
    if isinstance(content, dict) and all(
        isinstance(content[key], types[key]) for key in content.keys() & types
    ):
        return content
    with suppress(OSError):  # Another process was quicker, or the folder is read-only.
        set_aside(path)
    return {}


def take_notices(*folders: Path) -> list[str]:
    """What nobody has been told yet. Of several callers, one gets each notice."""
    notices = []
    for folder in filter(_has_untold, folders):
        for path in (folder / name for name in _LOST):
            with suppress(OSError):
                _untold(path).unlink()
                notices.append(_notice(path))
    return notices


def all_notices(*folders: Path) -> dict[Path, str]:
    """By the place of each file that was set aside and is still there."""
    paths = (folder / name for folder in folders for name in _LOST)
    return {_aside(path): _notice(path) for path in paths if _aside(path).exists()}


def discard(path: Path) -> None:
    """Delete what was set aside of this file."""
    _aside(path).unlink(missing_ok=True)


def _has_untold(folder: Path) -> bool:
    """A server asks after every call, so this is one look."""
    try:
        return any(name.endswith(".untold") for name in os.listdir(folder))
    except OSError:
        return False


def _notice(path: Path) -> str:
    return f"{path} was damaged, and is set aside as {_aside(path).name}. {_LOST[path.name]}"


def _aside(path: Path) -> Path:
    return path.with_suffix(".damaged")


def _untold(path: Path) -> Path:
    return path.with_suffix(".untold")
