"""Times what a team waits for: a commit, a pull, a new clone, a checkout, `check`, `status` and a batch.

    python bench/team_waits.py REPOSITORY FOLDER [--memories N] [--runs N] [--only CASE ...]

The scene is built in FOLDER from a clone of REPOSITORY, and used again by later runs. Each run makes edits that no
cache has seen. The unit is a bare Python start-up. Times are medians, and include git's own.
"""

import argparse
import json
import resource
import shutil
import sys
import time
from pathlib import Path
from statistics import median

import team_scene
from scratch import configure, scratch_home
from team_scene import NO_HOOKS, git, run

BATCH = 1500


def clocks():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter(), used.ru_utime + used.ru_stime


class Stopwatch:
    """Wall and CPU seconds of each `with` block."""

    def __init__(self):
        self.laps = []

    def __enter__(self):
        self._start = clocks()

    def __exit__(self, *error):
        self.laps.append([end - start for start, end in zip(self._start, clocks(), strict=True)])

    def medians(self):
        return [median(times) for times in zip(*self.laps, strict=True)]


def start_session(clone):
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "new", "cwd": str(clone)})
    briefing = git(clone, "mem", "hook", input=event)
    assert "memories for this checkout" in briefing, briefing


class Scene:
    def __init__(self, folder):
        self.folder, self.author, self.teammate = folder, folder / "author", folder / "teammate"
        self.files = json.loads((folder / "files.json").read_text())
        self._edits = 0

    def append(self, clone, count):
        """Add a line to some linked files, spread over all of them and different each time."""
        self._edits += 1
        stride = len(self.files) // count
        files = self.files[self._edits * 37 % stride :: stride][:count]
        for name in files:
            with open(clone / name, "a") as file:
                file.write(f"\nappended = {time.time_ns()};\n")
        return files

    def reset(self):
        git(self.teammate, *NO_HOOKS, "switch", "-q", "--discard-changes", "-C", "main", "origin/main")
        git(self.teammate, "mem", "status")

    def push_change(self):
        files = self.append(self.author, 10)
        git(self.author, *NO_HOOKS, "commit", "-qam", "Change ten files")
        git(self.author, *NO_HOOKS, "push", "-q")
        return files

    def commit(self, watch, *options):
        self.append(self.teammate, 1)
        with watch:
            git(self.teammate, *options, "commit", "-qam", "Change one file")

    def plain_commit(self, watch):
        self.commit(watch, *NO_HOOKS)

    def plain_pull(self, watch):
        self.push_change()
        with watch:
            git(self.teammate, *NO_HOOKS, "pull", "-q", "--ff-only")

    def pull(self, watch):
        files = self.push_change()
        listed = json.loads(git(self.teammate, "mem", "list", "--json", "-n", "1", "-f", files[0]))
        with watch:
            said = git(self.teammate, "pull", "-q", "--ff-only")
            shown = git(self.teammate, "mem", "show", listed["memories"][0]["id"])
        assert files[0] in shown and "`git mem settle` takes up" not in said, said + shown

    def new_clone(self):
        new = self.folder / "new"
        shutil.rmtree(new, ignore_errors=True)
        git(self.folder, "clone", "-q", "remote.git", new)
        return new

    def clone(self, watch):
        new = self.new_clone()
        with watch:
            git(new, "mem", "init", "--yes")
            start_session(new)

    def briefing(self, watch):
        new = self.new_clone()
        git(new, "mem", "init", "--yes")
        with watch:
            start_session(new)

    def check(self, watch):
        self.append(self.teammate, len(self.files))
        with watch:
            git(self.teammate, "mem", "check")

    def checkout(self, watch):
        git(self.teammate, *NO_HOOKS, "switch", "-qC", "other")
        self.append(self.teammate, 30)
        git(self.teammate, *NO_HOOKS, "commit", "-qam", "Change thirty files")
        git(self.teammate, *NO_HOOKS, "switch", "-q", "main")
        with watch:
            git(self.teammate, "switch", "-q", "other")
        git(self.teammate, "switch", "-q", "main")

    def status(self, watch):
        self.append(self.teammate, 30)
        with watch:
            git(self.teammate, "mem", "status")

    def batch(self, watch):
        new = self.folder / "new"
        shutil.rmtree(new, ignore_errors=True)
        git(self.folder, "init", "-q", new)
        for name in self.files:
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.author / name, new / name)
        git(new, "add", "-A")
        git(new, "commit", "-qm", "Start")
        rows = "\n".join(team_scene.facts(new, self.files, BATCH))
        with watch:
            git(new, "mem", "remember", "--batch", "-", input=rows)


# Each case's title, and whether it is quick enough to run five times as often.
CASES = {
    "commit": ("Commit one linked file", True),
    "pull": ("Pull a change to ten linked files, then show one memory", True),
    "plain_commit": ("Git alone: that commit with no hook", True),
    "plain_pull": ("Git alone: that pull with no hook", True),
    "clone": ("A new clone: `init` and the first briefing", False),
    "briefing": ("That briefing alone", False),
    "check": ("`check`, after a line is appended to every linked file", False),
    "checkout": ("Check out a branch that changes 30 linked files", False),
    "status": ("`status`, after a line is appended to 30 linked files", False),
    "batch": (f"Save a batch of {BATCH:,} linked memories in an empty store", False),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--memories", type=int, default=5000, help="in a new scene")
    parser.add_argument("--commits", type=int, default=300, help="of review history, in a new scene")
    parser.add_argument(
        "--runs", type=int, default=1, help="of each case; five times as many of the quick ones"
    )
    parser.add_argument("--only", nargs="*", choices=CASES, default=list(CASES))
    options = parser.parse_args()
    folder = options.folder.resolve()
    with scratch_home():
        configure("gc.auto", "0")  # It would go on in the background, beside the next case.
        if not (folder / "files.json").exists():
            team_scene.build(options.repository.resolve(), folder, options.memories, options.commits)
        scene = Scene(folder)
        git(scene.teammate, "mem", "init", "--yes")
        lines = sum((scene.author / name).read_bytes().count(b"\n") for name in scene.files)
        print(f"{len(scene.files)} linked files, {lines:,} lines\n")
        print("| | Start-ups | Seconds | CPU seconds |\n|---|---|---|---|")
        for name in options.only:
            measure(scene, name, options.runs)


def measure(scene, name, runs):
    title, is_quick = CASES[name]
    watch, unit = Stopwatch(), Stopwatch()
    if name not in ("clone", "briefing", "batch"):
        scene.reset()
    for _ in range(runs * 5 if is_quick else runs):
        getattr(scene, name)(watch)
        for _ in range(5):
            with unit:
                run(scene.folder, sys.executable, "-c", "pass")
    (wall, cpu), (start_up, _) = watch.medians(), unit.medians()
    print(
        f"| {title} | {wall / start_up:,.0f} of {start_up * 1000:.0f} ms | {wall:.2f} | {cpu:.2f} |",
        flush=True,
    )


if __name__ == "__main__":
    main()
