"""The instruction files that a client puts before its agent by itself. A hook need not repeat them.

In doubt a file counts as not loaded: a rule that is said twice does less harm than one that is never said.
"""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

_CLAUDE_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_COPILOT_FILES = (".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md")
_CODEX_BYTES = 32 * 2**10  # It cuts off the rest.
_IMPORT_HOPS = 4
_INERT = re.compile(r"```.*?```|<!--.*?-->", re.DOTALL)
_IMPORT = re.compile(r"(?<!\S)@(\S*\w)")
# For each client, its folders of rules, and the front matter without which it does not load one unasked.
_CLAUDE_RULES = {".claude/rules/": ""}
_COPILOT_RULES = {".github/instructions/": r"(?m)^applyTo: *\S"}
_RULE_FOLDERS = {
    "claude-code": _CLAUDE_RULES,
    "cursor": {".cursor/rules/": r"(?m)^(alwaysApply: *true|globs:( *\S{3}|\s+- ))"},
    "copilot-cli": _COPILOT_RULES,
    "vscode": _COPILOT_RULES | _CLAUDE_RULES,
}


class LoadedFiles:
    def __init__(self, root: Path, cwd: Path, client: str) -> None:
        self._root, self._client = root, client
        cwd = Path(os.path.realpath(cwd))
        self._from_cwd = [folder for folder in (cwd, *cwd.parents) if folder.is_relative_to(root)] or [root]
        self._known: dict[str, bool] = {}

    def include(self, paths: Collection[str]) -> bool:
        """Whether the client loads any of these, at the start or when its agent gets to the files they are for."""
        for path in set(paths) - self._known.keys():
            self._known[path] = self._is_rule(path) or self._root / path in self._reached(path)
        return any(self._known[path] for path in paths)

    def _is_rule(self, path: str) -> bool:
        folders = _RULE_FOLDERS.get(self._client, {})
        return any(
            path.startswith(f) and re.search(needed, _text(self._root / path))
            for f, needed in folders.items()
        )

    def _reached(self, path: str) -> set[Path]:
        """With what those files import or are links to: CLAUDE.md is often no more than a way to AGENTS.md."""
        files = {Path(os.path.realpath(file)) for file in self._named(self._root.joinpath(path).parent)}
        for _ in range(_IMPORT_HOPS if self._client in ("claude-code", "gemini-cli") else 0):
            files |= {imported for file in files for imported in _imports(file)}
        return files

    def _named(self, nested: Path) -> list[Path]:
        """The files that the client looks for, down to its own folder and, for most, in a `nested` one."""
        root, folders = self._root, [*self._from_cwd, nested]
        match self._client:
            case "claude-code":
                has_own = any((root / name).exists() for name in _CLAUDE_FILES)
                return _in(folders, *_CLAUDE_FILES) + ([] if has_own else _in(self._from_cwd, "AGENTS.md"))
            case "codex":
                return _for_codex(self._from_cwd)
            case "gemini-cli":
                settings = "".join(_text(home / ".gemini/settings.json") for home in (root, Path.home()))
                return _in(folders, "GEMINI.md") + (
                    _in(folders, "AGENTS.md") if '"AGENTS.md"' in settings else []
                )
            case "cursor":
                return [*_in(folders, "AGENTS.md"), root / ".cursorrules"]
        return _in([root], *_COPILOT_FILES)


def _for_codex(folders: list[Path]) -> list[Path]:
    each = (_in([folder], "AGENTS.override.md", "AGENTS.md") for folder in folders)
    files = [override if override.exists() else usual for override, usual in each]
    return files if sum(len(_text(file).encode()) for file in files) <= _CODEX_BYTES else []


def _in(folders: list[Path], *names: str) -> list[Path]:
    return [folder / name for folder in folders for name in names]


def _imports(file: Path) -> Iterator[Path]:
    for name in _IMPORT.findall(_INERT.sub("", _text(file))):
        if "\0" not in name:
            yield Path(os.path.realpath(file.parent / name))


def _text(file: Path) -> str:
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    except OSError:
        return ""
