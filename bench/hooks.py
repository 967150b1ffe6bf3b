"""Times the hooks against a bare Python start-up, in a repository with 1,000 memories and 100 guards.

    python bench/hooks.py [--memories N] [--runs N] [--only WORD]

Each case takes turns with `python -c pass`, and the figure is the ratio of their medians. For a git hook it is the
time that the hook adds to the real git command. CPU time includes child processes.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from statistics import median

import psutil
from scratch import scratch_home

from gitmem.setup.connection import HOOK_COMMAND

FACTS_PER_FILE = 5
GUARDS = 100
WITHOUT_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
LESSON = "CROSSSLOT from Redis means that the keys hash to different slots. Wrap the event id in braces."
KNOWN_ERROR = (
    "Exit code 1\nredis.exceptions.ResponseError: CROSSSLOT Keys in request don't hash to the same slot"
)
OTHER_ERROR = "Exit code 1\nE   NameError: name 'totl' is not defined\n1 failed in 0.42s"
serial = count()
servers = []


def run(*command, input=""):
    done = subprocess.run(command, input=input, capture_output=True, text=True)
    assert not done.returncode, done.stderr
    return done.stdout + done.stderr


def timed(*command, input="", says=None):
    """Wall and CPU seconds. `says` is a part of the output that must be there, or "" for silence."""

    def clocks():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), used.ru_utime + used.ru_stime

    start = clocks()
    output = run(*command, input=input)
    end = clocks()
    assert says is None or (says in output if says else not output), (command, output)
    return end[0] - start[0], end[1] - start[1]


def module(number, value=1):
    return "".join(
        f"def limit_{number}_{n}():\n    return {value if n == 0 else n + 1}\n\n\n"
        for n in range(FACTS_PER_FILE)
    )


def prepare(folder, memories):
    """A clone that has run `init`, synced its memories and pushed them."""
    run("git", "init", "-q", "--bare", "-b", "main", folder / "remote.git")
    run("git", "clone", "-q", folder / "remote.git", folder / "clone")
    os.chdir(folder / "clone")
    for number in range(-(-memories // FACTS_PER_FILE)):
        Path(f"m{number}.py").write_text(module(number))
    Path("plain.txt").write_text("0\n")
    run("git", "add", "-A")
    run("git", "commit", "-qm", "Start")
    run("git", "push", "-qu", "origin", "HEAD:main")
    places = (divmod(n, FACTS_PER_FILE) for n in range(memories))
    facts = (
        {"text": f"limit_{m}_{n} returns {n + 1}", "files": [f"m{m}.py::limit_{m}_{n}"]} for m, n in places
    )
    lesson = {"text": LESSON, "when": "holding several seats fails"}
    rules = (
        {"text": f"Rule {n} forbids it", "kind": "rule", "on_command": [f"git push r{n} --force"]}
        | {"on_code": [f"forbidden_{n}("]}
        for n in range(GUARDS)
    )
    run("git", "mem", "remember", "--batch", "-", input="\n".join(map(json.dumps, [*facts, lesson, *rules])))
    run("git", "mem", "init", "--yes")
    run("git", "mem", "sync")
    run("git", "add", "-A")
    run("git", "commit", "-qm", "Share the memories")
    run("git", "push", "-q", "origin", "HEAD:main")
    run("git", "switch", "-qc", "topic")


def agent(says, name="PostToolUse", tool="Read", path="m0.py", **fields):
    event = {"hook_event_name": name, "session_id": str(next(serial)), "cwd": os.getcwd()}
    event |= {"tool_name": tool, "tool_input": {"file_path": path}} | fields
    return timed("sh", "-c", HOOK_COMMAND, input=json.dumps(event), says=says)


def prompt(says, text):
    return agent(says, name="UserPromptSubmit", prompt=text)


def beside_a_server(step):
    """The first call starts an MCP server, which stays until the benchmark ends. Its CPU time counts too."""
    if not servers:
        servers.append(subprocess.Popen(["git", "mem", "mcp"], stdin=subprocess.PIPE))
        while not any(Path(".git/gitmem/servers").glob("*")):
            time.sleep(0.1)
        step()  # The server loads the model.
    server = psutil.Process(int(os.listdir(".git/gitmem/servers")[0]))
    before = sum(server.cpu_times()[:2])
    wall, cpu = step()
    return wall, cpu + sum(server.cpu_times()[:2]) - before


def request():
    return prompt("CROSSSLOT", "Let buyers hold several seats in Redis at once")


def error(says, output):
    return agent(says, name="PostToolUseFailure", tool="Bash", tool_input={"command": "pytest"}, error=output)


def before(says, line):
    return agent(says, name="PreToolUse", tool="Bash", tool_input={"command": line})


def in_new_clone(step):
    """The first hook in a clone that has the memories, and no cache."""
    start, clone = os.getcwd(), f"../new-{next(serial)}"
    run("git", "clone", "-q", "../remote.git", clone)
    os.chdir(clone)
    run("git", "fetch", "-q", "origin", "refs/gitmem/memory:refs/gitmem/memory")
    run("git", "config", "gitmem.trust", "all")
    cost = step()
    os.chdir(start)
    return cost


def added_by_hooks(step):
    return tuple(a - b for a, b in zip(step(), step(*WITHOUT_HOOKS), strict=True))


def commit(*options):
    Path("plain.txt").write_text(f"{next(serial)}\n")
    run("git", "add", "plain.txt")
    return timed("git", *options, "commit", "-qm", "Change", says="")


def checkout(*options):
    cost = timed("git", *options, "checkout", "-q", "HEAD~", says="")
    run("git", *WITHOUT_HOOKS, "checkout", "-q", "topic")
    return cost


def after_save():
    run("git", "mem", "remember", f"Fact number {next(serial)}", "--scope", "private")
    return agent("limit_0_0")


def after_edit():
    Path("m1.py").write_text(module(1, 100 + next(serial)))
    return agent("no longer matches", tool="Edit", path="m1.py")


CASES = {
    "before a command, no guard near": lambda: before("", "cd web && npm test | tail"),
    "before a command, a look-alike": lambda: before("", "git push r7 --force-with-lease"),
    "before a command, refused": lambda: before("Rule 7 ", "cd web && git push r7 --force"),
    "file hook, a file with memories": lambda: agent("limit_0_0"),
    "file hook, a file with none": lambda: agent("", path="plain.txt"),
    "pre-commit, nothing linked changed": lambda: added_by_hooks(commit),
    "post-checkout, nothing linked changed": lambda: added_by_hooks(checkout),
    "file hook, first after a save": after_save,
    "file hook, an edit outdates a memory": after_edit,
    "briefing": lambda: agent("gitmem has", name="SessionStart"),
    "prompt hook, a request": request,
    "prompt hook, beside a server": lambda: beside_a_server(request),
    "prompt hook, small talk": lambda: prompt("", "thanks, go on"),
    "error hook, with a lesson": lambda: error("CROSSSLOT", KNOWN_ERROR),
    "error hook, without": lambda: error("", OTHER_ERROR),
    "new clone, briefing": lambda: in_new_clone(lambda: agent("gitmem has", name="SessionStart")),
    "new clone, prompt hook": lambda: in_new_clone(
        lambda: prompt("CROSSSLOT", "Redis keys hash to two slots")
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="the cases whose names have one of these words"
    )
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with scratch_home() as folder:
        prepare(folder.resolve(), options.memories)
        print(f"{options.memories:,} memories, medians of {options.runs} runs, in bare Python start-ups")
        print(f"{'':40}{'wall':>6}{'CPU':>6}{'wall ms':>9}")
        for name, case in CASES.items():
            if not any(word in name for word in options.only):
                continue
            case()
            pairs = [(*case(), *timed(sys.executable, "-c", "pass")) for _ in range(options.runs)]
            wall, cpu, bare_wall, bare_cpu = map(median, zip(*pairs, strict=True))
            print(f"{name:40}{wall / bare_wall:6.1f}{cpu / bare_cpu:6.1f}{wall * 1000:9.0f}", flush=True)
        for server in servers:
            server.communicate()


if __name__ == "__main__":
    main()
