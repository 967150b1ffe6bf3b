"""Builds a team's scene on a real repository: a remote, two clones, and reviewed memories on 300 source files."""

import gc
import json
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

from gitmem.core.saving import Draft, save
from gitmem.memories import Memories, current

FILES = 300
NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
_SOURCE = {".py", ".js", ".ts", ".go", ".rs", ".java", ".c", ".cpp", ".cs", ".rb", ".php", ".kt", ".swift"}
_NAME = re.compile(r"[A-Za-z_]\w{3,}")
_FEWEST_LINES = 5
_WORDINGS = (
    "{0} is worked out from {1} in {file} (case {serial})",
    "Changing {1} also affects {0}, as case {serial} showed",
    "In {file}, {0} needs {1} before it runs; see case {serial}",
    "Case {serial}: {0} never retries when {1} is missing",
)


def run(folder, *command, input=""):
    done = subprocess.run(command, cwd=folder, input=input, capture_output=True, text=True)
    # `check` exits 1 if a memory is stale, and shows its progress on stderr.
    found_stale = done.returncode == 1 and command[1:3] == ("mem", "check") and "Traceback" not in done.stderr
    assert not done.returncode or found_stale or (done.returncode == 1 and not done.stderr), done.stderr
    return done.stdout + done.stderr


def git(folder, *arguments, input=""):
    return run(folder, "git", *arguments, input=input)


def named_pairs(file):
    """The last two names on each line that has two."""
    lines = (dict.fromkeys(_NAME.findall(line)) for line in file.read_text(errors="replace").split("\n"))
    return [list(names)[-2:] for names in lines if len(names) > 1]


def source_files(root):
    """Spread evenly over the files of the repository's main language."""
    tracked = [Path(name) for name in git(root, "ls-files", "-z").split("\0")]
    suffix = Counter(path.suffix for path in tracked if path.suffix in _SOURCE).most_common(1)[0][0]
    usable = [p for p in tracked if p.suffix == suffix and len(named_pairs(root / p)) >= _FEWEST_LINES]
    count = min(FILES, len(usable))
    return [usable[at * len(usable) // count].as_posix() for at in range(count)]


def facts(root, files, count):
    """JSON Lines. Each fact names two things on one line of a file, and links the file by its bare path."""
    pairs = {file: named_pairs(root / file) for file in files}
    each = -(-count // len(files))
    rows = []
    for serial, file in enumerate(islice(cycle(files), count)):
        turn = serial // len(files)
        names = pairs[file][turn * len(pairs[file]) // each]
        text = _WORDINGS[turn % len(_WORDINGS)].format(*names, file=Path(file).stem, serial=serial)
        rows.append(json.dumps({"text": text, "files": [file]}))
    return rows


def build(source, scene, memories, commits):
    def step(text):
        print(text, file=sys.stderr, flush=True)

    gc.set_threshold(100_000)  # As the command does.
    scene.mkdir(parents=True)
    git(scene, "clone", "-q", "--bare", "--single-branch", "--no-tags", source, "remote.git")
    git(scene / "remote.git", "update-ref", "refs/heads/main", "HEAD")
    git(scene / "remote.git", "symbolic-ref", "HEAD", "refs/heads/main")
    git(scene, "clone", "-q", "remote.git", "author")
    author = scene / "author"
    files = source_files(author)
    rows = facts(author, files, memories)
    git(author, "mem", "init", "--yes")
    step("Saving the memories")
    # Not through the command, which would spend most of its time on a search index that no case uses.
    with Memories.open(author) as opened, current(opened) as ws:
        save(ws, [Draft(**json.loads(row)) for row in rows])
    if commits:
        step("Reviewing them")
        _review(author, commits)
    git(author, "mem", "push")
    git(author, *NO_HOOKS, "push", "-q")
    git(scene, "clone", "-q", "remote.git", "teammate")
    (scene / "files.json").write_text(json.dumps(files))  # Written last: it says that the scene is whole.


def _review(author, commits):
    """Land the memories' files a few at a time, as pull requests would."""
    git(author, "mem", "sync", "--folder", "--all")
    written = git(author, "ls-files", "-z", "--others", "--modified", "--exclude-standard").split("\0")[:-1]
    written.sort(key=lambda path: not path.endswith("README.txt") and path.startswith(".gitmem/"))
    for number in range(commits):
        some = written[number * len(written) // commits : (number + 1) * len(written) // commits]
        git(author, "update-index", "--add", "--stdin", input="\n".join(some))
        tree = git(author, "write-tree").strip()
        commit = git(author, "commit-tree", tree, "-p", "HEAD", "-m", f"Share memories, part {number + 1}")
        git(author, *NO_HOOKS, "update-ref", "HEAD", commit.strip())
