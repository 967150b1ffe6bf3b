"""Is what the prompt hook says relevant to turns that real people typed?

    python bench/delivery_turns.py TURNS --reader FILE --clones FOLDER --pairs FILE [--verdicts FILE]

TURNS is JSON Lines of pointers: `repo`, `commit`, `path` and `index`. The reader is a Python file whose
`prompts(git_dir, commit, path)` lists the typed turns of one log. FOLDER holds each repository as OWNER+NAME.

Each project's store holds its own instruction files, imported under other names so that no client counts as having
loaded them. Each turn is sent in a new session. The pairs of a turn and a delivered memory go to --pairs for a
judge. They quote people, so keep that file outside the project. --verdicts has a line {"id": ID, "relevant": BOOL}
for each pair.
"""

import argparse
import json
import os
import re
import runpy
import subprocess
from collections import defaultdict
from hashlib import sha256
from pathlib import Path

from scratch import new_repository, scratch_home

from gitmem import Memories
from gitmem_hooks.agent_events import answer

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `git mem hook` does

INSTRUCTIONS = re.compile(
    r"(^|/)(AGENTS|CLAUDE|claude|GEMINI)\.md$|^\.cursorrules$|^\.cursor/rules/.*\.mdc$|^\.claude/rules/.*\.md$"
    r"|^\.github/(copilot-|instructions/.*\.)instructions\.md$"
)


def git_dir(clones, repo):
    folder = clones / repo.replace("/", "+")
    return next(path for path in (folder / ".git", folder / "repo", folder) if path.exists())


def make_store(root, source, commit):
    """A repository with the instruction files imported: those at `commit`, or else those of the default branch."""

    def git(place, *args):
        return subprocess.run(["git", "-C", place, *args], check=True, capture_output=True).stdout

    def notes_at(revision):
        rows = (
            row.split("\t", 1) for row in git(source, "ls-tree", "-rz", revision).decode().split("\0") if row
        )
        return [
            (about.split()[2], path)
            for about, path in rows
            if about[:3] == "100" and INSTRUCTIONS.search(path)
        ]

    new_repository(root)
    for number, (blob, path) in enumerate(notes_at(commit) or notes_at("HEAD")):
        (root / f"rules-{number}{Path(path).suffix or '.md'}").write_bytes(
            git(source, "cat-file", "blob", blob)
        )
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Add the instruction files")
    git(root, "mem", "import", "--yes", *(path.name for path in root.glob("rules-*")))
    git(root, "mem", "reindex")


def delivered(root, session, turn):
    """The texts of the memories that the turn brings."""
    event = {"hook_event_name": "UserPromptSubmit", "prompt": turn, "session_id": session, "cwd": str(root)}
    reply = json.loads(answer(json.dumps(event).encode()) or "{}")
    ids = re.findall(r"(?m)^\[(\w+)\]", reply.get("hookSpecificOutput", {}).get("additionalContext", ""))
    with Memories.open(root, record_use=False) as memories:
        return [memory.text for memory in memories.show(*ids)] if ids else []


def pairs_of(pointers, read_turns, clones):
    """For each turn, its pairs."""
    by_repo = defaultdict(list)
    for pointer in pointers:
        by_repo[pointer["repo"]].append(pointer)
    with scratch_home() as folder:
        for repo, own in by_repo.items():
            source, root = git_dir(clones, repo), folder / repo.replace("/", "+")
            make_store(root, source, own[0]["commit"])
            logs = {log: read_turns(source, *log) for log in {(one["commit"], one["path"]) for one in own}}
            for number, pointer in enumerate(own):
                turn = logs[pointer["commit"], pointer["path"]][pointer["index"]]
                yield [
                    {"id": sha256(f"{turn}\0{text}".encode()).hexdigest()[:12], "repo": repo}
                    | {"turn": turn, "memory": text}
                    for text in delivered(root, str(number), turn)
                ]


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("turns", type=Path)
    for name in ("--reader", "--clones", "--pairs"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--verdicts", type=Path, help="score the pairs that an earlier run wrote")
    options = parser.parse_args()
    if options.verdicts:
        relevant = {row["id"]: row["relevant"] for row in rows(options.verdicts)}
        judged = [relevant[pair["id"]] for pair in rows(options.pairs)]
        print(f"relevant: {sum(judged)} of {len(judged)} delivered, {sum(judged) / len(judged):.2f}")
        return
    read_turns = runpy.run_path(str(options.reader))["prompts"]
    turns = list(pairs_of(rows(options.turns), read_turns, options.clones.resolve()))
    lines = [json.dumps(pair, ensure_ascii=False) + "\n" for pairs in turns for pair in pairs]
    options.pairs.write_text("".join(lines), encoding="utf-8")
    print(f"spoke on {sum(map(bool, turns))} of {len(turns)} turns, with {len(lines)} memories")


if __name__ == "__main__":
    main()
