"""Everything that a program may rely on, one line each."""

import asyncio
import inspect
from pathlib import Path

import gitmem
from gitmem.dashboard.server import _application
from gitmem.mcp.server import build
from gitmem.util import errors
from promises import reference

SNAPSHOT = Path(__file__).with_name("surface.txt")
# Objects whose keys are the user's own words or counts.
_MAPS = ("freshness", "scopes", "kinds", "agents", "left_out", "values", "why", "details", "collections")


def lines(printed):
    """`printed` holds each command's JSON documents."""
    fields = (
        line for name, documents in printed.items() for line in _fields(f"json {name}: ", documents, "")
    )
    return {*_commands(), *_tools(), *_python(), *_routes(), *fields}


def _commands():
    for _, name, command in reference.commands():
        yield f"command {name}"
        arguments = [param for param in command.params if param.param_type_name == "argument"]
        yield from (f"command {name}: argument {number + 1}" for number in range(len(arguments)))
        for option in (param for param in command.params if param not in arguments):
            value = "" if option.is_flag else " VALUE"
            yield from (f"command {name}: {flag}{value}" for flag in option.opts + option.secondary_opts)


def _tools():
    default = reference.tools()
    for tool_set in (None, *reference.TOOL_SETS):
        for name, tool in (reference.tools(tool_set) if tool_set else default).items():
            if not (tool_set and name in default):
                head, schema = f"tool {tool_set or 'default'}/{name}", tool.input_schema
                # A new required argument would break callers, so the required ones stand together.
                yield f"{head}({', '.join(schema.get('required', ()))})"
                yield from (
                    f"{head}: {key} {value.get('type', 'any')}" for key, value in schema["properties"].items()
                )
    yield from (
        f"prompt {prompt.name}" for prompt in asyncio.run(build(None, reference.TOOL_SETS).list_prompts())
    )


def _python():
    from gitmem.core.history import Story
    from gitmem.core.recall import Recall
    from gitmem.memories import Saved
    from gitmem.status import Status

    for public in (*(getattr(gitmem, name) for name in gitmem.__all__), Saved, Status, Story, Recall):
        yield f"python {public.__name__}"
        for name in (name for name in vars(public) if not name.startswith("_")):
            member, head = getattr(public, name), f"python {public.__name__}.{name}"
            if not inspect.isroutine(member):
                yield head
                continue
            parameters = [p for p in inspect.signature(member).parameters.values() if p.name != "self"]
            yield f"{head}({', '.join(p.name for p in parameters if p.kind is not p.KEYWORD_ONLY)})"
            yield from (f"{head}: {p.name}" for p in parameters if p.kind is p.KEYWORD_ONLY)
    yield from (f"error {error.code}" for error in vars(errors).values() if hasattr(error, "code"))


def _routes():
    routes = (route for route in _application(None).routes if hasattr(route, "methods"))
    return (f"route {min(route.methods)} {route.path}" for route in routes)


def _fields(head, value, path):
    if isinstance(value, list):
        for item in value:
            yield from _fields(head, item, path and f"{path}[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in _MAPS:
        # A memory has the same fields wherever it stands, so they are listed once.
        is_memory = value.keys() >= set(gitmem.Memory._fields)
        if is_memory:
            yield f"{head}{path or '.'} is a memory"
        for key, item in value.items():
            shared = is_memory and key in gitmem.Memory._fields
            inner_head, inner = ("json memory: ", f".{key}") if shared else (head, f"{path}.{key}")
            yield inner_head + inner
            if key not in ("anchor", "events"):  # The stored format has tests of its own.
                yield from _fields(inner_head, item, inner)
