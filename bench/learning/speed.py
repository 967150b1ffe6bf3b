"""How long do the cases take, from 500 MB of transcripts and from 20,000 commits?

    python bench/learning/speed.py [MEGABYTES] [COMMITS]

Both are generated. A session has a typed turn in every 50 kB, four times as many as entireio/cli's real ones.
A third of the commits are fixes, with no test and with code that still stands, so that each becomes a case.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORDS = "the a token cache key retry user order is was never set returns config password of lock file 30 v2 run".split()  # noqa: SIM905
FILES = 2000


def words(count):
    return " ".join(random.choices(WORDS, k=count))


def code(lines):
    return "".join(f"{words(1)}_{random.randrange(10**6)} = call({words(6)!r})\n" for _ in range(lines))


def session(folder):
    def record(type, content, **more):
        time = f"{random.random()}"
        return json.dumps(
            {"type": type, "cwd": str(folder), "timestamp": time, "message": {"content": content}, **more}
        )

    output = code(25)
    for _ in range(20):
        yield record("user", words(60))
        for step in range(12):
            call = {"type": "tool_use", "id": str(step), "input": {"command": f"make {words(5)}"}}
            yield record("assistant", [{"type": "text", "text": words(80)}, call])
            said = ("Exit code 1\n" if step == 3 else "") + output
            result = {"type": "tool_result", "tool_use_id": str(step), "content": said}
            yield record("user", [result], toolUseResult={"stdout": output})


def write_sessions(home, repo, megabytes):
    folder = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(repo))
    folder.mkdir(parents=True)
    size = 0
    while size < megabytes * 10**6:
        size += (folder / f"{size}.jsonl").write_text("\n".join(session(repo)) + "\n")


def write_commits(repo, count):
    files = {f"src/part{n % 50}/file{n}.py": code(100) for n in range(FILES)}
    with subprocess.Popen(
        ["git", "fast-import", "--quiet"], cwd=repo, stdin=subprocess.PIPE, text=True
    ) as git:
        for number in range(count):
            message = f"{'Fix' if number % 3 == 1 else 'Add'} {words(6)}\n\n{words(40)}\n"
            git.stdin.write(f"commit refs/heads/main\ncommitter A <a@example.com> {10**9 + number} +0000\n")
            git.stdin.write(f"data {len(message)}\n{message}")
            for path in random.sample(list(files), 2) if number else files:
                files[path] += code(5)
                git.stdin.write(f"M 100644 inline {path}\ndata {len(files[path])}\n{files[path]}\n")
    subprocess.run(["git", "repack", "-adq"], cwd=repo, check=True)


def measure(home, repo, source):
    env, started = {"HOME": str(home), "PATH": os.environ["PATH"]}, time.perf_counter()
    command = [sys.executable, "-m", "gitmem_cli", "learn", "--json", "--from", source]
    process = subprocess.Popen(command, cwd=repo, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    cases = json.load(process.stdout)["cases"]
    usage = os.wait4(process.pid, 0)[2]
    print(
        f"{source}: {len(cases):,} cases, {sum(len(case['packet']) for case in cases):,} characters, "
        f"{time.perf_counter() - started:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), "
        f"{usage.ru_maxrss // 1024} MB"
    )


def main(megabytes=500, commits=20_000):
    random.seed(0)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve()
        repo = home / "repo"
        subprocess.run(["git", "init", "-q", "-b", "main", repo], check=True)
        write_sessions(home, repo, int(megabytes))
        measure(home, repo, "sessions")
        write_commits(repo, int(commits))
        measure(home, repo, "history")


if __name__ == "__main__":
    main(*sys.argv[1:])
