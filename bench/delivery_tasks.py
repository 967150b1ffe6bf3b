"""On real code, does a task's useful memory arrive in time, whole and almost alone? Does only its own error bring one?

    python bench/delivery_tasks.py CASES --clones FOLDER [--sizes N...] [--misses]

FOLDER holds each project's repository as OWNER+NAME. A task is a request, some reads and one edit, sent to the hook as
Claude Code's events in a new session. The edit's event comes after the edit, so what it brings is not "in time".

A store of 30 holds the project's written memories, however many they are. One of 500 adds the project's own commit
messages, linked to a file that they changed, and its comments, linked to their lines.
For stores of 1, each written memory has a store of its own, which
gets its own tasks and errors and a share of the others. Only totals are printed, unless --misses is given.
"""

import argparse
import json
import random
import re
import subprocess
from collections import defaultdict
from itertools import count
from pathlib import Path
from statistics import fmean

from delivery_turns import git_dir
from scratch import scratch_home

from gitmem import Draft, Memories
from gitmem.util.text import one_line
from gitmem_hooks.agent_events import answer

WRITTEN = 30
OTHER_TASKS, OTHER_ERRORS = 2, 10  # for each store of 1
COMMENT = re.compile(r"(?m)(?:^[ \t]*(?:#|//+|\*) .*\n)+")
sessions = count()


def git(root, *args):
    return subprocess.run(["git", "-C", root, *args], check=True, capture_output=True).stdout.decode(
        errors="replace"
    )


def hook(root, session, name, **fields):
    event = {"hook_event_name": name, "session_id": str(session), "cwd": str(root), **fields}
    reply = json.loads(answer(json.dumps(event).encode()) or "{}")
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def quoted_ids(text):
    return set(re.findall(r"(?m)^\[(\w+)\]", text))


def project_prose(root):
    """Commit messages and comments, each with its link, in a fixed random order."""
    files, found = set(git(root, "ls-files").splitlines()), {}
    for commit in git(root, "log", "--no-merges", "--name-only", "--format=%x00%s. %b%x01").split("\0")[1:]:
        message, _, changed = commit.partition("\1")
        path = next((path for path in changed.splitlines() if path in files), None)
        if path and not re.search(r"(?i)bump|signed-off|co-authored|https?:", message):
            found[" ".join(message.split())] = path
    for path in sorted(path for path in files if path.endswith((".py", ".go", ".rs", ".js", ".ts"))):
        code = (root / path).read_text(encoding="utf-8", errors="replace")
        for comment in COMMENT.finditer(code):
            first, last = (code.count("\n", 0, place) + 1 for place in comment.span())
            text = " ".join(re.sub(r"(?m)^\s*(#|//+|\*)", "", comment[0]).split())
            found[text] = f"{path}:{first}-{last}" if code[comment.end() :].strip() else path
    prose = [(text, path) for text, path in found.items() if 50 <= len(text) <= 500]
    return random.Random(0).sample(prose, len(prose))


def save(root, written, size):
    """Returns the short id of each written memory, and how many memories the store has."""
    with Memories.open(root, record_use=False) as memories:
        saved = memories.remember_batch(
            Draft(one["text"], kind=one["kind"], files=one["links"], globs=one["globs"], when=one["when"])
            for one in written
        )
        fillers = [Draft(text, files=[path]) for text, path in project_prose(root)] if size > WRITTEN else []
        fillers = fillers[: size - len(written)]
        memories.remember_batch(fillers)
    if fillers:
        git(root, "mem", "reindex")  # A hook does not wait for a large backlog to be embedded.
    return {one["id"]: memory.short_id for one, memory in zip(written, saved, strict=True)}


def read(root, session, call):
    first, last = call["lines"]
    arguments = {"file_path": str(root / call["file"])}
    if (first, last) != (1, len((root / call["file"]).read_bytes().splitlines())):
        arguments |= {"offset": first, "limit": last - first + 1}
    return hook(root, session, "PostToolUse", tool_name="Read", tool_input=arguments)


def edit(root, session, call):
    """It adds a space to the lines, so that no memory goes stale, and is taken back afterwards."""
    path, (first, last) = root / call["file"], call["lines"]
    before = path.read_bytes()
    lines = before.split(b"\n")
    lines[first - 1 : last] = [line + b" " for line in lines[first - 1 : last]]
    path.write_bytes(b"\n".join(lines))
    said = hook(root, session, "PostToolUse", tool_name="Edit", tool_input={"file_path": str(path)})
    path.write_bytes(before)
    return said


def run_task(root, task, ids, texts):
    session = next(sessions)
    asked = hook(root, session, "UserPromptSubmit", prompt=task["request"])
    before = "\n".join([asked, *(read(root, session, call) for call in task["calls"][:-1])])
    after = "\n".join([before, edit(root, session, task["calls"][-1])])
    wanted = {ids.get(id) for id in [task["useful"], *task["also"]]}
    if task["useful"] in ids:
        whole = f"[{ids[task['useful']]}] {one_line(texts[task['useful']])}"
        yield "useful: with the request", whole in asked
        yield "useful: before the edit, whole", whole in before
        yield "useful: at the latest with the edit", whole in after
    yield "others a task, before the edit", len(quoted_ids(before) - {ids.get(task["useful"])})
    yield "others a task, with the edit", len(quoted_ids(after) - {ids.get(task["useful"])})
    yield "of those, not marked as bearing on it", len(quoted_ids(after) - wanted)


def run_error(root, error, ids):
    fields = {"tool_name": "Bash", "tool_input": {"command": error["command"]}, "error": error["output"]}
    said = hook(root, next(sessions), "PostToolUseFailure", **fields)
    said = said.partition("\n\n")[0] if "this error" in said else ""  # A command may also name a file.
    if error["memory"] in ids:
        yield "own errors: found", ids[error["memory"]] in quoted_ids(said)
    else:
        yield "other errors: silent", not said


def stores(project, size):
    """The written memories of each store, with the tasks and errors that it gets."""
    if size > 1:
        yield project["memories"], project["tasks"], project["errors"]
        return
    pick = random.Random(0).sample
    for memory in project["memories"]:
        tasks = [task for task in project["tasks"] if task["useful"] == memory["id"]]
        errors = [error for error in project["errors"] if error["memory"] == memory["id"]]
        tasks += pick([task for task in project["tasks"] if task not in tasks], OTHER_TASKS)
        errors += pick([error for error in project["errors"] if error not in errors], OTHER_ERRORS)
        yield [memory], tasks, errors


def outcomes(project, size, clones, folder):
    """A case's id, a figure's name and its value in that case."""
    texts = {memory["id"]: memory["text"] for memory in project["memories"]}
    for written, tasks, errors in stores(project, size):
        root = folder / f"clone-{next(sessions)}"
        git(folder, "clone", "-q", "--shared", "--no-checkout", git_dir(clones, project["repo"]), root)
        git(root, "checkout", "-q", "-B", "work", project["commit"])
        ids = save(root, written, size)
        yield from ((task["id"], *found) for task in tasks for found in run_task(root, task, ids, texts))
        yield from ((error["id"], *found) for error in errors for found in run_error(root, error, ids))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--clones", type=Path, required=True)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, WRITTEN, 500])
    parser.add_argument(
        "--misses", action="store_true", help="name the cases that failed; for tuning sets only"
    )
    options = parser.parse_args()
    for size in options.sizes:
        figures = defaultdict(list)
        with scratch_home() as folder:
            for project in json.loads(options.cases.read_text(encoding="utf-8"))["projects"]:
                for case, name, value in outcomes(project, size, options.clones.resolve(), folder.resolve()):
                    figures[name].append((case, value))
        print(f"Stores of {size}")
        for name, found in sorted(figures.items()):
            misses = [case for case, value in found if value is False and options.misses]
            print(
                f"  {name:40}{fmean(value for _, value in found):6.2f} of {len(found):4}", *misses, flush=True
            )


if __name__ == "__main__":
    main()
