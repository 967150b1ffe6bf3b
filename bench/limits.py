"""Input past a limit gets a quick refusal, and below it the cost grows no faster than the input.

python bench/limits.py [refusals | growth | PARSER...]

It prints CPU seconds, and the shapes that grew most; ×10 is linear. It exits with 1 if a case fails.
It needs Linux, for its caps on memory and time.
"""

import gc
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from parsers import OF_FILES, PARSERS, feed

from gitmem.git.repository import Repository
from gitmem.store.events import Origin, make_event
from gitmem.store.ref import Store
from gitmem.util import limits

MEMORY_CAP, SECONDS_CAP = 2**30, 5
USUAL_TEXT, USUAL_FILE = 2000, 4000  # characters
STEEPEST = 20  # Linear work gives 10 and quadratic work 100. The rest is room for noise.
NOISE_SECONDS = 0.01

WHEN = "2026-03-05T14:30:00.000000Z"
ENVELOPE = {"collection": "memories", "clock": 1, "recorded": WHEN, "since": WHEN, "origin": Origin("", "")}
EVENT = make_event("remember", "0" * 16, {"text": "A fact", "tags": ["a"]}, **ENVELOPE)
BEFORE_TAG, AFTER_TAG = EVENT.body.decode().split('"a"')

# Each shape is a start, a part that repeats, a closing part that repeats as often, and an end.
SHAPES = {
    "prose": ("", "Deploys of fetch need the VPN, as `deploy.sh` says.\n\n", "", ""),
    "one long line": ("", "a token is ", "", ""),
    "one word": ("", "a", "", ""),
    "camel case": ("", "aB_", "", ""),
    "dotted": ("", "a.", "", ""),
    "path": ("", "a/", "", "a"),
    "digits": ("", "1", "", ""),
    "a number": ('{"a": ', "1", "", "}"),
    "spaces": ("a", " ", "", "b"),
    "empty lines": ("a", "\n", "", "b"),
    "brackets": ("", "[", "", ""),
    "nested": ("", "[", "]", ""),
    "nested calls": ("a = ", "f(", ")", ""),
    "braces": ("---\nglobs: ", "{", "", "\n---\nA rule"),
    "backticks": ("a ", "`", "", ""),
    "spans": ("- a", " (note; `a`,", "", ""),
    "fences": ("", "```a\n", "", ""),
    "comments": ("", "<!-- ", "", ""),
    "quotes": ("", "'\"\\", "", ""),
    "quoted": ("", "> ", "", "a"),
    "list": ("", "- Use fetch\n", "", ""),
    "statements": ("", "a = fetch(1)\n", "", ""),
    "key prefixes": ("", "sk-eyJ-://a:password=", "", ""),
    "rows": ("a,b\n", "1,2.5 ms\n", "", ""),
    "columns": ("", "a,", "1,", ""),
    "records": ("", '{"text": "a"}\n', "", ""),
    "members": ("{", '"a": 1, /* b */ ', "", "}"),
    "event tags": (BEFORE_TAG, '"a",', "", '"a"' + AFTER_TAG),
    "hook paths": ('{"hook_event_name": "PostToolUse", "tool_input": {"paths": [', '"a/b",', "", '"a"]}}'),
    "exported": (
        '{"format": "mnemolith-export", "format_version": 1, "projects": [{"name": "a", "memories": [',
        '{"id": "m1", "text": "A fact"},',
        "",
        '{"id": "m2", "text": "A fact"}]}]}',
    ),
}


def too_much(root):
    """For each limit: the arguments of a command that goes past it, and the file that it reads."""
    long, many = "a " * limits.TEXT_CHARACTERS, limits.BATCH_MEMORIES + 1
    with open(root / "huge.json", "wb") as file:
        file.truncate(16 * limits.INPUT_BYTES)
    batch, table = ["remember", "--batch", "input"], ["lab", "measure", "trial", "--batch", "input"]
    note = ["import", "--yes", "input"]
    yield "text", ["remember", long], ""
    yield "links", ["remember", "A fact", *(f"-finput:{n + 1}" for n in range(limits.LINKS + 1))], "a\n" * 99
    yield "tags", ["remember", "A fact", *(f"--tag=t{n}" for n in range(limits.TAGS + 1))], ""
    yield "linked file", ["remember", "A fact", "-finput::a"], "a = 1\n" * limits.LINKED_FILE_BYTES
    yield "query", ["recall", long], ""
    yield "results", ["recall", "a", f"--limit={limits.RESULTS + 1}"], ""
    yield "batch bytes", ["remember", "--batch", "huge.json"], ""
    yield "batch lines", batch, '{"text":"a"}\n' * (100 * many)
    yield "batch nesting", batch, '{"text":' * 10**6
    yield "import bytes", ["import", "--yes", "huge.json"], ""
    yield "import nesting", note, '{"a":' * 10**6
    yield "note", note, "- A fact\n" * limits.NOTE_BYTES
    yield "CSV rows", table, "a,b\n" + "1,2\n" * (100 * many)
    yield "CSV columns", table, "a," * 10**7 + "\n" + "1," * 10**7
    yield "hook payload", ["hook"], " " * (2 * limits.HOOK_BYTES)
    (root / "AGENTS.md").write_text(" " * (limits.SECTION_FILE_BYTES + 1))
    yield "AGENTS.md", ["sync"], ""
    (root / "AGENTS.md").unlink()
    store = Store("team", Repository.discover(root))
    for name, body in ("event bytes", b" " * 100 * limits.EVENT_BYTES), ("event nesting", b"[" * 10**5):
        store.append([EVENT._replace(body=body)], name, "A <a@example.com>")
        yield name, ["status"], ""


def refusals():
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))

    def run(*arguments):
        with open(root / "input") as file:
            command = [sys.executable, "-m", "gitmem_cli", *arguments]
            return subprocess.run(
                command, cwd=root, stdin=file, capture_output=True, text=True, preexec_fn=cap
            )

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_DATA_HOME=home, HF_HUB_OFFLINE="1", OPENBLAS_NUM_THREADS="1")
        subprocess.run(["git", "init", "-q", root := Path(home, "project")], check=True)
        Path(home, ".gitconfig").write_text("[user]\nname = A\nemail = a@example.com\n")
        (root / "input").touch()
        run("lab", "new", "trial", "--question", "How fast?")
        for name, arguments, content in too_much(root):
            (root / "input").write_text(content)
            before = sum(os.times()[2:4])
            done = run(*arguments)
            said = [row.strip() for row in (done.stderr + done.stdout).splitlines()]
            why = next((row for row in said if "limit" in row or "nested" in row or "larger" in row), None)
            print(
                f"{name:16}{sum(os.times()[2:4]) - before:5.2f} s  {why or f'FAILED: {done.returncode} {said}'}"[
                    :200
                ]
            )
            yield why is not None


def cost(name, shape, size, caches):
    start, part, closing, end = SHAPES[shape]
    times = size // len(part + closing)
    text = start + part * times + closing * times + end
    for cache in caches:
        cache.cache_clear()
    signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS_CAP)
    before = time.thread_time()
    try:
        feed(name, text)
    except TimeoutError:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.thread_time() - before


def growth(names):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGVTALRM, give_up)
    for name in names:
        feed(name, "a = 1")  # Imports are no part of the cost.
        gc.unfreeze()  # Frozen objects are not listed.
        caches = [found for found in gc.get_objects() if type(found).__name__ == "_lru_cache_wrapper"]
        gc.freeze()
        size, ratios, slowest = USUAL_FILE if name in OF_FILES else USUAL_TEXT, {}, 0
        for shape in SHAPES:
            small = large = float("inf")
            for _ in range(3):
                small = min(small, cost(name, shape, size, caches))
                if small > SECONDS_CAP / 50:  # The cap cannot stop native code, so go down instead of up.
                    small, large = cost(name, shape, size // 10, caches), small
                    break
                large = min(large, cost(name, shape, 10 * size, caches))
                if large < max(12 * small, NOISE_SECONDS) or large > 1:
                    break
            slowest = max(slowest, large)
            if large > NOISE_SECONDS:
                ratios[shape] = large / min(small, SECONDS_CAP)
        steep = [shape for shape in ratios if ratios[shape] > STEEPEST]
        shown = ", ".join(f"{s} ×{ratios[s]:.0f}" for s in steep or sorted(ratios, key=ratios.get)[-1:])
        print(f"{name:16}{slowest:5.2f} s  {'FAILED: ' * bool(steep)}{shown}", flush=True)
        yield not steep


if __name__ == "__main__":
    asked = sys.argv[1:] or ["refusals", "growth"]
    kept = [*(refusals() if "refusals" in asked else ())]
    kept += growth([name for name in PARSERS if name in asked or "growth" in asked])
    sys.exit(not all(kept))
