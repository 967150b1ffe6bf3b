"""Compares a `git push` that has no memories to send with the same push under an earlier installation.

    python bench/idle_push.py OTHER/bin/git-mem [--memories N] [--runs N]

Each installation gets a clone with N pushed memories. They take turns to push a new commit from main: first with
nothing waiting, then with 10 memories on each of 1 and 5 local branches that have a commit of their own. The other
installation may send those in a push that is not timed. CPU time includes child processes.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
from itertools import count
from pathlib import Path
from statistics import median

from scratch import scratch_home

serial = count()


class Clone:
    def __init__(self, folder, program, memories):
        self.root, self.log = folder / "clone", folder / "connections"
        self.env = {**os.environ, "PATH": f"{Path(program).parent}{os.pathsep}{os.environ['PATH']}"}
        self.root.mkdir(parents=True)
        self.git("init", "-q", "--bare", "-b", "main", "../remote.git")
        self.git("clone", "-q", "../remote.git", ".")
        self.commit()
        self.git("push", "-u", "origin", "main")
        for key, server in (("uploadpack", "upload-pack"), ("receivepack", "receive-pack")):
            self.git("config", f"remote.origin.{key}", f"echo >> {self.log}; git {server}")
        self.git("mem", "init", "--yes")
        self.save(memories)

    def git(self, *args, input=""):
        done = subprocess.run(
            ["git", *args], cwd=self.root, env=self.env, input=input, capture_output=True, text=True
        )
        assert not done.returncode, done.stderr
        return done.stderr

    def commit(self):
        (self.root / f"{next(serial)}.txt").write_text("text\n")
        self.git("add", "-A")
        self.git("commit", "-qm", "Add a file")

    def save(self, memories):
        rows = (json.dumps({"text": f"Queue {next(serial)} is drained at night"}) for _ in range(memories))
        self.git("mem", "remember", "--batch", "-", input="\n".join(rows))

    def add_branch(self):
        self.git("switch", "-c", f"topic-{next(serial)}")
        self.commit()
        self.save(10)
        self.git("switch", "main")

    def push(self):
        """CPU milliseconds and connections."""
        self.commit()
        self.log.write_text("")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        said = self.git("push")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        assert "gitmem" not in said, said
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return 1000 * seconds, len(self.log.read_text())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=os.path.abspath)
    parser.add_argument("--memories", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=15)
    options = parser.parse_args()
    with scratch_home() as home:
        programs = {"this": Path(sys.executable).with_name("git-mem"), "other": options.other}
        clones = {name: Clone(home / name, program, options.memories) for name, program in programs.items()}
        branches = 0
        for added in (0, 1, 4):
            branches += added
            for clone in clones.values():
                for _ in range(added):
                    clone.add_branch()
                clone.git("push")
            turns = [[clone.push() for clone in clones.values()] for _ in range(options.runs)]
            for name, pushes in zip(clones, zip(*turns, strict=True), strict=True):
                times, connections = zip(*pushes, strict=True)
                print(
                    f"{branches} branches wait, {name}: {median(times):.0f} ms, {max(connections)} connection(s)"
                )


if __name__ == "__main__":
    main()
