"""Each command, flag and MCP tool that the manual shows is run here, so none can break or vanish unseen."""

import json
import re
import shlex
import sys
from itertools import count

from promises import reference
from promises.calls import COMMAND_LINES, TOOL_CALLS
from promises.tour import ANSWER, Tour
from support import Project

# These serve until they are stopped, or read their input. Each has tests of its own.
RUN_ELSEWHERE = ("mcp", "ui", "hook", "demo")


class Placeholders:
    """Fills in each `{name}` of calls.py with what the method of that name gives."""

    def __init__(self, tour):
        self.tour = tour
        self.memories = tour.project.open()
        self.numbers = count(1)

    def fill(self, text):
        return re.sub(r"\{(\w+)\}", lambda found: getattr(self, found[1])(), text)

    def id(self):
        return self.memories.remember(f"Shelf {next(self.numbers)} holds spare parts").memory.id

    def stale(self):
        name = f"LIMIT_{next(self.numbers)}"
        self.tour.project.write({f"{name}.py": f"{name} = 100\n"})
        saved = self.memories.remember(f"{name} is 100", files=[f"{name}.py::{name}"])
        self.tour.project.write({f"{name}.py": f"{name} = 200\n"})
        return saved.memory.id

    def proposed(self):
        return self.tour.vpn

    def related(self):
        return f"{self.tour.retries} {self.tour.timeout}"

    def remote(self):
        return self.tour.remote.root.as_posix()

    def empty_remote(self):
        return Project.create(self.tour.folder / "empty.git", "--bare").root.as_posix()

    def model(self):
        """A command that gives every question the same answer."""
        insight = f"Aisle {next(self.numbers)} needs more shelves"
        (answer := self.tour.folder / "answer.json").write_text(json.dumps(ANSWER | {"insight": insight}))
        return shlex.quote(shlex.join([sys.executable, "-m", "json.tool", answer.as_posix()]))

    def finding(self):
        text = f"Paper {next(self.numbers)} finds nothing new"
        return self.tour.mem("archive add", text, "--source", "10.1000/184", "--evidence", "full")["id"]

    def measured(self):
        return self.tour.mem("lab measure", "net/1", "latency=30s")["measurements"][-1]["id"]

    def proposal(self):
        before = self._proposals()
        self.tour.mem("collide", self.id(), self.id(), "--with", *shlex.split(self.model()))
        return (self._proposals() - before).pop()

    def _proposals(self):
        return {proposal["id"] for proposal in self.tour.mem("inbox", "-n", 100)["proposals"]}


def call_the_tools(tour, placeholders):
    tool_sets = [word for name in reference.TOOL_SETS for word in ("--tools", name)]
    with tour.project.mcp(*tool_sets) as client:
        for tool, arguments in TOOL_CALLS:
            filled = json.loads(placeholders.fill(json.dumps(arguments)))
            assert client.call(tool, cwd=str(tour.project.root), **filled)


def never_run(command_lines):
    """The documented commands and flags that none of these lines has."""
    for _, name, command in reference.commands():
        if command.hidden or name in RUN_ELSEWHERE:
            continue
        words = name.split()
        used = {word for line in command_lines if line[: len(words)] == words for word in line}
        if not used:
            yield name
        for option in command.params:
            is_documented_flag = option.param_type_name == "option" and not option.hidden
            if is_documented_flag and option.name != "json" and used.isdisjoint(option.opts):
                yield f"{name} {max(option.opts, key=len)}"


def test_each_command_flag_and_tool_runs(tmp_path):
    tour = Tour(tmp_path).fill_the_stores()
    tour.project.write({"empty.jsonl": "", "latency.csv": "latency\n1.5\n"})
    placeholders = Placeholders(tour)

    for line in COMMAND_LINES.strip().splitlines():
        tour.run(shlex.split(placeholders.fill(line)))
    call_the_tools(tour, placeholders)
    tour.run_the_rest()

    missing = list(never_run(tour.command_lines))
    assert not missing, f"use {', '.join(missing)} in COMMAND_LINES, in tests/promises/calls.py"


def test_each_tool_is_called_with_each_argument():
    called = {(tool, name) for tool, arguments in TOOL_CALLS for name in (*arguments, "cwd")}
    tools = reference.tools(*reference.TOOL_SETS)
    offered = {(tool.name, name) for tool in tools.values() for name in tool.input_schema["properties"]}

    assert offered == called, "bring TOOL_CALLS up to date, in tests/promises/calls.py"


def test_the_command_reference_is_complete():
    written = reference.PAGE.read_text(encoding="utf-8")
    assert written == reference.page(), "run `.venv/bin/python tests/promises/update.py`"
