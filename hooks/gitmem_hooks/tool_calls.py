"""What a tool call did, whichever client reports it: which files and lines, which command, and how that ended."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gitmem.delivery.error_lines import states_error
from gitmem.delivery.snapshot import LAST_LINE
from gitmem.upkeep.learning.signs import LOOKUP, PREPARATION

Action = Literal["read", "edit", "shell"]

_PATH_KEYS = (
    *("file_path", "filePath", "notebook_path", "absolute_path", "target_file"),
    *("path", "paths", "files", "include"),
)
_OUTPUT_KEYS = ("error", "error_message", "tool_response", "tool_result", "tool_output")
_EDITING_TOOLS = ("edit", "write", "replace", "patch", "delete", "create")
_PATCH_HEADER = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$"
_SHELL_WORD = r""""([^"\n]+)"|'([^'\n]+)'|([^\s"'|&;<>()=`]+)"""
_CD = r"""\s*cd (["']?)([^"'$~;&|\n]+?)\1 *(?:&&|;|\n)"""
_MOST_SHELL_WORDS = 200
_SED_RANGE = r"\bsed -n ['\"]?(\d{1,9}),(\d{1,9})p"
# As Gemini CLI, Copilot CLI, VS Code and Cursor add it to a command's output.
_EXIT_CODE = r'(?m)(?:^Exit Code:|with (?:exit )?code|"exitCode":) ?[1-9]'
_ENDING_CHARACTERS = 300


class ToolCall(NamedTuple):
    action: Action = "read"
    paths: tuple[str, ...] = ()  # absolute; of a shell command, any word that names a file
    lines: tuple[int, int] | None = None  # that were read, if not all
    command: str = ""  # without its preparation; empty for a mere look-up
    failure: str = ""  # the command's output, if it failed
    line: str = ""  # all that the shell was given
    folder: str = ""  # where it ran


def text(mapping: dict[str, Any], *keys: str) -> str:
    """The first text under any of these keys. In an event, any field may be missing or of another type."""
    return next((found for key in keys for found in texts(mapping.get(key))), "")


def texts(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [item for item in items if isinstance(item, str) and item]


def native_path(path: str) -> str:
    """On Windows, Cursor writes a path as in a URL: `/c:/project`."""
    return path[1:] if path[:1] == "/" and path[2:4] == ":/" else path


def parse(payload: dict[str, Any], event: str, cwd: str) -> ToolCall:
    arguments = payload.get("tool_input")
    if not isinstance(arguments, dict):
        arguments = {"input": arguments}  # Copilot CLI passes a patch bare.
    command = _command(arguments.get("command"))
    named = native_path(text(arguments, "workdir", "dir_path", "working_directory"))
    folder = _entered(os.path.normpath(os.path.join(cwd, named)), command)
    if event in ("pretooluse", "beforetool"):
        return ToolCall("shell", line=command, folder=folder)  # Nothing else has happened yet.
    action, paths = _action(text(payload, "tool_name").lower(), arguments, command, folder)
    if action == "shell" and "turn_id" in payload and not named:
        paths = _without_namesakes(paths, folder)
    absolute = (
        os.path.normpath(os.path.join(folder, native_path(path))) for path in paths if "\0" not in path
    )
    call = ToolCall(action, tuple(dict.fromkeys(absolute)), _lines_read(arguments, command))
    if action != "shell":
        return call
    call = call._replace(line=command, folder=folder)
    command = re.sub(PREPARATION, "", command).strip()
    was_stopped = payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied"
    if was_stopped or re.match(LOOKUP, command):
        return call
    return call._replace(command=command, failure=_failure(payload, event))


def _entered(folder: str, command: str) -> str:
    """Where a command that starts with `cd` goes on. Some clients' `cwd` has followed it already."""
    found = re.match(_CD, command) if "cd " in command else None
    if not found or folder.endswith(os.sep + os.path.normpath(found[2])):
        return folder
    return os.path.normpath(os.path.join(folder, found[2]))


def _command(given: object) -> str:
    """A list of words, such as `["bash", "-c", "make test"]`, keeps its bounds."""
    words = texts(given)
    if len(words) < 2:
        return "".join(words)
    import shlex

    return shlex.join(words)


def _action(tool: str, arguments: dict[str, Any], command: str, folder: str) -> tuple[Action, list[str]]:
    """What the tool does, and to which files."""
    patch = command or text(arguments, "input", "patchText")
    if "*** Begin Patch" in patch:
        return "edit", re.findall(_PATCH_HEADER, patch)
    paths = [path for key in _PATH_KEYS for path in texts(arguments.get(key))]
    paths += _replaced_files(arguments.get("replacements"))
    if command and not paths:
        return "shell", _files_named(command, folder)
    return "edit" if any(verb in tool for verb in _EDITING_TOOLS) else "read", paths


def _replaced_files(replacements: object) -> list[str]:
    """VS Code edits several files in one call."""
    items = replacements if isinstance(replacements, list) else []
    return [path for item in items if isinstance(item, dict) for path in texts(item.get("filePath"))]


def _files_named(command: str, folder: str) -> list[str]:
    words = ["".join(word) for word in re.findall(_SHELL_WORD, command)[:_MOST_SHELL_WORDS]]
    return [word for word in words if os.path.isfile(os.path.join(folder, word))]


def _without_namesakes(names: list[str], folder: str) -> list[str]:
    """Codex does not say where a command ran, so a name counts only if it can mean one file."""
    from gitmem.git.process import Git

    endings = {name: "/" + os.path.normpath(name).replace(os.sep, "/") for name in names}
    if not endings:
        return []
    patterns = [f":(top)*{ending}" for ending in endings.values()]
    listed = Git(Path(folder)).call("ls-files", "-z", "--", *patterns, env={"GIT_LITERAL_PATHSPECS": "0"})
    others = os.fsdecode(listed.stdout).split("\0")
    return [name for name in names if not any(other.endswith(endings[name]) for other in others)]


def _lines_read(arguments: dict[str, Any], command: str) -> tuple[int, int] | None:
    match arguments:
        case {"offset": int(first), "limit": int(count)}:
            return first, first + count
        case {"limit": int(count)}:
            return 1, count
        case {"offset": int(first)} | {"view_range": [int(first), -1]}:
            return first, LAST_LINE
        case (
            {"view_range": [int(first), int(last)]}
            | {"startLine": int(first), "endLine": int(last)}
            | {"start_line": int(first), "end_line": int(last)}
        ):
            return first, last
    printed = re.search(_SED_RANGE, command)
    return (int(printed[1]), int(printed[2])) if printed else None


def _failure(payload: dict[str, Any], event: str) -> str:
    """Codex gives no exit code, and a pipe hides it from any client. So the output's wording counts too."""
    parts = list(_strings([payload.get(key) for key in _OUTPUT_KEYS]))
    output = "\n".join(parts)
    if event == "posttoolusefailure":
        return output or "failed"
    has_exit_code = any(re.search(_EXIT_CODE, part[-_ENDING_CHARACTERS:]) for part in parts)
    if "cursor_version" in payload:
        output = output.replace("\\n", "\n")  # It comes as JSON inside a string.
    return output if has_exit_code or states_error(output) else ""


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
