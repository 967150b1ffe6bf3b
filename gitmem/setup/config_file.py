"""A client's configuration file in memory, and how gitmem's entries go in and come out."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.setup import jsonc, toml
from gitmem.setup.jsonc import Keys
from gitmem.upgrade import FORMER_HOOK_COMMAND
from gitmem.util.programs import find_program, locate_program

BOM = "\ufeff"
_OUR_PROGRAM = re.compile(
    r"""(?:^|[\s/\\"'!])git(?:-|\s+)mem(?:\.exe)?["']?\s+(?:mcp|hook)\b""", re.IGNORECASE
)
_ADDED_FOLDER = r"""PATH="\$PATH":'?([^']*?)'? """


class ConfigItem(NamedTuple):
    """A server under its name, or (below `hooks`) one item of an event's list."""

    keys: Keys
    value: dict[str, Any]
    replace: bool = False  # point a working server at this entry's command too


def command_line(entry: Any) -> list[str]:
    """Return the words that a server or hook entry runs."""
    words: list[str] = []
    for part in (entry.get("command"), entry.get("args")) if isinstance(entry, dict) else ():
        words += [str(word) for word in (part if isinstance(part, list) else [part]) if word is not None]
    return words


def runs_gitmem(entry: Any) -> bool:
    return bool(_OUR_PROGRAM.search(" ".join(command_line(entry))))


def _hooks_in(item: Any) -> list[tuple[Keys, Any]]:
    """An item of an event's list is a hook, or a group of them. Each comes with its keys below the item."""
    group = item.get("hooks") if isinstance(item, dict) else None
    if isinstance(group, list):
        return [(("hooks", position), hook) for position, hook in enumerate(group)]
    return [((), item)]


def is_another_installation(command: str, ours: str) -> bool:
    """Whether it names, by its full path, a git-mem that is not `ours`. An upgrade may have left that behind."""
    found, wanted = locate_program(command), locate_program(ours)
    if not (found and wanted and os.path.isabs(command) and os.path.isabs(ours)):
        return False
    return Path(found).stem == "git-mem" and not os.path.samefile(found, wanted)


def _is_outdated(command: str, wanted: str) -> bool:
    """A hook's command as the first release wrote it, or ours with a folder that lacks this installation."""
    if re.fullmatch(FORMER_HOOK_COMMAND, command):
        return True
    added, ours = re.match(rf'{_ADDED_FOLDER}git -c "alias.gitmem=', command), re.match(_ADDED_FOLDER, wanted)
    if added is None:
        return False
    program = find_program("git-mem", [added[1]])
    return not program or bool(ours and is_another_installation(program, os.path.join(ours[1], "git-mem")))


class ConfigFile:
    """Every method raises ValueError, with the reason, for a file that must be left alone."""

    def __init__(self, path: Path, text: str | None, blank: str = "{}\n") -> None:
        self._syntax = toml if path.suffix == ".toml" else jsonc
        self._bom = BOM if text and text.startswith(BOM) else ""
        self._body = (text or "").removeprefix(BOM)
        if self._syntax is jsonc:
            if self._body.strip() in ("", "{}") and self._body.strip() != blank.strip():
                self._body = blank
            elif jsonc.only_comments(self._body):
                self._body += "\n" + blank
        if not isinstance(self._syntax.parse(self._body), dict):
            raise ValueError("It does not hold a JSON object")

    @property
    def text(self) -> str:
        return self._bom + self._body

    def get(self, keys: Keys) -> Any:
        value = self._syntax.parse(self._body)
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def has(self, keys: Keys) -> bool:
        return bool(self._our_hooks(keys)) if keys[0] == "hooks" else runs_gitmem(self.get(keys))

    def add(self, entry: ConfigItem) -> int | None:
        """Put the entry in. Return how many of its keys led somewhere before, or None if it was there."""
        keys, is_hook = entry.keys, entry.keys[0] == "hooks"
        if self.has(keys):
            if is_hook:
                self._renew_command(entry)
            else:
                self._repair(entry)
            return None
        for depth in range(len(keys)):
            found = self.get(keys[: depth + 1])
            if found is None:
                value: Any = [entry.value] if is_hook else entry.value
                for key in reversed(keys[depth + 1 :]):
                    value = {key: value}
                self._put(keys[: depth + 1], value)
                return depth
            if depth + 1 < len(keys) and not isinstance(found, dict):
                raise ValueError(f"Its `{keys[depth]}` is not an object")
        if not is_hook:
            raise ValueError("It has a server named gitmem that runs another program")
        if not isinstance(found, list):
            raise ValueError(f"Its `{keys[-1]}` is not a list")
        self._put((*keys, len(found)), entry.value)
        return len(keys)

    def remove(self, keys: Keys) -> None:
        if keys[0] != "hooks":
            if self.has(keys):
                self._delete(keys)
            return
        while self._our_hooks(keys):
            self._delete(self._our_hooks(keys)[0])

    def remove_if_empty(self, keys: Keys) -> None:
        if self.get(keys) in ({}, []):
            self._delete(keys)

    def _repair(self, entry: ConfigItem) -> None:
        """Correct the command, and add the variables that it needs. Any other field is the user's."""
        found = self.get(entry.keys)
        program, ours = command_line(found)[0], command_line(entry.value)[0]
        if entry.replace or not locate_program(program):
            for key in ("command", "args"):
                if key in entry.value and found.get(key) != entry.value[key]:
                    self._put((*entry.keys, key), entry.value[key])
        elif is_another_installation(program, ours):
            is_list = isinstance(found["command"], list)
            self._put((*entry.keys, "command"), [ours, *found["command"][1:]] if is_list else ours)
        passed = found.get("env_vars")
        if isinstance(passed, list):
            missing = [name for name in entry.value.get("env_vars", ()) if name not in passed]
            if missing:
                self._put((*entry.keys, "env_vars"), passed + missing)

    def _renew_command(self, entry: ConfigItem) -> None:
        wanted = entry.value.get("hooks", [entry.value])[0]["command"]
        for index, item in enumerate(self.get(entry.keys)):
            for keys, hook in _hooks_in(item):
                command = str(hook.get("command")) if runs_gitmem(hook) else wanted
                if command != wanted and _is_outdated(command, wanted):
                    self._put((*entry.keys, index, *keys, "command"), wanted)

    def _our_hooks(self, keys: Keys) -> list[Keys]:
        found: list[Keys] = []
        items = self.get(keys)
        for index, item in enumerate(items if isinstance(items, list) else []):
            hooks = _hooks_in(item)
            ours = [below for below, hook in hooks if runs_gitmem(hook)]
            if ours:
                # The user may have put a hook of their own into our group.
                found.append((*keys, index) if len(ours) == len(hooks) else (*keys, index, *ours[0]))
        return found

    def _put(self, keys: Keys, value: Any) -> None:
        self._body = self._syntax.put(self._body, keys, value)

    def _delete(self, keys: Keys) -> None:
        self._body = self._syntax.delete(self._body, keys)
