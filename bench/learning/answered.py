"""Are the lessons that a model draws from real sessions and real history worth keeping?

    python bench/learning/answered.py sessions PLACE GIT_DIR COMMIT [--half tuning] [--skip N] [--characters N]
    python bench/learning/answered.py history PLACE GIT_DIR [--cases N]
    python bench/learning/answered.py propose PLACE
    python bench/learning/answered.py score PLACE

The first two clone a project into PLACE, and write what `learn` would send to PLACE/requests/. For sessions, COMMIT
holds Claude Code transcripts named full.jsonl, as entireio/cli's branch entire/checkpoints/v1 does. A digest of its id
puts each session in the tuning half or the held-out one. One model answers the requests into PLACE/answers.jsonl.
`propose` files those, and writes PLACE/proposals.jsonl and PLACE/turns.jsonl. Another model judges them into
PLACE/verdicts.jsonl, with a line for each: {"proposal": ID, "keep": BOOL} or {"turn": N, "lasting": BOOL, "in": [ID]}.
PLACE holds real people's words: keep it out of any repository.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from gitmem.upkeep.learning import learning, prompts, signs
from gitmem.upkeep.learning.cases import LessonCase, excerpt
from gitmem.upkeep.learning.formats import claude_code

WHOLE_TURN = 20_000  # The judge sees what a packet cuts, so that a lesson lost in the cut counts as missed.


def git(*args):
    return subprocess.run(["git", *map(str, args)], check=True, stdout=subprocess.PIPE).stdout


def mem(place, *args):
    homes = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_DATA_HOME")
    env = os.environ | dict.fromkeys(homes, str(place / "home"))
    command = [sys.executable, "-m", "gitmem_cli", *map(str, args), "--json"]
    return json.loads(
        subprocess.run(command, cwd=place / "repo", env=env, check=True, stdout=subprocess.PIPE).stdout
    )


def read_rows(file):
    return [json.loads(line) for line in file.read_text().split("\n") if line.strip()]


def write_rows(file, rows):
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def clone(options):
    git("clone", "-q", "--shared", options.git_dir, options.place / "repo")
    git("-C", options.place / "repo", "config", "user.name", "A")
    git("-C", options.place / "repo", "config", "user.email", "a@example.com")


def public_sessions(git_dir, commit):
    """The path of each session's longest transcript: every checkpoint repeats what came before."""
    rows = [row.split() for row in git("-C", git_dir, "ls-tree", "-r", "-l", commit).decode().splitlines()]
    longest = {}
    present = [row for row in rows if row[-1].endswith("full.jsonl") and row[3].isdigit()]
    for row in sorted(present, key=lambda row: int(row[3])):
        text = git("-C", git_dir, "cat-file", "blob", row[2])
        ids = re.findall(rb'"sessionId":"([\w-]{36})"', text)
        if ids and b'"cwd":"' in text:
            longest[ids[-1].decode()] = row[2]
    return longest


def records(git_dir, blob, folder):
    """As if the session had run in `folder`."""
    for line in git("-C", git_dir, "cat-file", "blob", blob).split(b"\n"):
        try:
            record = json.loads(line)
        except ValueError:
            continue
        yield record | ({"cwd": str(folder)} if "cwd" in record else {})


def sessions(options):
    clone(options)
    repo = options.place / "repo"
    folder = options.place / "home/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo))
    folder.mkdir(parents=True)
    found = {
        hashlib.sha256(id.encode()).digest(): (id, blob)
        for id, blob in public_sessions(options.git_dir, options.commit).items()
    }
    half = [found[digest] for digest in sorted(found) if (digest[-1] % 2 == 0) == (options.half == "tuning")]
    cases = []
    for start in range(options.skip, len(half), 10):
        for id, blob in half[start : start + 10]:
            write_rows(folder / f"{id}.jsonl", records(options.git_dir, blob, repo))
        cases = mem(options.place, "learn", "--from", "sessions")["cases"]
        if sum(len(case["packet"]) for case in cases) >= options.characters:
            break
    turns = {}
    for file in sorted(folder.iterdir()):
        for record in read_rows(file):
            for text in (signs.typed(remark.text) for remark in claude_code(record) if remark.kind == "user"):
                if text:
                    turns.setdefault((record.get("timestamp"), text), file.stem)
    rows = [{"session": session, "text": excerpt(text, WHOLE_TURN)} for (_, text), session in turns.items()]
    write_rows(options.place / "turns.jsonl", ({"turn": number, **row} for number, row in enumerate(rows, 1)))
    write_requests(options.place, cases)
    print(f"{len(list(folder.iterdir()))} sessions, {len(rows)} turns")


def history(options):
    clone(options)
    write_requests(
        options.place, mem(options.place, "learn", "--from", "history", "--limit", options.cases)["cases"]
    )


def write_requests(place, cases):
    (place / "requests").mkdir()
    for number, batch in enumerate(learning.batches(LessonCase(**case, digests=()) for case in cases), 1):
        (place / f"requests/{number:02}.txt").write_text(prompts.prompt(batch))
    print(f"{len(cases)} cases, {characters_sent(place):,} characters")


def characters_sent(place):
    return sum(len(file.read_text()) for file in (place / "requests").iterdir())


def propose(options):
    learned = mem(options.place, "learn", "--answers", options.place / "answers.jsonl")
    print(
        *learned["refused"],
        f"{len(learned['answered'])} answered, {len(learned['known'])} repeated",
        sep="\n",
    )
    found = mem(options.place, "inbox")["proposals"]
    rows = (
        {"proposal": p["short_id"], "text": p["text"], **p["lesson"], "from": p["learned_from"]}
        for p in found
    )
    write_rows(options.place / "proposals.jsonl", rows)


def score(options):
    verdicts = read_rows(options.place / "verdicts.jsonl")
    proposed = {row["proposal"] for row in read_rows(options.place / "proposals.jsonl")}
    kept = {row["proposal"]: row["keep"] for row in verdicts if "proposal" in row}
    if kept.keys() != proposed:
        sys.exit(f"Judge each proposal once: {sorted(kept.keys() ^ proposed)}")
    print(f"Worth keeping: {sum(kept.values())} of {len(kept)} proposals")
    if (options.place / "turns.jsonl").exists():
        judged = {row["turn"]: row for row in verdicts if "turn" in row}
        if missing := {row["turn"] for row in read_rows(options.place / "turns.jsonl")} - judged.keys():
            sys.exit(f"Judge each turn: {sorted(missing)}")
        lasting = [row for row in judged.values() if row["lasting"]]
        caught = sum(not proposed.isdisjoint(row.get("in", ())) for row in lasting)
        print(f"In a proposal: {caught} of {len(lasting)} lasting turns, among {len(judged)}")
    print(f"Sent: {characters_sent(options.place):,} characters")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("step", choices=["sessions", "history", "propose", "score"])
    parser.add_argument("place", type=lambda name: Path(name).resolve())
    parser.add_argument("git_dir", nargs="?")
    parser.add_argument("commit", nargs="?")
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--skip", type=int, default=0, help="sessions that an earlier run has used")
    parser.add_argument("--characters", type=int, default=260_000)
    parser.add_argument("--cases", type=int, default=40)
    options = parser.parse_args()
    globals()[options.step](options)
