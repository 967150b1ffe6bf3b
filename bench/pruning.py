"""Saves without pause while `git gc --prune=now` runs each second, and counts the memories lost.

    python bench/pruning.py [--seconds 600] [--command "gc --prune=now"]

One process saves, and a memory is acknowledged once the call has returned. Every 25 saves it also pulls one that a
teammate has pushed. The count is made from the ref alone, after the cache was rebuilt. Search is lexical here, so
that most of the time goes into writing.
"""

import argparse
import os
import subprocess
import sys
import threading
import time
from itertools import count

from scratch import new_repository, scratch_home

import gitmem
from gitmem.memories import current
from gitmem.sharing import union

SAVES_PER_PULL = 25
REF = "refs/gitmem/memory"


def git(root, *args):
    return subprocess.run(["git", *args], cwd=root, capture_output=True, text=True)


def prune_until(stop, root, command, runs):
    while not stop.is_set():
        runs.append(git(root, *command.split()))
        stop.wait(1)


def pull_one(memories, teammate, number):
    """A fetch that git itself protects, as a pack, and then gitmem's merge."""
    id = teammate.remember(f"The teammate learnt fact {number}").memory.id
    fetch = ("-c", "fetch.unpackLimit=1", "fetch", "--no-auto-gc", str(teammate.root), f"+{REF}:refs/fetched")
    if git(memories.root, *fetch).returncode:
        return None  # The gc deleted git's temporary file. The next fetch brings it.
    with current(memories) as ws:
        union.merge(ws.scopes.writable("team"), ws.repo.resolve("refs/fetched"))
    return id


def save_for(seconds, root, teammates_root):
    acknowledged, errors, end = set(), [], time.monotonic() + seconds
    with gitmem.Memories.open(root) as memories, gitmem.Memories.open(teammates_root) as teammate:
        for number in count():
            if time.monotonic() > end:
                break
            try:
                acknowledged.add(memories.remember(f"The writer learnt fact {number}").memory.id)
                if number % SAVES_PER_PULL == 0:
                    acknowledged.add(pull_one(memories, teammate, number))
            except gitmem.GitmemError as error:
                errors.append(error.message)
            if number % 1000 == 0:
                print(f"{number:,} saves, {end - time.monotonic():.0f} s to go", file=sys.stderr)
    return acknowledged - {None}, errors


def stored_in(root):
    try:
        with gitmem.Memories.open(root) as memories:
            memories.reindex()
            return {memory.id for memory in memories.list()}
    except gitmem.GitmemError:
        return set()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--command", default="gc --prune=now")
    options = parser.parse_args()
    with scratch_home() as home:
        root, stop, runs = new_repository(home / "project"), threading.Event(), []
        os.environ.update(HF_HOME=str(home), HF_HUB_OFFLINE="1")
        git(root, "commit", "--allow-empty", "-m", "Start")
        pruner = threading.Thread(target=prune_until, args=(stop, root, options.command, runs))
        pruner.start()
        try:
            acknowledged, errors = save_for(options.seconds, root, new_repository(home / "teammate"))
        finally:
            stop.set()
            pruner.join()
        lost = acknowledged - stored_in(root)
        fsck = git(root, "fsck", "--no-dangling")
    failed = [run.stderr.strip() for run in runs if run.returncode]
    print(f"acknowledged: {len(acknowledged):,}\nlost: {len(lost):,}")
    print(f"saves that failed: {len(errors)}", *errors[:3], sep="\n")
    print(f"runs of git {options.command}: {len(runs)}, of which {len(failed)} failed", *failed[:3], sep="\n")
    print(f"fsck: {(fsck.stdout + fsck.stderr)[:300] if fsck.returncode else 'clean'}")
    return bool(lost or errors or failed or fsck.returncode)


if __name__ == "__main__":
    sys.exit(main())
