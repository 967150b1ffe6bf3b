"""A tool's arguments: listed briefly, taken as models really send them, and refused in one line."""

import json
from contextlib import suppress
from typing import Any

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import ValidationError

# A comma in one of these separates items. In a path or a sentence it does not.
_COMMA_SEPARATED = ("tags", "untag", "ids", "cites")


def listed_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """What `tools/list` shows. Every tool takes `cwd`, which the server handles for it."""
    lean = _lean(schema)
    lean["properties"]["cwd"] = {"type": "string"}
    return lean


def tidied(tool: str, arguments: dict[str, Any], schema: dict[str, Any]) -> dict[str, Any]:
    """`schema` is the tool's, as listed. A null or empty value counts as not given."""
    known = schema["properties"]
    given = {name: value for name, value in arguments.items() if value not in (None, "", [])}
    # Some models fill in every argument, so an empty value clears a label only if the call sets nothing else.
    if tool == "label" and given.keys() <= {"ids", "cwd"}:
        given |= {name: value for name, value in arguments.items() if value in ("", []) and name != "cwd"}
    # The SDK drops unknown arguments, so a misspelt `file` would save a memory with no link.
    unknown = sorted(given.keys() - known.keys())
    if unknown:
        raise ToolError(f"{tool} has no argument {unknown[0]!r}. It takes: {', '.join(known)}.")
    kept = {name: arguments[name] for name in schema.get("required", ()) if name in arguments} | given
    return {name: _as_type(name, value, known[name]) for name, value in kept.items()}


def complaint(tool: str, error: ValidationError) -> str:
    problems = {".".join(map(str, problem["loc"])): problem["msg"] for problem in error.errors()}
    return f"{tool} was not run. " + " ".join(f"{name}: {message}." for name, message in problems.items())


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """Without the titles, empty defaults and nulls that would cost context in every session."""
    options = [option for option in schema.get("anyOf", ()) if option != {"type": "null"}]
    lean = schema | options[0] if len(options) == 1 else dict(schema)
    if len(options) == 1:
        del lean["anyOf"]
    lean.pop("title", None)
    if not lean.get("default"):
        lean.pop("default", None)
    if "properties" in lean:
        lean["properties"] = {name: _lean(inner) for name, inner in lean["properties"].items()}
    return lean


def _as_type(name: str, value: Any, schema: dict[str, Any]) -> Any:
    match schema.get("type"), value:
        case "array", str():
            return _as_type(name, _as_list(name, value), schema)
        case "array", list():
            items = [item for item in value if item not in (None, "")]
            return [_as_type(name, item, schema.get("items", {})) for item in items]
        case "array", int() | dict():
            return _as_type(name, [value], schema)
        case "string", [only]:
            return _as_type(name, only, schema)
        case "string", int() if not isinstance(value, bool):
            return str(value)  # An id may be all digits.
    return value


def _as_list(name: str, value: str) -> list[Any]:
    if value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            parsed = json.loads(value)
            return parsed if isinstance(parsed, list) else [parsed]
    return [item.strip() for item in value.split(",")] if name in _COMMA_SEPARATED else [value]
