"""Times `conflicts`, `consolidate` and `dream`'s choice of pairs on 1,000 and on 10,000 memories.

    python bench/upkeep/scale.py [--small N]

The memories are sentences from the docstrings and comments of Python's standard library, so they cluster
as real notes do. Each figure is the least CPU time of three runs in a new process, without its imports:
those would be the same at both sizes, and flatter the ratio.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

from stores import scratch_store

import gitmem
import gitmem.upkeep.conflicts.clashes
from gitmem.core import close_pairs
from gitmem.core.lookup import Filter, select
from gitmem.core.saving import Draft
from gitmem.memories import current
from gitmem.upkeep.conflicts import duplicates
from gitmem.upkeep.conflicts.disagreements import conflicts
from gitmem.upkeep.thinking import questions
from gitmem.util.text import text_digest

WORK = {
    "conflicts": lambda ws: conflicts(ws).contradictions,
    "consolidate": lambda ws: duplicates.groups(ws, Filter()),
    "dream": questions.dreams,
}


def sentences(count):
    library, found = Path(sysconfig.get_path("stdlib")), {}
    for path in sorted(library.rglob("*.py")):
        if {"site-packages", "test", "encodings"}.isdisjoint(path.relative_to(library).parts):
            prose = re.sub(r"\s*\n\s*#?\s*", " ", path.read_text(encoding="utf-8", errors="replace"))
            for sentence in re.findall(r"\b[A-Z][a-z]+ [\w ,'()-]{40,200}\.(?=[ \"])", prose):
                found[text_digest(sentence)] = sentence
    return random.Random(0).sample(sorted(found.values()), count)


def timed(root, name):
    # Idle threads of the matrix library spin, which would count as work.
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, __file__, "--time", name]
    runs = [subprocess.check_output(command, cwd=root, env=env, text=True).split() for _ in range(3)]
    return min(float(seconds) for seconds, _ in runs), runs[0][1]


def found_by_clustering(memories, low):
    with current(memories) as ws:
        numbers = select(ws, Filter())
        clustered = close_pairs.close_numbers(ws, numbers, low)
        exact = close_pairs.close_numbers(ws, numbers, low, around=numbers)
    return len(clustered.keys() & exact.keys()) / max(len(exact), 1)


def main(small):
    texts, seconds = sentences(small * 10), {}
    with scratch_store() as memories:
        for start, size in ((0, small), (small, small * 10)):
            memories.remember_batch([Draft(text) for text in texts[start:size]], allow_secret=True)
            for name in WORK:
                seconds[name, size], count = timed(memories.root, name)
                print(f"{name} on {size:,}: {seconds[name, size]:.3f} s, {count} results", flush=True)
        for name in WORK:
            print(f"{name}: {seconds[name, small * 10] / seconds[name, small]:.1f} times as long")
        for low in (0.6, 0.85):
            print(
                f"Of the pairs above {low} in a full comparison, found {found_by_clustering(memories, low):.1%}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--small", type=int, default=1000, help="the smaller size")
    parser.add_argument("--time", choices=WORK, help="time one job in the current repository")
    arguments = parser.parse_args()
    if arguments.time:
        with gitmem.Memories.open() as opened, current(opened) as ws:
            started = time.process_time()
            results = WORK[arguments.time](ws)
            print(time.process_time() - started, len(results))
    else:
        main(arguments.small)
