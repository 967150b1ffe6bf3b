"""Changing the user's files so that each change can be taken back.

Undoing removes our entries from the file as it is then, so later edits by the user or the client survive.
What removal cannot know (a missing final newline, an empty file, a repaired command) is kept as one small
patch, which applies only if nothing else has changed. No copy of a file is kept: they hold API keys.
"""

import hashlib
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gitmem.git import user_files
from gitmem.setup.config_file import ConfigFile, ConfigItem
from gitmem.util.files import remove_drafts
from gitmem.util.places import user_data_dir

STATE = "installed.json"
Record = dict[str, Any]
Chosen = Callable[[str, Path | None], bool]


@dataclass(frozen=True)
class Wanted:
    """Entries that a file should hold or, with `text`, a whole file."""

    path: Path
    owner: str  # a client's name, or "shell"
    what: str
    root: Path | None = None  # the project, for a file inside one
    entries: tuple[ConfigItem, ...] = ()
    blank: str = "{}\n"
    text: str | None = None


class FileOutcome(NamedTuple):
    """`kept` is a choice of the user's that stands; `skipped` is a failure. Both have a reason."""

    path: Path
    action: Literal["create", "edit", "delete", "unchanged", "kept", "skipped"]
    owner: str
    what: str
    reason: str = ""

    @property
    def writes(self) -> bool:
        return self.action in ("create", "edit", "delete")


def records() -> dict[str, Record]:
    return dict(user_files.load_state(STATE).get("files", {}))


def owners(root: Path | None) -> set[str]:
    """Those for whom that project's files were changed or, with no `root`, the user's."""
    there = (record for record in records().values() if record["root"] == (root and str(root)))
    return {owner for record in there for owner in record["owners"]}


def set_up() -> list[Path]:
    """Return the repositories in which `setup` ran."""
    return [Path(root) for root in user_files.load_state(STATE).get("set_up", [])]


def connected_projects() -> list[Path]:
    return [Path(record["root"]) for record in records().values() if record["root"]]


def mark_set_up(root: Path, marked: bool) -> None:
    with user_files.changing_state(STATE) as state:
        others = [other for other in state.get("set_up", []) if other != str(root)]
        state["set_up"] = [*others, str(root)] if marked else others


def plan(wanted: Iterable[Wanted]) -> list[FileOutcome]:
    state = user_files.load_state(STATE)
    return [_install(one, state, write=False) for one in wanted]


def apply(wanted: Iterable[Wanted]) -> list[FileOutcome]:
    """Each file is read again, since a running client may have saved it while the plan was on screen."""
    with user_files.changing_state(STATE) as state:
        return [_install(one, state, write=True) for one in wanted]


def undo(chosen: Chosen, *, write: bool) -> list[FileOutcome]:
    """Take back what was done for each (owner, project) that `chosen` accepts."""
    if not write or not user_data_dir().exists():
        return _undo_all(records(), chosen, write=False)
    with user_files.changing_state(STATE) as state:
        known = state.setdefault("files", {})
        folders = {Path(folder) for record in known.values() for folder in record["folders"]}
        outcomes = _undo_all(known, chosen, write=True)
        user_files.remove_empty(list(folders))
        # A folder made for one file may now be held by another, which inherits it.
        for key, record in known.items():
            record["folders"] = [str(folder) for folder in Path(key).parents if folder in folders]
    return outcomes


def _install(wanted: Wanted, state: dict[str, Any], *, write: bool) -> FileOutcome:
    outcome = FileOutcome(wanted.path, "unchanged", wanted.owner, wanted.what)
    try:
        key = str(wanted.path.resolve())
        before, old = user_files.read(wanted.path), state.setdefault("files", {}).get(key)
        if write and old and wanted.owner not in old["owners"]:
            old["owners"].append(wanted.owner)
        if wanted.text is None:
            after, undoing = _with_entries(wanted, before, old)
        elif before is None or (old and _is_ours(before, old)):
            after, undoing = wanted.text, _whole_file(wanted.text, before)
        elif _digest_lines(before) == _digest_lines(wanted.text):
            return outcome
        else:
            return outcome._replace(action="kept", reason="It was edited, or is not from gitmem")
        if after == before:
            return outcome
        if before is not None and not os.access(wanted.path, os.W_OK):
            raise ValueError("It is read-only")
        if write:
            _write(wanted, after, _record(wanted, old) | undoing, state)
    except (OSError, ValueError) as error:
        return outcome._replace(action="skipped", reason=user_files.reason(error))
    return outcome._replace(action="create" if before is None else "edit")


def _whole_file(text: str, before: str | None) -> Record:
    return {"created": True, "digest": _digest_lines(text), "replaces": before and _digest_lines(before)}


def _is_ours(text: str, record: Record) -> bool:
    """For a file that we write whole. After a kill it may still have the text that we meant to replace."""
    return _digest_lines(text) in (record.get("digest"), record.get("replaces"))


def _write(wanted: Wanted, text: str, record: Record, state: dict[str, Any]) -> None:
    """The record goes first, so that `uninstall` knows of the change whenever we are killed."""
    path = wanted.path.resolve()
    changed = {**state["files"], str(path): record}
    user_files.save_state(STATE, {**state, "files": changed})
    remove_drafts(path.parent)
    user_files.write(path, text, private=wanted.root is None and wanted.text is None)
    state["files"] = changed


def _record(wanted: Wanted, old: Record | None) -> Record:
    folders = [str(folder) for folder in user_files.missing_folders(wanted.path)]
    return {
        "name": wanted.path.name,
        "what": wanted.what,
        "root": wanted.root and str(wanted.root),
        "owners": old["owners"] if old else [wanted.owner],
        "folders": sorted({*folders, *(old["folders"] if old else [])}),
    }


def _with_entries(wanted: Wanted, before: str | None, old: Record | None) -> tuple[str, Record]:
    """The text that the file should have, and what undoing that needs to know."""
    original = _without(old, before) if old and before is not None else before
    record: Record = {"name": wanted.path.name, "blank": wanted.blank, "created": original is None}
    for kind in ("entries", "containers"):
        record[kind] = list(old[kind]) if old else []
    config = ConfigFile(wanted.path, before, wanted.blank)
    for entry in wanted.entries:
        depth = config.add(entry)
        if depth is not None:
            record["entries"].append(list(entry.keys))
            record["containers"] += [list(entry.keys[: end + 1]) for end in range(depth, len(entry.keys))]
    bare = _remove_entries(record, config.text)
    record["digest"] = _digest(bare)
    record["patch"] = _patch(bare, original or "")
    return config.text, record


def _undo_all(known: dict[str, Record], chosen: Chosen, *, write: bool) -> list[FileOutcome]:
    """A file goes back, and leaves `known`, once no owner needs it."""
    outcomes = []
    for key, record in list(known.items()):
        root = Path(record["root"]) if record["root"] else None
        staying = [owner for owner in record["owners"] if not chosen(owner, root)]
        if staying:
            record["owners"] = staying
            continue
        outcomes.append(_undo(Path(key), record, write=write))
        if outcomes[-1].action != "skipped":
            del known[key]
    return [outcome for outcome in outcomes if outcome.action != "unchanged"]


def _undo(path: Path, record: Record, *, write: bool) -> FileOutcome:
    outcome = FileOutcome(path, "unchanged", record["owners"][0], record["what"])
    try:
        if write:
            remove_drafts(path.parent)
        before = user_files.read(path)
        if before is None:
            return outcome
        if "entries" not in record and not _is_ours(before, record):
            return outcome._replace(action="kept", reason="It was edited")
        after = _without(record, before) if "entries" in record else None
        if after == before:
            return outcome
        if write and after is None:
            path.unlink()
        elif write and after is not None:
            user_files.write(path, after)
    except (OSError, ValueError) as error:
        return outcome._replace(action="skipped", reason=user_files.reason(error))
    return outcome._replace(action="delete" if after is None else "edit")


def _without(record: Record, text: str) -> str | None:
    """Return the file as it would be had we never touched it. None means that there would be no file."""
    bare = _remove_entries(record, text)
    if record["created"] and "".join(bare.split()) in ("", "".join(record["blank"].split())):
        return None
    if record["created"] or _digest(bare) != record["digest"]:
        return bare
    start, end, original = record["patch"]
    return f"{bare[:start]}{original}{bare[end:]}"


def _remove_entries(record: Record, text: str) -> str:
    config = ConfigFile(Path(record["name"]), text)
    untouched = config.text
    for keys in reversed(record["entries"]):
        config.remove(tuple(keys))
    for keys in reversed(record["containers"]):
        config.remove_if_empty(tuple(keys))
    return text if config.text == untouched else config.text


def _patch(text: str, original: str) -> tuple[int, int, str]:
    start = _same_start(text, original)
    tail = _same_start(text[start:][::-1], original[start:][::-1])
    return start, len(text) - tail, original[start : len(original) - tail]


def _same_start(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (these are texts, not paths)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _digest_lines(text: str) -> str:
    """A checkout that changes line ends has not edited the file."""
    return _digest(text.replace("\r\n", "\n"))
