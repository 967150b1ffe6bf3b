"""Measures whether a command's cost follows the work, or the age and size of the project.

    python bench/growth.py REPOSITORY FOLDER [--runs N] [--only CASE ...]

Scenes are built in FOLDER, and used again by later runs. REPOSITORY needs 1,000 commits. Run it with another
version's Python, and another FOLDER, to measure that version.
"""

import argparse
import json
import shutil
import sys
import time
from pathlib import Path

from scratch import configure, new_repository, scratch_home
from team_scene import NO_HOOKS, facts, git, source_files
from team_waits import Stopwatch

from gitmem.memories import Memories

BEHIND, BACKLOG = 1000, 400
LARGE_BYTES = 3 * 10**9


def commit(root, message="Change the code"):
    git(root, "add", "-A")
    git(root, *NO_HOOKS, "commit", "-qm", message)


def set_timeout(root, seconds):
    (root / "client.py").write_text(f"def fetch(url):\n    return get(url, timeout={seconds})\n")


def small_project(root):
    new_repository(root)
    set_timeout(root, 0)
    (root / "app.py").write_text("from client import fetch\n\n\ndef main(url):\n    print(fetch(url))\n")
    commit(root)
    with Memories.open(root) as memories:
        memories.remember("main prints what fetch returns", files=["app.py::main"])
        return memories.remember("fetch has a timeout of 0 seconds", files=["client.py::fetch"]).memory.id


def corrected(root, count, watch):
    """Each correction follows a commit that made the memory stale."""
    if not root.exists():
        id = small_project(root)
        with Memories.open(root) as memories:
            for seconds in range(1, count):
                set_timeout(root, seconds)
                commit(root)
                memories.edit(id, f"fetch has a timeout of {seconds} seconds")
    set_timeout(root, time.time_ns())
    commit(root)
    with watch:
        git(root, "mem", "list")


def branched(root, count, watch, *, review=False):
    """Each branch starts somewhere else, and has a commit and a memory that is unsent. Every tenth has a worktree."""
    clone = root / "clone"
    if not root.exists():
        build_branches(root, clone, count, review)
    set_timeout(clone, time.time_ns())
    commit(clone)
    with watch:
        git(clone, "mem", "status")


def reviewed(root, count, watch):
    branched(root, count, watch, review=True)


def build_branches(root, clone, count, review):
    small_project(clone)
    git(root, "clone", "-q", "--bare", clone, "remote.git")
    git(clone, "remote", "add", "origin", root / "remote.git")
    git(clone, "fetch", "-q")
    git(clone, "mem", "init", "--yes")
    if review:
        git(clone, "mem", "sync", "--folder", "--all")
        commit(clone)
    git(clone, "push", "-qu", "origin", "main")
    with Memories.open(clone) as memories:
        for number in range(count):
            git(clone, *NO_HOOKS, "commit", "-qm", "Move on", "--allow-empty")
            git(clone, *NO_HOOKS, "switch", "-qc", f"task-{number}")
            (clone / f"task_{number}.py").write_text(f"def run():\n    return retry(times={number})\n")
            memories.remember(f"Task {number} retries {number} times", files=[f"task_{number}.py::run"])
            if review:
                git(clone, "mem", "sync")
            commit(clone, f"Add task {number}")
            memories.list(limit=1)  # In place of the hook, this notes the commit.
            git(clone, *NO_HOOKS, "switch", "-q", "main")
    git(clone, "push", "-q")
    for number in range(0, count, 10):
        git(clone, *NO_HOOKS, "worktree", "add", "-q", root / f"tree-{number}", f"task-{number}")
    git(clone, "mem", "status")


def large(root, size, watch):
    """The file is sparse, so it takes no room."""
    small_project(root)
    try:
        with open(root / "weights.bin", "wb") as file:
            file.truncate(size)
        (root / ".gitignore").write_text("weights.bin\n")
        with watch:
            git(
                root,
                "mem",
                "remember",
                "The weights are in half precision",
                "-f",
                "weights.bin",
                "--scope=private",
            )
            git(root, "mem", "recall", "precision of the weights")
            with open(root / "weights.bin", "ab") as file:
                file.write(b"more")
            git(root, "mem", "recall", "precision of the weights")
    finally:
        shutil.rmtree(root)


def behind(root, source, watch):
    if not root.exists():
        git(root.parent, "clone", "-q", source, root)
        tip = git(root, "rev-parse", "HEAD").strip()
        git(root, "reset", "-q", "--hard", f"HEAD~{BEHIND}")
        rows = facts(root, source_files(root), BACKLOG)
        git(root, "mem", "remember", "--batch", "-", input="\n".join(rows))
        git(root, "reset", "-q", "--hard", tip)
    for answers in root.glob(".git/gitmem/**/answers-*"):
        answers.unlink()
    with watch:
        git(root, "mem", "check")
    # Two versions can be compared by these.
    listed = json.loads(git(root, "mem", "list", "--json", "-n", str(BACKLOG)))["memories"]
    verdicts = sorted(f"{memory['text']}\t{memory['freshness']}\n" for memory in listed)
    root.with_suffix(".tsv").write_text("".join(verdicts))


# Each case's title, and the sizes to compare.
CASES = {
    corrected: ("`list` after a commit, by a memory's revisions", (10, 100)),
    branched: ("`status` after a commit, by branches", (20, 200)),
    reviewed: ("The same, with review", (20, 200)),
    large: ("Link an ignored file, recall, change it and recall, by bytes", (2 * 10**6, LARGE_BYTES)),
    behind: (f"The first `check` of {BACKLOG} memories, {BEHIND:,} commits behind", ()),
}


def main():
    names = {case.__name__: case for case in CASES}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", nargs="*", choices=names, default=list(names))
    options = parser.parse_args()
    folder = options.folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print("| | Seconds | CPU seconds |\n|---|---|---|")
    with scratch_home():
        configure("gc.auto", "0")  # It would go on in the background, beside the next case.
        for name in options.only:
            title, sizes = CASES[names[name]]
            scenes = {folder / f"{name}-{size}": size for size in sizes}
            scenes = scenes or {folder / name: options.repository.resolve()}
            watches = {root: Stopwatch() for root in scenes}
            for _ in range(options.runs):  # In turn, so that a busy spell falls on both sizes.
                for root, size in scenes.items():
                    names[name](root, size, watches[root])
            columns = zip(*(watch.medians() for watch in watches.values()), strict=True)
            cells = [", ".join(f"{seconds:.2f}" for seconds in column) for column in columns]
            at = ": " + ", ".join(f"{size:,}" for size in sizes) if sizes else ""
            print(f"| {title}{at} | {' | '.join(cells)} |")
            sys.stdout.flush()


if __name__ == "__main__":
    main()
